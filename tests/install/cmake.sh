#!/bin/bash
# A CMake project finds the C and Fortran libraries through pkg-config.
source "$(dirname "$0")/common.bash"

install_to "$work/prefix" -Dauto_features=disabled -Dfortran=enabled
cp "$top/tests/install/cmake/CMakeLists.txt" "$top/bindings/c/first.c" \
    "$top/bindings/fortran/examples/beamforming.f90" .
quietly cmake -B build -DCMAKE_PREFIX_PATH="$work/prefix"
quietly cmake --build build
check first build/first
check beamforming build/beamforming
