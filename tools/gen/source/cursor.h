/* libclang's cursors and types, in the terms of this program. */
#ifndef FERRY_GEN_CURSOR_H
#define FERRY_GEN_CURSOR_H

#include "base/text.h"

#include <clang-c/Index.h>

/* A copy of the string, which it releases. */
const char *take_string(CXString string);

const char *name_of(CXCursor cursor);
const char *file_name(CXFile file);

/* "file:line:column". For what a macro expands to, that is where the macro is used. */
const char *place_of(CXCursor cursor);

/* A list of `CXCursor *`. */
List children_of(CXCursor cursor);
CXCursor cursor_at(const List *cursors, size_t index);

/* The type without typedefs and without _Atomic. */
CXType bare_type(CXType type);

/* These take bare types, and target_of gives one: what a pointer or an array leads to. */
CXType target_of(CXType type);
bool is_pointer(CXType type);
bool is_array(CXType type);
bool is_integer(CXType type);
bool is_character(CXType type);
bool is_function(CXType type);

/* Whether an object of the type has a size: not void, a function or an undefined struct. */
bool has_size(CXType type);

#endif
