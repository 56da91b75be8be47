configure_file(output: 'not_a_library.so', configuration: {})
faulty_modules = []
foreach name, macro : {'faulty': 'PLAIN', 'too_new': 'TOO_NEW', 'no_entry': 'NO_ENTRY'}
  faulty_modules += shared_module(name, 'faulty.c',
    name_prefix: '',
    c_args: '-D' + macro,
    include_directories: internal_includes,
  )
endforeach
test_environment += {'BSS_TEST_MODULES': meson.current_build_dir()}
