cmake_minimum_required(VERSION 3.16)
project(app C Fortran)

find_package(PkgConfig REQUIRED)
pkg_check_modules(BSS REQUIRED IMPORTED_TARGET bss)
add_executable(first first.c)
target_link_libraries(first PkgConfig::BSS)

pkg_check_modules(BSS_FORTRAN REQUIRED IMPORTED_TARGET bss-fortran)
add_executable(beamforming beamforming.f90)
target_link_libraries(beamforming PkgConfig::BSS_FORTRAN)
