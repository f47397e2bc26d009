# Fails unless LIBRARY exports just what symbols.txt lists, and the programs in this folder use each
# public name of the HEADERS.
cmake_minimum_required(VERSION 3.21)

function(refuse_surplus names allowed problem)
  list(REMOVE_ITEM names ${allowed})
  if(names)
    list(REMOVE_DUPLICATES names)
    list(JOIN names " " names)
    message(SEND_ERROR "${problem}: ${names}")
  endif()
endfunction()

# Comments and include guards name nothing, and a name that ends in an underscore is internal.
function(read_public_names result)
  file(GLOB files ${ARGN})
  set(code "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(APPEND code "${text}")
  endforeach()
  string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" "" code "${code}")
  string(REGEX MATCHALL "(ferry|FERRY)_[A-Za-z0-9_]+" names "${code}")
  list(FILTER names EXCLUDE REGEX "_H?$")
  if(NOT names)
    message(FATAL_ERROR "no public names in ${ARGN}")
  endif()
  set(${result} ${names} PARENT_SCOPE)
endfunction()

execute_process(COMMAND ${NM} --dynamic --defined-only --format=posix ${LIBRARY}
                OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE " [^\n]*\n" ";" exported "${table}")
list(REMOVE_ITEM exported "")
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/symbols.txt listed)
refuse_surplus("${listed}" "${exported}" "no longer exported")
refuse_surplus("${exported}" "${listed}" "exported, but not in symbols.txt")

read_public_names(declared ${HEADERS}/*.h)
read_public_names(used ${CMAKE_CURRENT_LIST_DIR}/*.c ${CMAKE_CURRENT_LIST_DIR}/*.cu)
refuse_surplus("${declared}" "${used}" "public, but not used in tests/compat")
