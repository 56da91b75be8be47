#!/bin/bash
# The release archive is complete: it builds, installs and runs, with no Git repository.
source "$(dirname "$0")/common.bash"

# `meson dist` packs the last commit, so the copy gets one.
copy_tree bss
git -C bss init --quiet
git -C bss add .
git -C bss -c user.name=test -c user.email=test@localhost commit --quiet --message Snapshot
quietly meson setup bss/build bss -Dauto_features=disabled
quietly meson dist -C bss/build --no-tests
tar -xf bss/build/meson-dist/bss-*.tar.xz
rm -rf bss

install_from bss-* --prefix "$work/prefix" --libdir lib
use_prefix "$work/prefix"
check_first_example
