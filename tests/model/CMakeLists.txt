add_library(model_cases OBJECT edits.c pull.c push.c ranges.c test_model.c world.c)
target_link_libraries(model_cases PUBLIC test_orders)

ferry_add_test(model SOURCES $<TARGET_OBJECTS:model_cases> LIBRARIES test_orders test_device_sim)
if(FERRY_HAVE_NVCC)
  ferry_add_test(model_gpu SOURCES $<TARGET_OBJECTS:model_cases>
                 LIBRARIES test_orders test_device_gpu LABELS gpu)
else()
  ferry_skip_test(model_gpu "nvcc is missing")
endif()
