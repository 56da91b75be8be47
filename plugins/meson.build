# Each module is a folder. Its stages list themselves, so a new one is a file and its name here.
modules = {
  'acdc': ['stage.cpp', 'start.cpp'],
  'auto': ['auto.cpp'],
  'blocks': ['blocks.cpp'],
  'cumulants': ['cumulants.cpp'],
  'gwfoe': ['cost.cpp', 'jacobi.cpp', 'signals.cpp'],
  'innovations': ['innovations.cpp'],
  'iterative': ['fastica.cpp', 'picard.cpp', 'contrast.cpp', 'fixed_point.cpp', 'fobi.cpp', 'nonlinearity.cpp'],
  'jade': ['jade.cpp', 'jacobi.cpp', 'lbfgs.cpp', 'row_kernels.cpp'],
  'lagged': ['lagged.cpp'],
  'oforia': ['oforia.cpp', 'moments.cpp', 'powers.cpp'],
  'score': ['score.cpp', 'evidence.cpp', 'likelihood.cpp', 'score_fit.cpp', 'score_kernels.cpp', 'mixed_pairs.cpp'],
  'streams': [
    'aijo.cpp', 'ajo.cpp', 'basis_change.cpp', 'easi.cpp', 'gradient_kernel.cpp', 'replay.cpp',
    'subspace.cpp', 'tracker.cpp', 'window.cpp',
  ],
  'whiten': ['whiten.cpp', 'rank.cpp'],
}

# What several modules share. Each links only the parts that it uses.
common_sources = files(
  'common/acdc.cpp',
  'common/autocorrelation.cpp',
  'common/fourth_moments.cpp',
  'common/gwfoe/estimator.cpp',
  'common/gwfoe/kernels.cpp',
  'common/gwfoe/moment_tensor.cpp',
  'common/job.cpp',
  'common/lag_kernels.cpp',
  'common/set_prediction.cpp',
  'common/stage.cpp',
  'common/table.cpp',
)

module_folder = 'bss-1'
plugin_includes = include_directories('.')
plugin_options = {
  'include_directories': plugin_includes,
  'dependencies': numerics,
  'gnu_symbol_visibility': 'inlineshidden',
}
common_library = static_library('common', common_sources, pic: true, kwargs: plugin_options)

module_exports = meson.current_source_dir() / 'common/module.map'
module_link_args = get_option('b_lundef') ? ['-Wl,--no-undefined'] : []
module_targets = []
stage_sources = []
foreach name, names : modules
  sources = []
  foreach file : names
    sources += files(name / file)
  endforeach
  stage_sources += sources
  if not static_build
    module_targets += shared_module(name, sources,
      name_prefix: '',
      link_with: common_library,
      link_args: ['-Wl,--version-script=' + module_exports] + module_link_args,
      link_depends: module_exports,
      install: true,
      install_dir: get_option('libdir') / module_folder,
      kwargs: plugin_options,
    )
  endif
endforeach
