add_library(fuzz_target OBJECT field.c judge.c target.c)
target_link_libraries(fuzz_target PUBLIC test_orders)

ferry_add_test(fuzz SOURCES test_fuzz.c LIBRARIES fuzz_target test_orders test_device_sim)

# The fuzzer needs coverage from the library too, so the whole build has to be made for it: with
# clang, and with -fsanitize=fuzzer-no-link among the CMAKE_C_FLAGS.
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_target test_orders test_device_sim)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  add_test(NAME fuzzer COMMAND fuzzer -seed=1 -runs=3000 -max_len=1024 -len_control=0 -timeout=30)
  set_tests_properties(fuzzer PROPERTIES TIMEOUT 300)
endif()
