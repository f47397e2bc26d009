/* The names of <ferry/annotate.h> in release 0.1. To a compiler they are nothing. */
#include "keeps.h"

#include <ferry/annotate.h>
#include <stddef.h>

typedef struct Annotated {
    size_t count;
    int *input FERRY_COUNTED_BY(count) FERRY_AS_INPUT;
    int *output FERRY_COUNTED_BY(count) FERRY_AS_OUTPUT;
    void *scratch FERRY_SIZED_BY(count) FERRY_AS_SCRATCH;
    char *name FERRY_AS_STRING FERRY_WHEN(count > 0);
    struct Annotated *next FERRY_AS_OBJECT;
    struct Annotated *previous FERRY_AS_REFERENCE;
    struct Annotated *parent FERRY_AS_REFERENCE_OR_NULL;
    void *handle FERRY_AS_HOST_ONLY;
} Annotated;

KEEPS_VALUE(sizeof(Annotated), 9 * sizeof(void *));
