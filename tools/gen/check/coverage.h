/* Compares descriptions with the types that they describe. */
#ifndef FERRY_GEN_COVERAGE_H
#define FERRY_GEN_COVERAGE_H

#include "base/memory.h"

/* Reports each pointer and flexible array member that no statement mentions, and gives their
 * number. */
size_t report_omissions(const List *descriptions);

#endif
