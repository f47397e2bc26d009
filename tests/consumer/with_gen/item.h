/* The struct of ../list.h, with annotations in place of its description. */
#ifndef CONSUMER_ITEM_H
#define CONSUMER_ITEM_H

#include <ferry/annotate.h>

typedef struct Item {
    struct Item *next FERRY_AS_OBJECT;
    int count;
    int *values FERRY_COUNTED_BY(count);
} Item;

#endif
