cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES C)

include(FetchContent)
FetchContent_Declare(ferry GIT_REPOSITORY ${FERRY_URL} GIT_TAG release)
FetchContent_MakeAvailable(ferry)

add_executable(app ../app.c)
target_link_libraries(app PRIVATE ferry::ferry)
