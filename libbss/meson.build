core_sources = files(
  'src/array.cpp',
  'src/assess.cpp',
  'src/callback_source.cpp',
  'src/collective.cpp',
  'src/context.cpp',
  'src/convert.cpp',
  'src/descriptor.cpp',
  'src/diagonalize.cpp',
  'src/engine.cpp',
  'src/fit.cpp',
  'src/host.cpp',
  'src/machine.cpp',
  'src/model.cpp',
  'src/model_api.cpp',
  'src/model_file.cpp',
  'src/model_store.cpp',
  'src/pipeline.cpp',
  'src/pool.cpp',
  'src/registry.cpp',
  'src/shape_kernel.cpp',
  'src/source.cpp',
  'src/stages_api.cpp',
  'src/state.cpp',
  'src/stream/gate.cpp',
  'src/stream/setup.cpp',
  'src/stream/stream.cpp',
  'src/stream/stream_api.cpp',
  'src/survey.cpp',
  'src/sweep.cpp',
  'src/tiles.cpp',
  'src/transform.cpp',
)

json = dependency('nlohmann_json')
system_libraries = [dependency('threads'), dependency('dl')]
core_options = {
  'cpp_args': internal_args + [
    '-DBSS_VERSION="@0@"'.format(meson.project_version()),
    static_build ? '-DBSS_STATIC' : '-DBSS_MODULE_FOLDER="@0@"'.format(module_folder),
  ],
  'include_directories': [internal_includes, plugin_includes],
  'dependencies': [highway, algebra, system_libraries, json.partial_dependency(compile_args: true)],
  'gnu_symbol_visibility': 'inlineshidden',
  'install': true,
}

if static_build
  # Prelinked into one object, so that a linker cannot drop the stages, to which nothing refers.
  libbss = static_library('bss', core_sources, stage_sources, common_sources, numerics_sources,
    prelink: true,
    pic: true,
    kwargs: core_options,
  )
  module_link = []
else
  libbss = shared_library('bss', core_sources,
    version: meson.project_version(),
    link_with: numerics_library,
    link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'bss.map', '-Wl,-z,nodelete'],
    link_depends: 'bss.map',
    kwargs: core_options,
  )
  # The library looks for its modules beside itself, in the build tree too.
  module_link = custom_target('modules',
    output: 'modules.stamp',
    command: ['sh', '-c', 'ln -sfn ../plugins "$(dirname "$0")/$1" && touch "$0"', '@OUTPUT@', module_folder],
    depends: module_targets,
    build_by_default: true,
  )
endif

install_headers('include/bss/bss.h', 'include/bss/plugin.h', subdir: 'bss')
meson.add_install_script('refresh_linker_cache.sh')

bss_dep = declare_dependency(
  include_directories: include_directories('include'),
  link_with: libbss,
  sources: module_link,
)
meson.override_dependency('bss', bss_dep)

pkgconfig = import('pkgconfig')
pkgconfig.generate(libbss,
  name: 'bss',
  description: 'Blind source separation',
  libraries: static_build ? ['-lstdc++', '-lm'] : [],
  variables: ['moduledir=${libdir}/' + module_folder],
)
