cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES C)

find_package(ferry 0.1 REQUIRED COMPONENTS gen)

# In the build folder, app.c finds the generated list.h instead of the written one.
configure_file(../app.c app.c COPYONLY)
add_executable(app ${PROJECT_BINARY_DIR}/app.c)
target_link_libraries(app PRIVATE ferry::ferry)
target_include_directories(app PRIVATE .)
ferry_generate(app HEADERS item.h ROOTS Item OUTPUT list.h)
