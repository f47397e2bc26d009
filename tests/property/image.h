/* What the device or a download really holds, gathered at the reference model's places, and the
 * checks of it. `expected` holds the bytes that the device should have, apart from pointers. */
#ifndef FERRY_TESTS_IMAGE_H
#define FERRY_TESTS_IMAGE_H

#include "property/reference.h"

typedef struct image {
    const reference *model;
    uint8_t *bytes;
    uint64_t *addresses; /* of each block */
    uint64_t root;
} image;

image image_create(const reference *model);
void image_free(const image *found);

/* If the image has been read before, the addresses must not have changed. */
void image_read_device(image *found, const ferry_copy *copy);
void image_write_device(const image *found);
void image_check_device(const image *found, const ferry_copy *copy, const uint8_t *expected);

/* `book` is NULL if the download had no hooks. */
void check_download(const reference *model, const node *root, const uint8_t *expected,
                    ledger *book);

/* Where an extent starts, going by the pointer and the pitch in `bytes`. */
uint64_t follow_pointer(const uint8_t *bytes, const extent *brought);

/* Aborts with the place, the marks and both values. */
_Noreturn void fail_on_byte(const reference *model, const char *side, size_t place, uint8_t actual,
                            uint8_t expected);

#endif
