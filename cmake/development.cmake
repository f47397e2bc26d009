# Everything beyond the libraries. A project that adds ferry as a subdirectory gets none of it.
include(cmake/cuda.cmake)
enable_testing()

# ferry_add_test(NAME SOURCES ... [LIBRARIES ...] [LABELS ...]): a program that runs on the
# simulated device, or on the GPU if it has the label gpu. Exit status 77 means skipped.
function(ferry_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name} ${test_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_link_libraries(${name} PRIVATE ferry::ferry ${test_LIBRARIES})
  set(backend sim)
  if(gpu IN_LIST test_LABELS)
    set(backend cuda)
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS "${test_LABELS}"
                       ENVIRONMENT FERRY_BACKEND=${backend})
endfunction()

# Shows a test that cannot be built here as skipped.
function(ferry_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:")
endfunction()

add_subdirectory(examples/demo)

file(GLOB parts CONFIGURE_DEPENDS examples/CMakeLists.txt bench/CMakeLists.txt
     tests/*/CMakeLists.txt)
foreach(part IN LISTS parts)
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
