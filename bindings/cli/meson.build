wanted = get_option('command')
command_deps = [
  dependency('CLI11', required: wanted, include_type: 'system'),
  dependency('nlohmann_json', required: wanted),
  dependency('sndfile', required: wanted),
  dependency('threads'),
  cc.find_library('csv', has_headers: 'csv.h', required: wanted),
]
command_built = cpp.has_header('fast_float/fast_float.h', required: wanted)
foreach dep : command_deps
  command_built = command_built and dep.found()
endforeach
if not command_built
  subdir_done()
endif

# The parsers, which the fuzz targets compile too.
command_reader_sources = files(
  'channels.cpp',
  'formats/array.cpp',
  'formats/brainvision.cpp',
  'formats/edf_reader.cpp',
  'formats/edf_writer.cpp',
  'formats/file.cpp',
  'formats/formats.cpp',
  'formats/npy.cpp',
  'formats/recording.cpp',
  'formats/sound.cpp',
  'formats/strings.cpp',
  'formats/table_heading.cpp',
  'formats/table_reader.cpp',
  'formats/table_writer.cpp',
  'formats/text.cpp',
)
command_include = include_directories('.')
command_args = get_option('fuzz') ? ['-fsanitize=fuzzer-no-link'] : []
optional_sources = []
optional_deps = []

biosig_dep = dependency('libbiosig', required: get_option('biosig'), include_type: 'system')
if biosig_dep.found()
  command_args += '-DBSS_WITH_BIOSIG'
  optional_sources += 'formats/gdf.cpp'
  optional_deps += biosig_dep
endif
if bss_mpi_dep.found()
  command_args += '-DBSS_WITH_MPI'
  optional_deps += bss_mpi_dep
endif

command_parts = static_library('command',
  command_reader_sources, optional_sources,
  'dataset.cpp', 'fit.cpp', 'outputs.cpp', 'plot.cpp', 'ranks.cpp', 'recording_commands.cpp',
  'report.cpp', 'source.cpp', 'stages.cpp', 'stream.cpp',
  cpp_args: command_args,
  dependencies: [bss_dep, command_deps, optional_deps],
)

bss_command = executable('bss', 'main.cpp',
  link_with: command_parts,
  dependencies: [bss_dep, command_deps],
  install: true,
  # Finds the library wherever the prefix is moved.
  install_rpath: '$ORIGIN' / '..' / get_option('libdir'),
)
install_man('bss.1')

bss_demo = executable('bss-demo', 'demo/demo.cpp', link_with: command_parts, dependencies: bss_dep)
