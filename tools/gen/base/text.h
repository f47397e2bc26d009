/* Strings. All of them last until the program ends. */
#ifndef FERRY_GEN_TEXT_H
#define FERRY_GEN_TEXT_H

#include "base/memory.h"
#include "base/report.h"

#include <stdbool.h>

PRINTF_LIKE(1) char *format(const char *pattern, ...);

/* A copy of the first `length` characters. */
char *slice(const char *text, size_t length);

char *join(const List *strings, const char *separator);

bool equals(const char *one, const char *other);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* Whether the word is one of `words`, which single spaces separate. */
bool is_among(const char *word, const char *words);

bool is_identifier(const char *token);

/* Splits C source, or prose, into tokens. White space is a token too, so joining them gives the
 * text again. */
List split_tokens(const char *text);

/* The nearest token before (-1) or after (+1) this one that is not white space, or "". */
const char *neighbour(const List *tokens, size_t index, int direction);

#endif
