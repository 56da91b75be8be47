project('app', 'c', default_options: 'buildtype=release')

executable('first', 'first.c', dependencies: dependency('bss', fallback: 'bss'))
