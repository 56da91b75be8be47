cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

# Each is one cmocka program. Those in `simd_suites` also run on every lower SIMD target.
suites = [
  'stages/jade',
]
simd_suites = [
]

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

foreach suite : suites + simd_suites
  program = executable(suite.underscorify(), suite + '.cpp',
    dependencies: support,
    link_with: common_library,
    override_options: 'optimization=1',
  )
  test(suite, program, suite: 'cmocka', kwargs: test_options)
  foreach target : suite in simd_suites ? ['avx2', 'sse4', 'none'] : []
    test(suite + ' on ' + target, program, env: {'BSS_SIMD': target}, suite: 'cmocka', kwargs: test_options)
  endforeach
endforeach

subdir('cli')
