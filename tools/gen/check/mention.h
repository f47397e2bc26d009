/* Reads the statements of descriptions back from what their macros expand to. */
#ifndef FERRY_GEN_MENTION_H
#define FERRY_GEN_MENTION_H

#include "check/path.h"

typedef struct Described Described;

/* One statement. */
typedef struct Mention {
    List steps;
    bool brings_elements; /* FERRY_ARRAY and its kin: pointers in them need statements too */
    bool is_member;       /* FERRY_MEMBER */
    Described *invoked;   /* the description that it runs on its target, or NULL */
} Mention;

/* One FERRY_DESCRIBE. */
struct Described {
    const char *name;
    CXCursor function;
    CXType type;
    List mentions;
    bool is_completed; /* a description that invokes it has statements for its members */
    bool stands_alone; /* one that invokes it has none */
};

/* In the order of the source. */
List read_descriptions(CXTranslationUnit unit);

#endif
