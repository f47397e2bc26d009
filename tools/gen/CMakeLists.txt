# ferry-gen, where libclang is found. Debian and Ubuntu keep each version in a folder of its own.
option(FERRY_GEN "Build ferry-gen where libclang exists" ON)
if(NOT FERRY_GEN)
  return()
endif()

file(GLOB llvm_folders /usr/lib/llvm-*)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_path(FERRY_LIBCLANG_INCLUDE_DIR clang-c/Index.h PATHS ${llvm_folders} PATH_SUFFIXES include
          DOC "The folder with libclang's clang-c/Index.h")
if(FERRY_LIBCLANG_INCLUDE_DIR)
  find_library(FERRY_LIBCLANG clang HINTS ${FERRY_LIBCLANG_INCLUDE_DIR}/.. PATH_SUFFIXES lib lib64
               DOC "libclang, for ferry-gen")
endif()
if(NOT FERRY_LIBCLANG_INCLUDE_DIR OR NOT FERRY_LIBCLANG)
  message(STATUS "libclang was not found, so ferry-gen is not built (Debian: libclang-dev)")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(ferry-gen ${sources})
add_executable(ferry::gen ALIAS ferry-gen)
target_include_directories(ferry-gen PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(ferry-gen SYSTEM PRIVATE ${FERRY_LIBCLANG_INCLUDE_DIR})
target_compile_definitions(ferry-gen PRIVATE _GNU_SOURCE)
target_link_libraries(ferry-gen PRIVATE ${FERRY_LIBCLANG})

include(ferry_generate.cmake)
