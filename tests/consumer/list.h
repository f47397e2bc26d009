/* The structure that every consumer program moves. */
#ifndef CONSUMER_LIST_H
#define CONSUMER_LIST_H

#include <ferry/ferry.h>

typedef struct Item {
    struct Item *next;
    int count;
    int *values;
} Item;

FERRY_DESCRIBE(Item, self) {
    FERRY_ARRAY(self->values, self->count);
    FERRY_OBJECT(Item, self->next);
}

#endif
