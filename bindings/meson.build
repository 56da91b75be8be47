# Everything here calls only the C API.
subdir('mpi')
if get_option('python').enabled()
  subdir('python')
endif
subdir('cli')
