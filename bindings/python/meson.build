# What meson-python puts in a wheel: the package, and a library of its own with the stages linked in.
if not static_build
  error('-Dpython=enabled needs -Ddefault_library=static')
endif
python = import('python').find_installation(pure: false)
package_dir = python.get_install_dir() / 'libbss'

install_subdir('libbss',
  exclude_directories: '__pycache__',
  install_dir: python.get_install_dir(),
  install_tag: 'python-runtime',
)
shared_library('bss-python',
  link_whole: libbss,
  link_args: '-Wl,--version-script=' + meson.project_source_root() / 'libbss/bss.map',
  install: true,
  install_dir: package_dir,
  install_tag: 'python-runtime',
)
