# Fails unless the embedded PTX is what its source compiles to. Needs CLANG, FOLDER and OUTPUT.
include(${FOLDER}/embed_ptx.cmake)
file(READ ${OUTPUT} fresh)
file(READ ${FOLDER}/move_kernel.inc embedded)
if(NOT fresh STREQUAL embedded)
  message(FATAL_ERROR "move_kernel.inc is out of date: see ${FOLDER}/embed_ptx.cmake")
endif()
