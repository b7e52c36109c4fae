# The Fortran module. Its library is static, so that one sfpack.pc serves both languages: a C program takes nothing
# from it, and needs no Fortran runtime.

file(GLOB sources CONFIGURE_DEPENDS fortran/*.F90)
set(module_dir "${PROJECT_BINARY_DIR}/modules/${sfpack_name}")
# Not the include folder itself: both widths have an sfpack.mod, and gfortran does not search /usr/include.
set(installed_module_dir "${CMAKE_INSTALL_INCLUDEDIR}/${sfpack_name}")

add_library(sfpack_fortran STATIC ${sources})
add_library(sfpack::fortran ALIAS sfpack_fortran)
set_target_properties(sfpack_fortran PROPERTIES
  EXPORT_NAME fortran
  OUTPUT_NAME ${sfpack_name}_fortran
  ARCHIVE_OUTPUT_DIRECTORY "${sfpack_library_dir}"
  Fortran_MODULE_DIRECTORY "${module_dir}"
  POSITION_INDEPENDENT_CODE ON)
target_include_directories(sfpack_fortran INTERFACE
  "$<BUILD_INTERFACE:${module_dir}>" "$<INSTALL_INTERFACE:${installed_module_dir}>")
target_link_libraries(sfpack_fortran PUBLIC sfpack::sfpack MPI::MPI_Fortran)

install(TARGETS sfpack_fortran EXPORT sfpack_fortran)
install(DIRECTORY "${module_dir}/" DESTINATION "${installed_module_dir}" FILES_MATCHING PATTERN "*.mod")
install(FILES ${sources} DESTINATION "${CMAKE_INSTALL_DATADIR}/sfpack/fortran")
