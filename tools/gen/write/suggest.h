/* Guesses for what a header does not state. A person has to confirm each. */
#ifndef FERRY_GEN_SUGGEST_H
#define FERRY_GEN_SUGGEST_H

#include "source/annotation.h"

/* Words that nothing defines, so that the output does not compile while it has one. */
#define UNCONFIRMED "UNCONFIRMED"
#define UNKNOWN_COUNT "UNKNOWN_COUNT"
#define UNKNOWN_CONDITION "UNKNOWN_CONDITION"

typedef struct Question {
    const Record *record; /* whose members are the siblings */
    const Field *field;
    CXType type;       /* a pointer in the field, or the field as a flexible array */
    const char *index; /* of the innermost array that holds this pointer, or NULL */
} Question;

Shape suggest_shape(const Question *question);

/* Whether the member is, or leads to, a file, a lock or the like. */
bool is_host_resource(const Field *field);

/* When this member of a union is in use. `outer` lists the records around it, innermost first. */
const char *suggest_condition(const Field *field, const List *outer);

#endif
