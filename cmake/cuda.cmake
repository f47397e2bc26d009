# Enables the CUDA language where nvcc exists, and says so in FERRY_HAVE_NVCC.
include(CheckLanguage)

option(FERRY_CUDA "Build the CUDA tests, examples and benchmarks where nvcc exists" ON)
if(FERRY_CUDA)
  check_language(CUDA)
endif()
if(NOT FERRY_CUDA OR NOT CMAKE_CUDA_COMPILER)
  # Look again next time: nvcc may be on the PATH by then.
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE)
  endif()
  return()
endif()

# Compile for the GPUs of this machine. Without any, nvcc's default includes PTX for all later ones.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
  if(capabilities AND NOT failed)
    list(REMOVE_DUPLICATES capabilities)
    string(REPLACE "." "" capabilities "${capabilities}")
    set(CMAKE_CUDA_ARCHITECTURES "${capabilities}" CACHE STRING "CUDA architectures")
  endif()
endif()

enable_language(CUDA)
set(FERRY_HAVE_NVCC ON)
