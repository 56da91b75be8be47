python3 = find_program('python3')
check_example = files('check.py')
test('manual', python3, args: files('../docs/check_examples.py'), suite: 'examples')

# Runs a program under Valgrind, unless it has a sanitizer in it or there is no Valgrind.
valgrind = find_program('valgrind', required: false)
memcheck = []
if valgrind.found() and get_option('b_sanitize') == 'none'
  memcheck = [valgrind.full_path(), '--quiet', '--error-exitcode=9', '--leak-check=full',
              '--show-leak-kinds=definite,indirect', '--errors-for-leak-kinds=definite,indirect']
endif

examples = {'C': c_examples, 'Fortran': bss_fortran_dep.found() ? fortran_examples : {}}
foreach language, programs : examples
  foreach name, program : programs
    if name == 'ranks'
      command = [mpi_launch.full_path(), '3', program]
    else
      command = (name == 'large_file' ? [] : memcheck) + [program]
    endif
    test(name + ' in ' + language, python3,
      args: [check_example, name, command],
      env: name == 'ranks' ? mpi_env : {},
      suite: 'examples',
      kwargs: test_options,
    )
  endforeach
endforeach

if bss_fortran_dep.found()
  test('one matrix in C and Fortran', python3,
    args: [check_example, 'same_matrix', c_examples['foetal'], fortran_examples['foetal']],
    suite: 'examples',
    kwargs: test_options,
  )
endif

fobi_folder = meson.project_build_root() / 'bindings/c/plugin'
test('plugin', executable('plugin_test', 'plugin_test.c', dependencies: [bss_dep, libm]),
  env: {'BSS_PLUGIN_PATH': fobi_folder},
  depends: fobi_module,
  suite: 'examples',
)
