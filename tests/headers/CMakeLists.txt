# Each public header compiles alone, twice over, without a warning.
set(warnings -Wall -Wextra -pedantic -Wshadow -Wconversion -Werror)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/ferry/*.h)
foreach(header IN LISTS headers)
  get_filename_component(name ${header} NAME_WE)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT
       "#include <ferry/@name@.h>\n#include <ferry/@name@.h>\nint main(void) {}\n")
  set(needs "")
  if(name STREQUAL mpi)
    set(needs FERRY_HAVE_MPI)
  endif()
  ferry_add_tooling_test(header_${name}_nvcc NEEDS FERRY_HAVE_NVCC ${needs} LABELS headers
    COMMAND ${CMAKE_CUDA_COMPILER} -x cu -std=c++17 -Werror=all-warnings
            -Xcompiler=-Wall,-Wextra,-Werror ${ferry_include_flags} -c ${source} -o ${name}.o)
  if(NOT name STREQUAL cuda)
    ferry_add_tooling_test(header_${name}_c NEEDS ${needs} LABELS headers
      COMMAND ${CMAKE_C_COMPILER} -std=c11 ${warnings} -Wstrict-prototypes ${ferry_include_flags}
              -fsyntax-only ${source})
    ferry_add_tooling_test(header_${name}_cxx NEEDS CMAKE_CXX_COMPILER ${needs} LABELS headers
      COMMAND ${CMAKE_CXX_COMPILER} -x c++ -std=c++17 ${warnings} ${ferry_include_flags}
              -fsyntax-only ${source})
  endif()
endforeach()

set(check -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)
ferry_add_tooling_test(includes_run_one_way
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} ${check})

# The check itself has to notice each kind of wrong include.
function(expect_refusal name file included)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(WRITE ${root}/${file} "#include ${included}\n")
  ferry_add_tooling_test(includes_refuse_${name} COMMAND ${CMAKE_COMMAND} -DROOT=${root} ${check})
  set_tests_properties(includes_refuse_${name} PROPERTIES
                       PASS_REGULAR_EXPRESSION "${file} may not include")
endfunction()
expect_refusal(upwards src/walk/a.c [["layout/b.h"]])
expect_refusal(brackets src/base/a.h [[<api/b.h>]])
expect_refusal(detour src/walk/a.c [["../api/b.h"]])
expect_refusal(device src/layout/a.c [["backend.h"]])
expect_refusal(engine backends/sim/a.c [["walk/b.h"]])
expect_refusal(sibling backends/sim/a.c [["cuda/b.h"]])
