cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES C)

find_package(ferry 0.1 REQUIRED COMPONENTS mpi)
add_executable(app ../app_mpi.c)
target_link_libraries(app PRIVATE ferry::mpi)
