mpi = dependency('mpi', language: 'c', required: get_option('mpi'))
bss_mpi_dep = dependency('', required: false)
if not mpi.found()
  subdir_done()
endif

# Otherwise C++ gets MPI's withdrawn bindings, and needs their library.
mpi_args = ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX']
libbss_mpi = library('bss-mpi', 'attach.cpp',
  include_directories: 'include',
  cpp_args: mpi_args,
  dependencies: [bss_dep, mpi],
  gnu_symbol_visibility: 'inlineshidden',
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)
install_headers('include/bss/mpi.h', subdir: 'bss')

bss_mpi_dep = declare_dependency(
  link_with: libbss_mpi,
  include_directories: 'include',
  compile_args: mpi_args,
  dependencies: [bss_dep, mpi.as_system()],
)
meson.override_dependency('bss-mpi', bss_mpi_dep)

pkgconfig.generate(libbss_mpi,
  description: 'Blind source separation across MPI ranks',
  libraries: mpi,
  requires: 'bss',
  extra_cflags: mpi_args,
)
