/* Parses the user's headers. */
#ifndef FERRY_GEN_UNIT_H
#define FERRY_GEN_UNIT_H

#include "source/cursor.h"

/* Parses the headers, in order, as one C file. After an error it prints clang's diagnostics and
 * ends the program. */
CXTranslationUnit parse_headers(const List *headers, const List *flags);

/* The path of every file that was read. */
List files_of(CXTranslationUnit unit);

/* An #include line, with its line end. Fails if the path cannot stand in one. */
const char *include_line(const char *path);

#endif
