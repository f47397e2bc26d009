# ferry_bench measures on the GPU. ferry_bench_host is the same program on the simulated device,
# for profiling the host's share. They differ in one file of device/.
add_library(bench_common OBJECT
  main.c
  base/figures.c base/settings.c base/support.c
  report/grid.c report/host.c report/report.c report/targets.c
  sections/baselines.c sections/bulk_variants.c sections/crowded.c sections/downloads.c
  sections/footprint.c sections/openacc.c sections/per_object.c sections/sample.c
  sections/series.c sections/transfers.c sections/trial.c
  workloads/graph.c workloads/linked.c workloads/table.c workloads/tiny.c workloads/tracks.c
  workloads/words.c)
find_package(Threads REQUIRED)
target_include_directories(bench_common PUBLIC .)
target_compile_definitions(bench_common PUBLIC $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
target_link_libraries(bench_common PUBLIC ferry::ferry word_table Threads::Threads ${CMAKE_DL_LIBS})

find_path(CJSON_INCLUDE_DIR cjson/cJSON.h)
find_library(CJSON_LIBRARY cjson)
if(CJSON_INCLUDE_DIR AND CJSON_LIBRARY)
  target_sources(bench_common PRIVATE workloads/json.c)
  target_compile_definitions(bench_common PUBLIC BENCH_HAVE_CJSON)
  target_include_directories(bench_common PRIVATE ${PROJECT_SOURCE_DIR}/examples/libraries)
  target_include_directories(bench_common SYSTEM PUBLIC ${CJSON_INCLUDE_DIR})
  target_link_libraries(bench_common PUBLIC ${CJSON_LIBRARY})
else()
  target_sources(bench_common PRIVATE workloads/no_json.c)
endif()

add_executable(ferry_bench_host device/sim.c)
target_link_libraries(ferry_bench_host PRIVATE bench_common)

if(FERRY_HAVE_NVCC)
  add_executable(ferry_bench device/cuda.cu)
  target_link_libraries(ferry_bench PRIVATE bench_common)
else()
  add_executable(ferry_bench device/no_nvcc.c)
endif()

# The benchmark checks its results, so a small run tests it.
add_test(NAME bench_small COMMAND ferry_bench_host --scale 0.001 --repeats 1)
set_tests_properties(bench_small PROPERTIES TIMEOUT 120)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/mpi/CMakeLists.txt)
  add_subdirectory(mpi)
endif()
