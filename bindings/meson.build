# Everything here calls only the C API.
if get_option('python').enabled()
  subdir('python')
endif
