# One program, on the simulated device and on the GPU.
add_executable(example_mpi_sim main.c device_sim.c)
target_link_libraries(example_mpi_sim PRIVATE ferry::mpi)

if(FERRY_HAVE_NVCC)
  add_executable(example_mpi main.c device_cuda.cu)
  target_link_libraries(example_mpi PRIVATE ferry::mpi)
endif()
