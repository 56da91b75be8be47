project('app', 'c')

executable('first', 'first.c', dependencies: dependency('bss', fallback: 'bss'))
