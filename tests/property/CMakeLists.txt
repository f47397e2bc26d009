add_library(property_cases OBJECT graph.c image.c reference.c test_property.c trial.c)
target_link_libraries(property_cases PUBLIC test_orders)

ferry_add_test(property SOURCES $<TARGET_OBJECTS:property_cases>
               LIBRARIES test_orders test_device_sim)
if(FERRY_HAVE_NVCC)
  ferry_add_test(property_gpu SOURCES $<TARGET_OBJECTS:property_cases>
                 LIBRARIES test_orders test_device_gpu LABELS gpu)
else()
  ferry_skip_test(property_gpu "nvcc is missing")
endif()

ferry_add_test(property_findings SOURCES test_findings.c LIBRARIES test_orders test_device_sim)
