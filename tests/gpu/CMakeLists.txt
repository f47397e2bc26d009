# gpu_memory is silent under compute-sanitizer. The other two provoke CUDA errors on purpose, and
# gpu_streams needs kernels to run side by side.
foreach(name memory streams lifecycle)
  if(FERRY_HAVE_NVCC)
    ferry_add_test(gpu_${name} SOURCES ${name}.cu LIBRARIES pthread LABELS gpu)
  else()
    ferry_skip_test(gpu_${name} "it needs nvcc" gpu)
  endif()
endforeach()

# It does not link the library, which it loads.
add_executable(unload unload.c)
target_include_directories(unload PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(unload PRIVATE _GNU_SOURCE)
target_link_libraries(unload PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(unload ferry_shared)
add_test(NAME unload_sim COMMAND unload $<TARGET_FILE:ferry_shared> sim)
add_test(NAME gpu_unload COMMAND unload $<TARGET_FILE:ferry_shared> cuda)
set_tests_properties(unload_sim gpu_unload PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
set_tests_properties(gpu_unload PROPERTIES LABELS gpu)
