# For the generated tests, which are compiled once and linked with the kernel of either device.
add_library(test_orders OBJECT batch.c ledger.c)
target_include_directories(test_orders PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(test_orders PUBLIC _GNU_SOURCE)
target_link_libraries(test_orders PUBLIC ferry::ferry)

add_library(test_device_sim OBJECT device_sim.c)
target_link_libraries(test_device_sim PUBLIC test_orders)

if(FERRY_HAVE_NVCC)
  add_library(test_device_gpu STATIC device_gpu.cu)
  target_link_libraries(test_device_gpu PRIVATE ferry::ferry)
  target_include_directories(test_device_gpu PRIVATE ${PROJECT_SOURCE_DIR}/tests)
endif()
