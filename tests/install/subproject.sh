#!/bin/bash
# A Meson project builds the library as a subproject, and runs from its build folder.
source "$(dirname "$0")/common.bash"

copy_tree subprojects/bss
cp "$top/tests/install/subproject/meson.build" "$top/bindings/c/first.c" .
# These paths miss the compiler cache, so the build is kept small.
quietly meson setup build --force-fallback-for bss --buildtype plain -Dauto_features=disabled
quietly meson compile -C build
check first build/first
