#!/bin/bash
# A Meson project builds the library as a subproject, and runs from its build folder.
source "$(dirname "$0")/common.bash"

copy_tree subprojects/bss
cp "$top/tests/install/subproject/meson.build" "$top/bindings/c/first.c" .
quietly meson setup build --force-fallback-for bss
quietly meson compile -C build
check first build/first
