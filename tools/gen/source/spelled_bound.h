/* Finds counted_by and sized_by in the text of a member. Headers define those macros as nothing
 * for a compiler that lacks the attributes, and then the syntax tree has no trace of them. */
#ifndef FERRY_GEN_SPELLED_BOUND_H
#define FERRY_GEN_SPELLED_BOUND_H

#include "source/record.h"

/* "counted_by:expression", "sized_by:expression" or NULL. */
const char *spelled_bound(const Field *field);

#endif
