# Writes sfpack-VERSION-vendored.tar.gz into the current folder: the files that git tracks, and every crate they need.
# Usage: cmake -P cmake/SourceArchive.cmake
cmake_minimum_required(VERSION 3.20)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH source_dir)
include("${CMAKE_CURRENT_LIST_DIR}/Version.cmake")
set(archive "${CMAKE_CURRENT_BINARY_DIR}/sfpack-${sfpack_version}-vendored.tar.gz")
set(staging "${archive}.staging")
set(top "${staging}/sfpack-${sfpack_version}")

file(REMOVE_RECURSE "${staging}")
execute_process(COMMAND git checkout-index --all "--prefix=${top}/"
                WORKING_DIRECTORY "${source_dir}" COMMAND_ERROR_IS_FATAL ANY)
if(NOT EXISTS "${top}/Cargo.lock")
  message(FATAL_ERROR "${source_dir} is not the top of a git checkout")
endif()
execute_process(COMMAND cargo vendor --locked --quiet --respect-source-config vendor
                WORKING_DIRECTORY "${top}" COMMAND_ERROR_IS_FATAL ANY)
file(WRITE "${top}/.cargo/config.toml" [[
[source.crates-io]
replace-with = "vendored"

[source.vendored]
directory = "vendor"
]])
execute_process(COMMAND "${CMAKE_COMMAND}" -E tar czf "${archive}" sfpack-${sfpack_version}
                WORKING_DIRECTORY "${staging}" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE "${staging}")
message(STATUS "Wrote ${archive}")
