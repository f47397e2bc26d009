/* Writes the statements of one description. */
#ifndef FERRY_GEN_BODY_H
#define FERRY_GEN_BODY_H

#include "write/catalog.h"

/* Fills its lines and uses, adds the types that it reaches to the catalog, and lists each
 * suggestion as a warning. Gives the number of suggestions. */
size_t write_body(Catalog *catalog, Description *description);

#endif
