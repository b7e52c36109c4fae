# cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_SFPACK_IS_INSTALLED && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(example LANGUAGES C)

find_package(sfpack REQUIRED)

add_executable(example main.c)
target_link_libraries(example PRIVATE sfpack::sfpack)
