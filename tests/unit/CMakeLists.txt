# Examples of each promise of the public interface, on the simulated device: one file a topic.
if(FERRY_VALGRIND)
  add_compile_definitions(UNDER_VALGRIND)
endif()

file(GLOB topics CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS topics)
  get_filename_component(topic ${source} NAME_WE)
  ferry_add_test(unit_${topic} SOURCES ${source} LIBRARIES Threads::Threads LABELS unit)
endforeach()
