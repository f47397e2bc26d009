if(TARGET ferry_mpi)
  add_executable(bench_mpi main.c jagged.c tree.c)
  target_link_libraries(bench_mpi PRIVATE ferry::mpi)
endif()
