# Builds sfpack with cargo for the MPI that CMake finds, and installs it. See docs/install.md.
cmake_minimum_required(VERSION 3.20...3.31)

include(cmake/Version.cmake)
project(sfpack VERSION ${sfpack_version} LANGUAGES C
        DESCRIPTION "Packs, unpacks and reduces scattered data for C and Fortran MPI programs")
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" sfpack_is_top_level)

if(sfpack_is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type of the Fortran module" FORCE)
endif()

option(SFPACK_TOOL "Build the sfpack tool" ${sfpack_is_top_level})
option(SFPACK_INT64 "Build with a 64-bit PetscInt" OFF)
# The two widths share a prefix, so every file that depends on the width has it in its name.
if(SFPACK_INT64)
  set(sfpack_name sfpack64)
  set(sfpack_width int64)
  set(sfpack_definitions SFPACK_INT64)
else()
  set(sfpack_name sfpack)
  set(sfpack_width int32)
  set(sfpack_definitions "")
endif()
# Before 1.0, each minor release may change the binary interface.
set(sfpack_abi_version ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# What Rust's standard library needs besides libc.
set(sfpack_system_libraries pthread dl m)

include(GNUInstallDirs)
include(cmake/sfpackImport.cmake)
include(cmake/sfpackMPI.cmake)
include(cmake/SelectMPI.cmake)
include(cmake/Cargo.cmake)

sfpack_add_shared_library(sfpack CRATE sfpack NAME ${sfpack_name})
sfpack_add_static_library(static CRATE sfpack NAME ${sfpack_name})
sfpack_add_shared_library(pool CRATE sfpack-pool NAME sfpack_pool)
install(FILES include/sfpack.h include/sfpack_pool.h TYPE INCLUDE)
if(SFPACK_TOOL)
  sfpack_cargo_file(sfpack-cli sfpack "${PROJECT_BINARY_DIR}/bin/${sfpack_name}")
  install(PROGRAMS "${PROJECT_BINARY_DIR}/bin/${sfpack_name}" TYPE BIN)
endif()
sfpack_add_shared_library(mpi CRATE sfpack-mpi NAME sfpack_mpi)
set(sfpack_engine "${sfpack_library_dir}/sfpack/mpi-${sfpack_mpi_family}.so")
sfpack_cargo_file(sfpack-mpi-engine libsfpack_mpi_engine.so "${sfpack_engine}")
install(PROGRAMS "${sfpack_engine}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/sfpack")
include(cmake/Petsc.cmake)
sfpack_add_cargo_build()

if(SFPACK_FORTRAN)
  include(cmake/Fortran.cmake)
endif()
include(cmake/Package.cmake)
