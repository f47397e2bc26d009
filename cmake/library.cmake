find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c backends/*.c)
add_library(ferry_static STATIC ${sources})
add_library(ferry::ferry ALIAS ferry_static)
target_include_directories(ferry_static PUBLIC include PRIVATE src backends)
target_compile_definitions(ferry_static PRIVATE _GNU_SOURCE)
target_link_libraries(ferry_static PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(ferry_static PROPERTIES OUTPUT_NAME ferry C_STANDARD 11
                      C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
