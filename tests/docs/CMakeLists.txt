# Keeps README.md, CONTRIBUTING.md and docs/ true to the code. check_docs.py gives the rules.
set(check ${FERRY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py ${PROJECT_SOURCE_DIR})
set(warnings -Wall -Wextra -Werror -Wno-unused-function)
list(JOIN warnings , nvcc_warnings)

ferry_add_tooling_test(docs_links_and_excerpts NEEDS FERRY_PYTHON COMMAND ${check})
ferry_add_tooling_test(docs_snippets_c NEEDS FERRY_PYTHON
  COMMAND ${check} c ${CMAKE_C_COMPILER} -std=gnu11 ${warnings} ${ferry_include_flags})
ferry_add_tooling_test(docs_snippets_cpp NEEDS FERRY_PYTHON CMAKE_CXX_COMPILER
  COMMAND ${check} cpp ${CMAKE_CXX_COMPILER} -std=c++17 ${warnings} ${ferry_include_flags})
# Diagnostic 177 is nvcc's warning about an unused function.
ferry_add_tooling_test(docs_snippets_cuda NEEDS FERRY_PYTHON FERRY_HAVE_NVCC
  COMMAND ${check} cuda ${CMAKE_CUDA_COMPILER} -std=c++17 -Werror=all-warnings -diag-suppress=177
          -Xcompiler=${nvcc_warnings} ${ferry_include_flags})
ferry_add_tooling_test(docs_checker NEEDS FERRY_PYTHON
  COMMAND ${FERRY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_docs_test.py ${CMAKE_C_COMPILER})
