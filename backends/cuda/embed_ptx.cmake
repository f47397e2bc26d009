# Compiles move_kernel.cu to PTX and writes that as a C string. After a change to the kernel:
#
#   cmake -DCLANG=clang-14 -DOUTPUT=backends/cuda/move_kernel.inc -P backends/cuda/embed_ptx.cmake
#
# Every supported driver compiles PTX 6.0 for sm_50, which clang 14 writes and nvcc 13 does not.
set(here ${CMAKE_CURRENT_LIST_DIR})
execute_process(
  COMMAND ${CLANG} -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_50
          --cuda-path=${here} -Xclang -target-feature -Xclang +ptx60 -O2 -fno-unroll-loops -S
          -I${here}/.. -I${here}/../../include -o - ${here}/move_kernel.cu
  OUTPUT_VARIABLE ptx COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "//[^\n]*" "" ptx "${ptx}")
string(REGEX REPLACE "[ \t]+" " " ptx "${ptx}")
string(REGEX REPLACE " ?\n[ \n]*" "\n" ptx "${ptx}")
string(STRIP "${ptx}" ptx)
string(REPLACE "\"" "\\\"" ptx "${ptx}")
string(REPLACE "\n" "\\n\"\n\"" ptx "${ptx}")
file(WRITE ${OUTPUT} "/* Written by embed_ptx.cmake from move_kernel.cu. */\n\"${ptx}\\n\"\n")
