# Installs the CMake package and the pkg-config file, and sets up CPack. Both find the rest from where they lie.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/sfpack")
file(RELATIVE_PATH libdir_to_includedir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")

get_property(imports DIRECTORY PROPERTY SFPACK_IMPORTS)
configure_file(cmake/sfpack-width.cmake.in package/sfpack-${sfpack_width}.cmake @ONLY)
write_basic_package_version_file(package/sfpackConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/sfpackConfig.cmake cmake/sfpackImport.cmake cmake/sfpackMPI.cmake
              "${PROJECT_BINARY_DIR}/package/sfpack-${sfpack_width}.cmake"
              "${PROJECT_BINARY_DIR}/package/sfpackConfigVersion.cmake"
        DESTINATION "${package_dir}")

list(TRANSFORM sfpack_definitions PREPEND -D OUTPUT_VARIABLE pc_cflags)
set(pc_libs -l${sfpack_name})
list(TRANSFORM sfpack_system_libraries PREPEND -l OUTPUT_VARIABLE pc_private_libs)
set(pc_mpifort "")
if(SFPACK_FORTRAN)
  install(EXPORT sfpack_fortran NAMESPACE sfpack:: FILE fortran-${sfpack_width}.cmake DESTINATION "${package_dir}")
  list(APPEND pc_cflags "-I\${includedir}/${sfpack_name}")
  list(PREPEND pc_libs -l${sfpack_name}_fortran)
  _sfpack_specific_wrapper(pc_mpifort "${MPI_Fortran_COMPILER}")
endif()
foreach(variable pc_cflags pc_libs pc_private_libs)
  list(JOIN ${variable} " " ${variable})
endforeach()
file(RELATIVE_PATH libdir_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_PREFIX}")
configure_file(cmake/sfpack.pc.in package/${sfpack_name}.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/${sfpack_name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/sfpack")

if(sfpack_is_top_level)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME ${sfpack_name}-${PROJECT_VERSION}-${sfpack_mpi_family}-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
  # CPack's source archive would hold build folders and no crates. SourceArchive.cmake makes ours.
  file(REMOVE "${CPACK_SOURCE_OUTPUT_CONFIG_FILE}")
endif()
