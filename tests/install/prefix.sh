#!/bin/bash
# Every pkg-config file works from a private prefix, and again after the prefix is moved.
source "$(dirname "$0")/common.bash"

check_mpi_examples() {
    cp "$top/bindings/c/ranks.c" "$top/bindings/fortran/examples/ranks.f90" .
    mpicc ranks.c $(pkg-config --cflags --libs bss-mpi) -o ranks
    check ranks "$top/tests/mpi/launch" 2 ./ranks
    mpifort ranks.f90 $(pkg-config --cflags --libs bss-mpi-fortran) -o ranks
    check ranks "$top/tests/mpi/launch" 2 ./ranks
}

check_prefix() {
    use_prefix "$1"
    check_first_example
    check_fortran_example
    check_mpi_examples
    env -u LD_LIBRARY_PATH "$1/bin/bss" stages > stages.txt
    grep -q oforia stages.txt
}

install_to "$work/here" -Dfortran=enabled -Dmpi=enabled
check_prefix "$work/here"
mv here there
check_prefix "$work/there"

if readelf --dynamic there/lib/libbss.so | grep 'NEEDED.*mpi'; then
    echo "FAILED: the core library links MPI"
    exit 1
fi
