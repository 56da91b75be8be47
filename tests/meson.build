cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

# Each is one cmocka program. Those in `simd_suites` also run on every lower SIMD target.
suites = [
  'core/allocation',
  'core/concurrency',
  'core/descriptor',
  'core/inputs',
  'core/model',
  'core/model_files',
  'core/passes',
  'core/plugins',
  'stages/acdc',
  'stages/antennas',
  'stages/auto',
  'stages/gwfoe',
  'stages/time_structure',
  'streams/api',
]
simd_suites = [
  'core/kernels',
  'stages/iterative',
  'stages/jade',
  'stages/oforia',
  'stages/score',
  'stages/time_statistics',
  'streams/learning',
]
# Sanitizers bring their own allocator, and make scalar kernels far too slow.
lower_targets = []
if get_option('b_sanitize') == 'none'
  suites += 'streams/realtime'
  lower_targets = ['avx2', 'sse4', 'none']
endif
# These also run under ThreadSanitizer.
threaded_suites = ['core/concurrency', 'core/passes', 'core/model', 'streams/api']

support = declare_dependency(
  link_with: static_library('support',
    'support/api.cpp', 'support/measures.cpp', 'support/recordings.cpp', 'support/signals.cpp',
    include_directories: '.',
    dependencies: [bss_dep, numerics, cmocka],
  ),
  include_directories: ['.', plugin_includes],
  dependencies: [bss_dep, numerics, cmocka, system_libraries],
)

# Tests run at the top of the source tree, where the default of BSS_DATA_DIR points from.
test_options = {'workdir': meson.project_source_root(), 'timeout': 900}

# A locale with decimal commas, which numbers must ignore.
comma_locale = custom_target('locale',
  output: 'de_DE.UTF-8',
  command: [find_program('localedef'), '-i', 'de_DE', '-f', 'UTF-8', '@OUTPUT@'],
)
test_environment = {'LOCPATH': meson.current_build_dir()}
subdir('core/modules')

foreach suite : suites + simd_suites
  program = executable(suite.underscorify(), suite + '.cpp',
    dependencies: support,
    link_with: common_library,
    override_options: 'optimization=1',
  )
  test(suite, program, env: test_environment, kwargs: test_options,
    depends: [comma_locale, faulty_modules],
    suite: suite in threaded_suites ? ['cmocka', 'threaded'] : 'cmocka',
  )
  foreach target : suite in simd_suites ? lower_targets : []
    test(suite + ' on ' + target, program, env: {'BSS_SIMD': target}, suite: 'cmocka', kwargs: test_options)
  endforeach
endforeach

subdir('cli')
subdir('mpi')
subdir('examples')
subdir('fortran')
subdir('papers')
subdir('python')
if get_option('fuzz')
  subdir('fuzz')
endif
