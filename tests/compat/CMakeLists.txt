# What a release promises to keep. Add to these files when the interface grows; a line that has to
# change or go means that users' programs would break.
ferry_add_test(compat_every_name SOURCES annotations.c every_name.c layout.c)

if(FERRY_HAVE_NVCC)
  ferry_add_test(compat_every_name_cuda SOURCES every_name_cuda.cu LABELS gpu)
else()
  ferry_skip_test(compat_every_name_cuda "no nvcc" gpu)
endif()

if(FERRY_HAVE_MPI)
  add_executable(compat_every_name_mpi every_name_mpi.c)
  target_link_libraries(compat_every_name_mpi PRIVATE ferry::mpi)
endif()

ferry_add_tooling_test(compat_surface NEEDS CMAKE_NM
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:ferry_shared>
          -DHEADERS=${PROJECT_SOURCE_DIR}/include/ferry
          -P ${CMAKE_CURRENT_SOURCE_DIR}/surface.cmake)
