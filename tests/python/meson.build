# The Python and Rust bindings, and the guards of the ABI, against the shared library of this build.
if static_build or get_option('b_sanitize') != 'none'
  subdir_done()
endif

against_this_build = test_options + {
  'depends': [libbss, module_link, c_examples['foetal']],
  'env': {
    'BSS_LIBRARY': libbss.full_path(),
    'PYTHONPATH': meson.project_source_root() / 'bindings/python',
    'CARGO_TARGET_DIR': meson.project_build_root() / 'cargo',
    'PKG_CONFIG_PATH': meson.project_build_root() / 'meson-uninstalled',
    'LD_LIBRARY_PATH': meson.project_build_root() / 'libbss',
  },
}

pytest = find_program('pytest', required: false)
if pytest.found()
  test('python', pytest, args: 'tests/python', suite: 'bindings', kwargs: against_this_build)
  test('abi', pytest, args: 'tests/abi', suite: 'bindings', kwargs: against_this_build)
endif

cargo = find_program('cargo', required: false)
if cargo.found()
  test('rust', cargo,
    args: ['test', '--locked', '--all-features', '--manifest-path', 'bindings/rust/Cargo.toml'],
    suite: 'bindings',
    kwargs: against_this_build,
  )
endif
