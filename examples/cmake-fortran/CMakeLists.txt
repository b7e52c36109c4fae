# cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_SFPACK_IS_INSTALLED && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(example LANGUAGES Fortran)

find_package(sfpack REQUIRED COMPONENTS fortran)

add_executable(example main.f90)
target_link_libraries(example PRIVATE sfpack::fortran)
