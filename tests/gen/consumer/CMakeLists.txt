cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

find_package(ferry REQUIRED COMPONENTS gen)

add_executable(round_trip round_trip.c)
target_link_libraries(round_trip PRIVATE ferry::ferry)
ferry_generate(round_trip HEADERS mesh.h ROOTS Mesh OUTPUT mesh_ferry.h)
