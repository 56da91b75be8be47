if not bss_fortran_dep.found()
  subdir_done()
endif

fortran_test_options = {'fortran_args': '-std=f2008', 'link_language': 'fortran'}
fortran_checks = declare_dependency(
  link_with: static_library('checks', 'checks.f90'),
  dependencies: bss_fortran_dep,
)

launcher = find_program('env')
foreach name : ['arrays', 'objects', 'sources', 'streams']
  program = executable('test_' + name, 'test_' + name + '.f90',
    dependencies: fortran_checks,
    kwargs: fortran_test_options,
  )
  test(name, launcher,
    args: [memcheck, program, fobi_folder],
    depends: fobi_module,
    suite: 'fortran',
    timeout: 300,
  )
endforeach

program = executable('unchecked_error', 'unchecked_error.f90',
  dependencies: bss_fortran_dep,
  kwargs: fortran_test_options,
)
test('unchecked error', python3, args: [check_example, 'unchecked_error', program], suite: 'fortran')
