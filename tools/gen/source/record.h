/* Structs and unions, and their members. */
#ifndef FERRY_GEN_RECORD_H
#define FERRY_GEN_RECORD_H

#include "source/cursor.h"

typedef struct Record Record;

typedef struct Field {
    CXCursor cursor;
    const char *name; /* "" for an anonymous struct or union */
    CXType type;      /* bare */
    const Record *owner;
    size_t index;
} Field;

struct Record {
    CXCursor cursor;
    const char *tag;   /* NULL if it has none */
    const char *alias; /* its first typedef, or NULL */
    size_t order;      /* of its definition in the headers */
    bool is_union;
    bool holds_pointers; /* or a flexible array member */
    bool is_plain;       /* it was found to need no statements, annotations included */
    List fields;
    Table members; /* by name, the field that is the member or an anonymous one around it */
};

/* The one Record of a bare type. NULL unless it is a struct or union that is defined. */
Record *record_of(CXType type);

/* The member of this name, also inside anonymous structs and unions, or NULL. */
const Field *find_member(const Record *record, const char *name);

bool is_anonymous(const Field *field);

/* A last member `x[]` or `x[0]`. */
bool is_flexible(const Field *field);

/* A last member `x[1]`, which older code uses as a flexible one. */
bool may_be_flexible(const Field *field);

bool holds_pointers(CXType type);

#endif
