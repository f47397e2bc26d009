#include "walk/claims.h"

enum { BITMAP_SIZE = (1 << FERRY_ZONE_BITS) / 16 / 8 };

static void *find_or_add(ferry_claims *claims, uint64_t key, uint64_t type) {
    void *bitmap = ferry_table_find(&claims->bitmaps, key, type);
    if (bitmap != NULL) {
        return bitmap;
    }
    bitmap = ferry_arena_take(&claims->arena, BITMAP_SIZE);
    if (bitmap == NULL || !ferry_table_add(&claims->bitmaps, key, type, bitmap)) {
        return NULL;
    }
    return memset(bitmap, 0, BITMAP_SIZE);
}

_Atomic uint64_t *ferry_claims_learn(ferry_claims *claims, ferry_table *known,
                                     const ferry_type *type, uint64_t key) {
    pthread_mutex_lock(&claims->lock);
    void *bitmap = find_or_add(claims, key, ferry_address_of(type));
    pthread_mutex_unlock(&claims->lock);
    return bitmap && ferry_table_add(known, key, ferry_address_of(type), bitmap) ? bitmap : NULL;
}

void ferry_claims_free(ferry_claims *claims) {
    ferry_table_free(&claims->bitmaps);
    ferry_arena_free(&claims->arena);
}
