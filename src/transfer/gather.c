#include "transfer/gather.h"

#include "base/error.h"
#include "transfer/batch.h"

enum { FIRST_STRING_GUESS = 48, MOST_FOR_A_SMALL_STAGE = 512 };

typedef struct ferry_gathered {
    uint64_t address;
    uint64_t flags; /* of its moves */
    unsigned char *bytes;
    uint64_t capacity;
    uint64_t size;
    uint64_t wanted; /* above `size` while it is pending */
} gathered;

/* Views of the old bytes stay good, because the arena keeps them. */
static bool make_room(ferry_gatherer *gatherer, gathered *entry) {
    if (entry->wanted <= entry->capacity) {
        return true;
    }
    const uint64_t capacity = ferry_max(entry->wanted, 2 * entry->capacity);
    /* A spare byte, so that the end of one view is never taken for the start of the next. */
    unsigned char *bytes = ferry_arena_take(&gatherer->arena, entry->address % 16 + capacity + 1);
    if (bytes == NULL) {
        return false;
    }
    bytes += entry->address % 16;
    if (entry->size != 0) {
        memcpy(bytes, entry->bytes, entry->size);
    }
    entry->bytes = bytes;
    entry->capacity = capacity;
    return true;
}

ferry_status ferry_gather_pending(ferry_gatherer *gatherer) {
    ferry_batch batch = {.link = gatherer->link, .kind = FERRY_MOVE_DOWN};
    uint64_t total = 0;
    for (size_t i = 0; i < gatherer->pending.count; i++) {
        gathered *entry = gatherer->pending.items[i];
        total += entry->wanted - entry->size;
        if (!make_room(gatherer, entry)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    batch.is_large = total > FERRY_SMALL_STAGE || gatherer->pending.count > MOST_FOR_A_SMALL_STAGE;
    for (size_t i = 0; i < gatherer->pending.count; i++) {
        const gathered *entry = gatherer->pending.items[i];
        ferry_batch_add(&batch, (ferry_move){ferry_address_of(entry->bytes + entry->size),
                                             entry->address + entry->size,
                                             entry->wanted - entry->size, entry->flags});
    }
    FERRY_TRY(ferry_batch_end(&batch));
    for (size_t i = 0; i < gatherer->pending.count; i++) {
        gatherer->pending.items[i]->size = gatherer->pending.items[i]->wanted;
    }
    gatherer->pending.count = 0;
    return FERRY_OK;
}

static bool request(ferry_gatherer *gatherer, gathered *entry, gathered wanted) {
    if (entry == NULL) {
        entry = ferry_arena_take(&gatherer->arena, sizeof *entry);
        if (entry == NULL ||
            !ferry_table_add(&gatherer->entries, wanted.address, wanted.flags, entry)) {
            return false;
        }
        *entry = (gathered){.address = wanted.address, .flags = wanted.flags};
    }
    if (entry->wanted == entry->size && !FERRY_LIST_ADD(&gatherer->pending, entry)) {
        return false;
    }
    entry->wanted = ferry_max(entry->wanted, wanted.wanted);
    return true;
}

/* How many bytes the entry must have before it can answer, or 0 if it has answered. */
static uint64_t answer(const gathered *entry, gathered kind, uint64_t limit, const ferry_wish *wish,
                       ferry_view *view) {
    const uint64_t offset = wish->address - kind.address;
    const uint64_t size = entry == NULL ? 0 : entry->size;
    if (entry != NULL && size >= offset + wish->size) {
        view->size = wish->is_string
                         ? ferry_string_size(entry->bytes + offset, wish->size, size - offset)
                         : wish->size;
        if (view->size != 0 || size + wish->size > limit) {
            view->bytes = entry->bytes + offset;
            return 0;
        }
    }
    if (kind.flags == 0) {
        return limit;
    }
    if (kind.flags & FERRY_MOVE_STRING) {
        return ferry_min(
            limit, size + ferry_min(FIRST_STRING_GUESS + 3 * size, FERRY_LONGEST_STRING_MOVE));
    }
    return wish->is_string ? size / wish->size * wish->size + wish->size : wish->size;
}

ferry_status ferry_gather_view(ferry_gatherer *gatherer, ferry_span span, bool is_opaque,
                               const ferry_wish *wish, ferry_view *view) {
    gathered kind = {.address = is_opaque ? wish->address : span.start};
    if (is_opaque) {
        kind.flags =
            FERRY_MOVE_BY_KERNEL | (wish->is_string && wish->size == 1 ? FERRY_MOVE_STRING : 0U);
    }
    view->bytes = NULL;
    for (;;) {
        gathered *entry = ferry_table_find(&gatherer->entries, kind.address, kind.flags);
        kind.wanted = answer(entry, kind, span.end - kind.address, wish, view);
        if (kind.wanted == 0 || !wish->is_alone) {
            return FERRY_OK;
        }
        if (!request(gatherer, entry, kind)) {
            return FERRY_E_HOST_MEMORY;
        }
        if (!wish->is_urgent) {
            return FERRY_OK;
        }
        FERRY_TRY(ferry_gather_pending(gatherer));
    }
}

void ferry_gatherer_clear(ferry_gatherer *gatherer) {
    ferry_table_free(&gatherer->entries);
    ferry_arena_free(&gatherer->arena);
    FERRY_LIST_FREE(&gatherer->pending);
}
