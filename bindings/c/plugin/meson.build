# A module takes the headers alone: it never links libbss.
fobi_module = shared_module('fobi', 'fobi.c',
  name_prefix: '',
  dependencies: [bss_dep.partial_dependency(includes: true), libm],
)
