# A user's project, in every shape that scripts/test-install tries. It builds the examples' programs.
#   LANGUAGES      the languages to enable
#   GIT_URL        get sfpack by FetchContent; SUBDIRECTORY: by add_subdirectory; neither: by find_package
#   COMPONENTS, VERSION   for find_package
#   MPI_FIRST, MPI_LAST   look for MPI before or after sfpack
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES ${LANGUAGES})

if(MPI_FIRST)
  find_package(MPI REQUIRED)
endif()
if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(sfpack GIT_REPOSITORY "${GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(sfpack)
elseif(SUBDIRECTORY)
  add_subdirectory("${SUBDIRECTORY}" sfpack)
else()
  find_package(sfpack ${VERSION} REQUIRED COMPONENTS ${COMPONENTS})
  # As a project's subdirectories and dependencies do.
  find_package(sfpack REQUIRED)
endif()

if(MPI_LAST)
  find_package(MPI REQUIRED)
endif()

function(add_program name source library)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY programs)
endfunction()

set(examples "${PROJECT_SOURCE_DIR}/../../examples")
if("C" IN_LIST LANGUAGES)
  add_program(c_shared "${examples}/cmake-c/main.c" sfpack::sfpack)
  add_program(c_static "${examples}/cmake-c/main.c" sfpack::static)
  add_program(c_pool "${examples}/pool/main.c" sfpack::pool)
endif()
if("CXX" IN_LIST LANGUAGES)
  configure_file("${examples}/cmake-c/main.c" main.cpp COPYONLY)
  add_program(cxx_shared "${PROJECT_BINARY_DIR}/main.cpp" sfpack::sfpack)
  add_program(cxx_static "${PROJECT_BINARY_DIR}/main.cpp" sfpack::static)
endif()
if("Fortran" IN_LIST LANGUAGES)
  add_program(fortran "${examples}/cmake-fortran/main.f90" sfpack::fortran)
endif()
