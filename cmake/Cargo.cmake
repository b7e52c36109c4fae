# Builds members of the cargo workspace in one run of cargo, and installs their files.
#
#   sfpack_add_shared_library   a cdylib, as the target sfpack::<target> here and in the installed package
#   sfpack_add_static_library   the same for a staticlib
#   sfpack_cargo_file           any other file, such as a program: give the result to install(PROGRAMS)
#   sfpack_add_cargo_build      called once, after all of those
#
# A crate's build script calls build_support::use_mpi, which sets its rpath, and its soname from SFPACK_SONAME_<crate>.

find_program(SFPACK_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" DOC "Rust's build tool")
if(NOT SFPACK_CARGO)
  message(FATAL_ERROR "sfpack: cargo was not found. Install Rust (rustup needs no root) or set SFPACK_CARGO.")
endif()
set(SFPACK_CARGO_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds; build trees can share it")

add_custom_target(sfpack_libraries ALL)
set(sfpack_library_dir "${PROJECT_BINARY_DIR}/lib")
file(MAKE_DIRECTORY "${sfpack_library_dir}/sfpack")

# Sets sfpack_target_dir and sfpack_cargo_environment.
function(sfpack_prepare_cargo)
  set(compile_flags "")
  foreach(folder IN LISTS MPI_C_INCLUDE_DIRS)
    string(APPEND compile_flags " '-I${folder}'")
  endforeach()
  set(link_flags "")
  foreach(library IN LISTS MPI_C_LIBRARIES)
    cmake_path(GET library PARENT_PATH folder)
    cmake_path(GET library FILENAME name)
    string(REGEX REPLACE "^lib(.+)\\.(so|a)(\\.[0-9.]+)?$" "\\1" name "${name}")
    string(APPEND link_flags " '-L${folder}' '-l${name}'")
  endforeach()

  # Cargo notices neither another MPI nor another checkout, so each combination gets its own folder.
  set(identity "${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER} ${compile_flags} ${link_flags}")
  foreach(folder IN LISTS MPI_C_INCLUDE_DIRS CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
    if(EXISTS "${folder}/mpi.h")
      file(SHA1 "${folder}/mpi.h" header_hash)
      string(APPEND identity " ${folder} ${header_hash}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/mpi.h")
      break()
    endif()
  endforeach()
  string(SHA1 hash "${identity}")
  string(SUBSTRING ${hash} 0 12 hash)
  set(target_dir "${SFPACK_CARGO_DIR}/${sfpack_mpi_family}-${sfpack_width}-${hash}")

  # Cargo cannot reach make's job server from here, and would warn about it.
  set(environment --unset=MAKEFLAGS --unset=MFLAGS --unset=CARGO_BUILD_TARGET --unset=MPI_PKG_CONFIG)
  if(MPI_C_LIBRARIES)
    configure_file(cmake/mpicc.in "${target_dir}/mpicc" @ONLY FILE_PERMISSIONS
                   OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
    list(APPEND environment --unset=CRAY_MPICH_DIR "MPICC=${target_dir}/mpicc")
  else()
    # The compiler has MPI built in.
    list(APPEND environment "MPICC=${CMAKE_C_COMPILER}")
  endif()
  list(APPEND environment "CC=${CMAKE_C_COMPILER}" "CARGO_TARGET_DIR=${target_dir}"
       "CARGO_BUILD_BUILD_DIR=${target_dir}")
  file(RELATIVE_PATH bindir_to_libdir "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  list(APPEND environment "SFPACK_BINDIR_TO_LIBDIR=${bindir_to_libdir}")
  # This cargo's own rustc may not be on the PATH.
  cmake_path(REPLACE_FILENAME SFPACK_CARGO rustc OUTPUT_VARIABLE rustc)
  if(EXISTS "${rustc}" AND NOT DEFINED ENV{RUSTC})
    list(APPEND environment "RUSTC=${rustc}")
  endif()
  set(sfpack_target_dir "${target_dir}" PARENT_SCOPE)
  set(sfpack_cargo_environment "${environment}" PARENT_SCOPE)
endfunction()
sfpack_prepare_cargo()

# Has cargo build `crate`, and copies its `file` to `copy`. The copy keeps its date while its contents stay the same.
function(sfpack_cargo_file crate file copy)
  set_property(DIRECTORY APPEND PROPERTY SFPACK_PACKAGES --package=${crate})
  set_property(DIRECTORY APPEND PROPERTY SFPACK_FILES "${copy}")
  set_property(DIRECTORY APPEND PROPERTY SFPACK_COPY_COMMANDS
               COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${sfpack_target_dir}/release/${file}" "${copy}")
endfunction()

# Defines sfpack::<target> for a file in sfpack_library_dir, and records the same call for the installed package.
function(sfpack_add_imported_library target type file)
  _sfpack_import_library(${target} ${type} "${sfpack_library_dir}/${file}" "${PROJECT_SOURCE_DIR}/include" ${ARGN})
  set_target_properties(sfpack::${target} PROPERTIES IMPORTED_GLOBAL ON)
  add_dependencies(sfpack::${target} sfpack_libraries)
  list(JOIN ARGN " " libraries)
  set_property(DIRECTORY APPEND_STRING PROPERTY SFPACK_IMPORTS
    "  _sfpack_import_library(${target} ${type} \"\${libdir}/${file}\" \"\${includedir}\" ${libraries})\n")
endfunction()

# sfpack_add_shared_library(<target> CRATE <crate> NAME <name>) makes lib<name>.so.
function(sfpack_add_shared_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CRATE;NAME" "")
  string(REPLACE "-" "_" stem ${arg_CRATE})
  set(soname lib${arg_NAME}.so.${sfpack_abi_version})
  set(link "${sfpack_library_dir}/lib${arg_NAME}.so")
  set_property(DIRECTORY APPEND PROPERTY SFPACK_SONAMES SFPACK_SONAME_${stem}=${soname})
  sfpack_cargo_file(${arg_CRATE} lib${stem}.so "${sfpack_library_dir}/${soname}")
  set_property(DIRECTORY APPEND PROPERTY SFPACK_COPY_COMMANDS
               COMMAND "${CMAKE_COMMAND}" -E create_symlink ${soname} "${link}")
  sfpack_add_imported_library(${target} SHARED ${soname})
  install(PROGRAMS "${sfpack_library_dir}/${soname}" "${link}" TYPE LIB)
endfunction()

# sfpack_add_static_library(<target> CRATE <crate> NAME <name>) makes lib<name>.a, with the symbols of lib<name>.so.
function(sfpack_add_static_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CRATE;NAME" "")
  string(REPLACE "-" "_" stem ${arg_CRATE})
  set(whole "${PROJECT_BINARY_DIR}/unsealed/lib${arg_NAME}.a")
  set(shared "${sfpack_library_dir}/lib${arg_NAME}.so.${sfpack_abi_version}")
  set(sealed "${sfpack_library_dir}/lib${arg_NAME}.a")
  set(script "${PROJECT_SOURCE_DIR}/cmake/SealArchive.cmake")
  sfpack_cargo_file(${arg_CRATE} lib${stem}.a "${whole}")
  add_custom_command(OUTPUT "${sealed}" DEPENDS "${whole}" "${script}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${whole}" "-DSHARED=${shared}" "-DOUTPUT=${sealed}" "-DNM=${CMAKE_NM}"
            "-DLD=${CMAKE_LINKER}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DAR=${CMAKE_AR}" -P "${script}")
  target_sources(sfpack_libraries PRIVATE "${sealed}")
  sfpack_add_imported_library(${target} STATIC lib${arg_NAME}.a ${sfpack_system_libraries})
  install(FILES "${sealed}" TYPE LIB)
endfunction()

# Cargo runs in every build, since only it knows what is out of date.
function(sfpack_add_cargo_build)
  foreach(property PACKAGES FILES COPY_COMMANDS SONAMES)
    get_property(${property} DIRECTORY PROPERTY SFPACK_${property})
  endforeach()
  list(REMOVE_DUPLICATES PACKAGES)
  add_custom_target(sfpack_cargo
    COMMAND "${CMAKE_COMMAND}" -E env ${sfpack_cargo_environment} ${SONAMES}
            "${SFPACK_CARGO}" build --release --locked ${PACKAGES} $<$<BOOL:${SFPACK_INT64}>:--features=sfpack/int64>
    ${COPY_COMMANDS}
    BYPRODUCTS ${FILES}
    # The source archive's .cargo/config.toml is found from here.
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building sfpack with cargo"
    USES_TERMINAL COMMAND_EXPAND_LISTS VERBATIM)
  add_dependencies(sfpack_libraries sfpack_cargo)
endfunction()
