# Compiler settings for every target of a top-level build: warnings, sanitizers and coverage.
option(FERRY_STRICT "Turn on more warnings, and make them errors" OFF)
option(FERRY_COVERAGE "Instrument the code for gcov" OFF)
set(FERRY_SANITIZE "" CACHE STRING "What to pass to -fsanitize=: address,undefined or thread")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(host_flags -Wall -Wextra -pedantic)
if(FERRY_STRICT)
  list(APPEND host_flags -Wshadow -Wconversion -Werror)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(FERRY_SANITIZE)
  list(APPEND host_flags -g -fsanitize=${FERRY_SANITIZE} -fno-sanitize-recover=all
       -fno-omit-frame-pointer)
  # A plain comma would end the argument of the generator expression.
  string(REPLACE "," "$<COMMA>" sanitizers ${FERRY_SANITIZE})
  add_link_options($<HOST_LINK:-fsanitize=${sanitizers}>)
endif()
if(FERRY_COVERAGE)
  list(APPEND host_flags --coverage -fprofile-update=atomic)
  add_link_options($<HOST_LINK:--coverage>)
endif()

add_compile_options(${ferry_default_optimization} "$<$<COMPILE_LANGUAGE:C,CXX>:${host_flags}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
