bss_fortran_dep = dependency('', required: false)
bss_mpi_fortran_dep = dependency('', required: false)
if not add_languages('fortran', required: get_option('fortran'), native: false)
  subdir_done()
endif

# OpenMP makes the count of an object's owners atomic; its run-time library is not needed.
fortran_args = meson.get_compiler('fortran').get_supported_arguments('-std=f2008', '-fopenmp')
libbss_fortran = library('bss-fortran',
  'src/bss.f90', 'src/bss_arrays.f90', 'src/bss_c.f90', 'src/bss_contexts.f90',
  'src/bss_handles.f90', 'src/bss_models.f90', 'src/bss_reports.f90', 'src/bss_sources.f90',
  'src/bss_stages.f90', 'src/bss_streams.f90', 'src/bss_strings.f90',
  fortran_args: fortran_args,
  dependencies: bss_dep,
  link_language: 'fortran',
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)
bss_fortran_dep = declare_dependency(link_with: libbss_fortran, dependencies: bss_dep)
meson.override_dependency('bss-fortran', bss_fortran_dep)
fortran_modules = {'bss': {'library': libbss_fortran, 'requires': ['bss']}}

if bss_mpi_dep.found()
  # Debian's pkg-config file omits the folder of mpi_f08.mod; the compiler wrapper knows it.
  fortran_mpi = dependency('mpi', language: 'fortran', method: 'config-tool', required: get_option('mpi'))
endif
if bss_mpi_dep.found() and fortran_mpi.found()
  mpi_dependencies = [bss_fortran_dep, fortran_mpi]
  libbss_mpi_fortran = library('bss-mpi-fortran', 'src/bss_mpi.f90',
    fortran_args: fortran_args,
    link_with: libbss_mpi,
    dependencies: mpi_dependencies,
    link_language: 'fortran',
    version: meson.project_version(),
    install: true,
    install_rpath: '$ORIGIN',
  )
  bss_mpi_fortran_dep = declare_dependency(link_with: libbss_mpi_fortran, dependencies: mpi_dependencies)
  meson.override_dependency('bss-mpi-fortran', bss_mpi_fortran_dep)
  fortran_modules += {'bss_mpi': {'library': libbss_mpi_fortran, 'requires': ['bss-fortran']}}
endif

# A module file suits one compiler only, so the source goes with it. They get a folder of their own
# because pkg-config drops /usr/include, where Fortran compilers do not look.
module_dir = get_option('includedir') / 'bss' / 'fortran'
install_subdir('src', install_dir: module_dir)
foreach name, module : fortran_modules
  custom_target(name + '.mod',
    command: ['cp', module['library'].full_path() + '.p' / name + '.mod', '@OUTPUT@'],
    depends: module['library'],
    output: name + '.mod',
    install: true,
    install_dir: module_dir,
  )
  pkgconfig.generate(module['library'],
    description: 'Blind source separation: the Fortran module ' + name,
    requires: module['requires'],
    subdirs: 'bss/fortran',
  )
endforeach

subdir('examples')
