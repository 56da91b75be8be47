# The manual's examples, which tests/examples runs.
if get_option('tests').disabled() or meson.is_subproject()
  subdir_done()
endif

fortran_examples = {}
foreach name : ['foetal', 'beamforming'] + (bss_mpi_fortran_dep.found() ? ['ranks'] : [])
  fortran_examples += {
    name: executable(name, name + '.f90',
      fortran_args: '-std=f2008',
      dependencies: name == 'ranks' ? bss_mpi_fortran_dep : bss_fortran_dep,
      link_language: 'fortran',
    ),
  }
endforeach
