cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES C)

find_package(ferry 0.1 REQUIRED)
add_executable(app ../app.c)
target_link_libraries(app PRIVATE ferry::ferry)

add_executable(app_shared ../app.c)
target_link_libraries(app_shared PRIVATE ferry::shared)

find_package(ferry QUIET COMPONENTS unheard_of)
if(ferry_FOUND)
  message(FATAL_ERROR "an unknown component was found")
endif()
