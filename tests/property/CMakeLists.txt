include(../support/device_test.cmake)

add_library(property_cases OBJECT graph.c image.c reference.c test_property.c trial.c)
target_link_libraries(property_cases PUBLIC test_orders)

ferry_add_device_test(property property_cases)

ferry_add_test(property_findings SOURCES test_findings.c LIBRARIES test_orders test_device_sim)
