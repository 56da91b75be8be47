#!/bin/bash
# A program linked with the static build has the stages in it, and needs nothing of the prefix.
source "$(dirname "$0")/common.bash"

install_to "$work/prefix" -Ddefault_library=static -Dauto_features=disabled -Dfortran=enabled
use_prefix "$work/prefix"
check_first_example
check_fortran_example
rm -rf prefix
check first ./first
check beamforming ./beamforming
