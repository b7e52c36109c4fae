# Defines sfpack::<target> for a library that cargo built. Used by the build and by the installed package, which
# both set sfpack_width, sfpack_definitions and sfpack_mpi_targets. Further arguments are libraries that it needs.
function(_sfpack_import_library target type file include_dir)
  add_library(sfpack::${target} ${type} IMPORTED)
  set_target_properties(sfpack::${target} PROPERTIES
    IMPORTED_LOCATION "${file}"
    SFPACK_WIDTH ${sfpack_width}
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}"
    INTERFACE_COMPILE_DEFINITIONS "${sfpack_definitions}")
  target_link_libraries(sfpack::${target} INTERFACE ${sfpack_mpi_targets} ${ARGN})
  if(target STREQUAL "mpi")
    # A Fortran program names none of its functions.
    set_target_properties(sfpack::mpi PROPERTIES INTERFACE_LINK_OPTIONS LINKER:--no-as-needed)
  endif()
  if(type STREQUAL "SHARED")
    cmake_path(GET file FILENAME soname)
    set_target_properties(sfpack::${target} PROPERTIES IMPORTED_SONAME "${soname}")
  endif()
endfunction()
