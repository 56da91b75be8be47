# Everything here calls only the C API.
subdir('mpi')
subdir('fortran')
subdir('c')
if get_option('python').enabled()
  subdir('python')
endif
subdir('cli')
