# The manual's examples, which tests/examples runs.
if get_option('tests').disabled() or meson.is_subproject()
  subdir_done()
endif

libm = cc.find_library('m')

c_examples = {}
foreach name : ['first', 'foetal', 'beamforming', 'large_file', 'live'] + (bss_mpi_dep.found() ? ['ranks'] : [])
  c_examples += {
    name: executable(name, name + '.c', dependencies: [name == 'ranks' ? bss_mpi_dep : bss_dep, libm]),
  }
endforeach

subdir('plugin')
