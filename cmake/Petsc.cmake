# The PETSc plugin: a loader that is the same for every PETSc, and an adapter named after the one that pkg-config
# finds.

set(sfpack_adapter_source "${PROJECT_SOURCE_DIR}/adapters/petsc/adapter")

# Sets petsc_includes and petsc_identity from a pkg-config package, or petsc_problem.
function(sfpack_examine_petsc package)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env "PKG_CONFIG_PATH=${petsc_search_path}"
                          "${PKG_CONFIG_EXECUTABLE}" --cflags-only-I ${package}
                  OUTPUT_VARIABLE flags RESULT_VARIABLE missing ERROR_QUIET)
  if(missing)
    return()
  endif()
  separate_arguments(flags UNIX_COMMAND "${flags}")
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -E -P ${flags} "${sfpack_adapter_source}/identity.h"
                  OUTPUT_VARIABLE words ERROR_QUIET)
  string(REGEX REPLACE "[ \n]+" " " words "${words}")
  string(REGEX MATCH "identity ([0-9]+) ([0-9]+) ([0-9]+) ([a-z]+) ([a-z]+) (int32|int64)" words "${words}")
  set(version ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3})
  set(width "${CMAKE_MATCH_6}")
  set(identity petsc-${version}-${CMAKE_MATCH_4}-${CMAKE_MATCH_5}-${width}-${sfpack_mpi_family})
  list(TRANSFORM flags REPLACE "^-I" "" OUTPUT_VARIABLE includes)
  list(JOIN includes " " found)
  set(found "the PETSc with the headers in ${found}")
  # MPI's come first, since PETSc's folder may hold the header of another.
  list(PREPEND includes ${MPI_C_INCLUDE_DIRS})

  if(NOT words OR version VERSION_LESS 3.18)
    set(problem "${found} is incomplete, or older than 3.18")
  elseif(NOT width STREQUAL sfpack_width)
    set(problem "${found} has ${width} indices, and SFPACK_INT64 is ${SFPACK_INT64}")
  elseif(NOT identity MATCHES unsupported)
    # PETSc's header refuses another MPI than its own.
    set(folder "${PROJECT_BINARY_DIR}/CMakeFiles/sfpack-petsc")
    file(WRITE "${folder}/probe.c" "#include <petscsys.h>\n")
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(sfpack_petsc_compiles "${folder}" "${folder}/probe.c" CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${includes}"
                OUTPUT_VARIABLE output)
    if(NOT sfpack_petsc_compiles)
      string(REGEX MATCH "error: [^\n]*" error "${output}")
      set(problem "${found} does not compile with the MPI of ${MPI_C_COMPILER} (${error})")
    endif()
  endif()
  set(petsc_problem "${problem}" PARENT_SCOPE)
  set(petsc_includes "${includes}" PARENT_SCOPE)
  set(petsc_identity ${identity} PARENT_SCOPE)
endfunction()

# AUTO is decided afresh each time, since the MPI or the width may have changed.
set(SFPACK_PETSC AUTO CACHE STRING "Build the PETSc plugin: ON, OFF, or AUTO for wherever that is possible")
if(NOT SFPACK_PETSC OR (SFPACK_PETSC STREQUAL "AUTO" AND NOT sfpack_is_top_level))
  return()
endif()

# The cache remembers the environment, since CMake may run again from another shell.
if(NOT PETSC_DIR AND NOT "$ENV{PETSC_DIR}" STREQUAL "")
  set(PETSC_DIR "$ENV{PETSC_DIR}" CACHE PATH "The PETSc for the plugin; without it, pkg-config's" FORCE)
  set(PETSC_ARCH "$ENV{PETSC_ARCH}" CACHE STRING "The build within PETSC_DIR")
endif()
if(NOT "$ENV{PKG_CONFIG_PATH}" STREQUAL "")
  set(SFPACK_PKG_CONFIG_PATH "$ENV{PKG_CONFIG_PATH}" CACHE INTERNAL "")
endif()
set(petsc_search_path "${SFPACK_PKG_CONFIG_PATH}")
foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
  string(APPEND petsc_search_path ":${prefix}/lib/pkgconfig")
endforeach()

find_package(PkgConfig QUIET)
if(PETSC_DIR)
  cmake_path(APPEND PETSC_DIR ${PETSC_ARCH} lib/pkgconfig/PETSc.pc OUTPUT_VARIABLE package)
  set(petsc_problem "pkg-config cannot read ${package}; check PETSC_DIR and PETSC_ARCH")
  sfpack_examine_petsc("${package}")
else()
  set(petsc_problem "pkg-config does not find PETSc; set PKG_CONFIG_PATH or PETSC_DIR")
  sfpack_examine_petsc(PETSc)
  if(petsc_problem AND SFPACK_INT64)
    # Debian's name for it.
    sfpack_examine_petsc(PETSc64)
  endif()
endif()

if(petsc_problem AND SFPACK_PETSC STREQUAL "AUTO")
  message(STATUS "sfpack: leaving out the PETSc plugin, because ${petsc_problem}")
  return()
elseif(petsc_problem)
  message(FATAL_ERROR "sfpack: the PETSc plugin cannot be built, because ${petsc_problem}.")
endif()

sfpack_cargo_file(sfpack-petsc libsfpack_petsc.so "${sfpack_library_dir}/libsfpack_petsc.so")
install(PROGRAMS "${sfpack_library_dir}/libsfpack_petsc.so" TYPE LIB)
if(petsc_identity MATCHES unsupported)
  message(STATUS "sfpack: this PETSc has a device back end or an unusual precision, so the plugin leaves it alone")
  return()
endif()

message(STATUS "sfpack: the PETSc plugin is for ${petsc_identity}")
file(GLOB sources CONFIGURE_DEPENDS "${sfpack_adapter_source}/*.c")
# Not linked with PETSc: it uses the one that the program has loaded.
add_library(sfpack_petsc_adapter MODULE ${sources})
target_include_directories(sfpack_petsc_adapter SYSTEM PRIVATE ${petsc_includes})
target_compile_options(sfpack_petsc_adapter PRIVATE -O2)
target_link_libraries(sfpack_petsc_adapter PRIVATE sfpack::sfpack)
set_target_properties(sfpack_petsc_adapter PROPERTIES
  PREFIX ""
  OUTPUT_NAME ${petsc_identity}
  LIBRARY_OUTPUT_DIRECTORY "${sfpack_library_dir}/sfpack$<0:>"
  C_VISIBILITY_PRESET hidden
  NO_SYSTEM_FROM_IMPORTED ON
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/..")
install(TARGETS sfpack_petsc_adapter LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/sfpack")
