# Black-box tests, with NumPy, SciPy and MNE as independent readers of what the command writes.
pytest_python = import('python').find_installation('python3',
  modules: ['pytest', 'scipy', 'mne'],
  required: get_option('tests'),
)
if command_built and pytest_python.found()
  test('command', pytest_python,
    args: ['-m', 'pytest', '-q', meson.current_source_dir()],
    env: {
      'BSS_COMMAND': bss_command.full_path(),
      'BSS_WITH_MPI': bss_mpi_dep.found().to_string(),
    },
    depends: [bss_command, bss_demo],
    suite: 'command',
    kwargs: test_options,
  )
endif
