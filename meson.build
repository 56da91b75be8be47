project('bss', 'c', 'cpp',
  version: '1.0.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.0.1',
  default_options: [
    'buildtype=release', 'c_std=gnu11', 'cpp_std=c++20', 'warning_level=2',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
cpp = meson.get_compiler('cpp')
static_build = get_option('default_library') == 'static'

subdir('libbss/numerics')
subdir('plugins')
subdir('libbss')
subdir('bindings')
if get_option('tests').allowed() and not meson.is_subproject()
  subdir('tests')
endif
