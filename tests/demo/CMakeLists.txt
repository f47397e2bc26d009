ferry_add_test(demo_words SOURCES words_test.c LIBRARIES word_table)

set(run bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:ferry_demo>)
foreach(name simulated bad_input)
  add_test(NAME demo_${name} COMMAND ${run} ${name})
  set_tests_properties(demo_${name} PROPERTIES TIMEOUT 60)
endforeach()
ferry_add_tooling_test(demo_gpu NEEDS FERRY_HAVE_NVCC LABELS gpu COMMAND ${run} gpu)

find_program(FERRY_MAKE make)
ferry_add_tooling_test(demo_make NEEDS FERRY_MAKE COMMAND ${run} make ${PROJECT_SOURCE_DIR})
