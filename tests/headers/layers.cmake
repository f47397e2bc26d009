# cmake -DROOT=<source tree> -P layers.cmake: fails unless includes run one way.
cmake_minimum_required(VERSION 3.21)

# What each folder may include from the others.
set(may_base "")
set(may_walk base)
set(may_layout base walk)
set(may_transfer base walk layout backend.h)
set(may_inspect base walk layout backend.h transfer)
set(may_api base walk layout backend.h transfer inspect)
set(may_backend.h base)
set(may_sim base backend.h)
set(may_cuda base backend.h)

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/src/*.[ch] ${ROOT}/backends/*.[ch])
if(NOT files)
  message(FATAL_ERROR "no sources under ${ROOT}")
endif()

foreach(file IN LISTS files)
  string(REGEX REPLACE "^[a-z]+/([^/]+).*" "\\1" layer ${file})
  if(NOT DEFINED may_${layer})
    message(SEND_ERROR "${file} is in no layer that ${CMAKE_CURRENT_LIST_FILE} knows")
  endif()
  file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "[\"<]([^/\">]+)" match "${line}")
    set(used ${CMAKE_MATCH_1})
    if(used STREQUAL ".." OR (DEFINED may_${used} AND NOT used STREQUAL layer
                              AND NOT used IN_LIST may_${layer}))
      message(SEND_ERROR "${file} may not include from ${used}: ${line}")
    endif()
  endforeach()
endforeach()
