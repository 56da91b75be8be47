# One program for each parser; its first inputs are in seeds/<name>.
fuzzer = declare_dependency(compile_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer')
core_folder = '../../libbss/src'

executable('fuzz-descriptor', 'descriptor.cpp', core_folder / 'descriptor.cpp', core_folder / 'registry.cpp',
  module_link,
  cpp_args: '-DBSS_MODULE_FOLDER="../../plugins"',
  dependencies: [fuzzer, numerics, system_libraries],
)
executable('fuzz-model', 'model.cpp', core_folder / 'model_file.cpp', dependencies: [fuzzer, numerics, json])

on_command = {
  'link_with': command_parts,
  'include_directories': command_include,
  'dependencies': [fuzzer, bss_dep, command_deps],
}
executable('fuzz-channels', 'channels.cpp', kwargs: on_command)
foreach format : ['table', 'npy', 'edf', 'brainvision']
  executable('fuzz-' + format, 'recording.cpp',
    cpp_args: '-DBSS_FUZZED_FORMAT=' + format + '_format',
    kwargs: on_command,
  )
endforeach
