/* The types that the roots reach, and the names under which they are described. */
#ifndef FERRY_GEN_CATALOG_H
#define FERRY_GEN_CATALOG_H

#include "source/names.h"

typedef struct Description {
    const Record *record;
    const char *name;
    bool needs_typedef;
    bool is_announced; /* the output has its description, or a FERRY_DECLARE, so far */
    List uses;         /* the descriptions that its statements invoke */
    List lines;
} Description;

typedef struct Catalog {
    Names *names;
    List to_write; /* grows while the descriptions in it are written */
    Table by_record;
    Table by_name;
} Catalog;

/* Types that the headers describe already are used as they are, and not written again. */
Catalog *open_catalog(Names *names);

/* Whether a description can name the record. */
bool has_name(const Record *record);

Description *description_of(Catalog *catalog, const Record *record);

/* A root is described under the name that the user gave, if that is a typedef. */
void add_root(Catalog *catalog, const char *name);

#endif
