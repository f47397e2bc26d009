#include "base/memory.h"

#include "base/address.h"
#include "base/error.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * FERRY_MIB)
#define SMALLEST_MAPPED FERRY_MIB

enum { MAPPED_HEADER_SIZE = 64, OLDEST_AGE = 8 };

/* Stands right before every block. */
typedef struct header {
    size_t mapped_size; /* 0 for a block from malloc */
    size_t is_single_use;
} header;

/* Stands at the start of a kept mapping. */
typedef struct kept_block {
    struct kept_block *next;
    size_t size;
    unsigned age;
} kept_block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kept_block *kept;
static _Atomic size_t kept_size;

static void lock_kept(void) {
    pthread_mutex_lock(&lock);
}

static void unlock_kept(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    (void)pthread_atfork(lock_kept, unlock_kept, unlock_kept);
}

static kept_block *unlink_kept(kept_block **link) {
    kept_block *block = *link;
    *link = block->next;
    kept_size -= block->size;
    return block;
}

/* The best fit that wastes at most a quarter. */
static unsigned char *reuse(size_t *size) {
    kept_block **best = NULL;
    lock_kept();
    for (kept_block **link = &kept; *link != NULL; link = &(*link)->next) {
        const size_t found = (*link)->size;
        if (found >= *size && found <= *size + *size / 4 && (!best || found < (*best)->size)) {
            best = link;
        }
        if (found == *size) {
            break;
        }
    }
    kept_block *block = best ? unlink_kept(best) : NULL;
    unlock_kept();
    if (block != NULL) {
        *size = block->size;
    }
    return (unsigned char *)block;
}

static unsigned char *map_huge_pages(size_t size) {
    unsigned char *wide = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (wide == MAP_FAILED) {
        return NULL;
    }
    const size_t lead = ferry_align_up(ferry_address_of(wide), HUGE_PAGE) - ferry_address_of(wide);
    if (lead != 0) {
        (void)munmap(wide, lead);
    }
    (void)munmap(wide + lead + size, HUGE_PAGE - lead);
    (void)madvise(wide + lead, size, MADV_HUGEPAGE);
    return wide + lead;
}

static header *allocate_mapped(size_t size, bool zeroed) {
    size_t mapped_size = ferry_align_up(size + MAPPED_HEADER_SIZE, HUGE_PAGE);
    unsigned char *start = zeroed ? NULL : reuse(&mapped_size);
    if (start == NULL) {
        start = map_huge_pages(mapped_size);
    }
    if (start == NULL) {
        return NULL;
    }
    header *head = (header *)(void *)(start + MAPPED_HEADER_SIZE) - 1;
    head->mapped_size = mapped_size;
    /* A zeroed block is mostly left untouched, and would only push useful ones out. */
    head->is_single_use = zeroed;
    return head;
}

static header *allocate_small(size_t size, bool zeroed) {
    header *head = zeroed ? calloc(1, sizeof *head + size) : malloc(sizeof *head + size);
    if (head != NULL) {
        head->mapped_size = 0;
    }
    return head;
}

static void *allocate(size_t size, bool zeroed) {
    header *head = NULL;
    if (size < SMALLEST_MAPPED) {
        head = allocate_small(size, zeroed);
    } else if (size < FERRY_ADDRESS_END) {
        head = allocate_mapped(size, zeroed);
    }
    if (head == NULL) {
        (void)ferry_out_of_memory(size);
        return NULL;
    }
    return head + 1;
}

void *ferry_allocate(size_t size) {
    return allocate(size, false);
}

void *ferry_allocate_zeroed(size_t size) {
    return allocate(size, true);
}

void ferry_release(void *block) {
    if (block == NULL) {
        return;
    }
    header *head = (header *)block - 1;
    if (head->mapped_size == 0) {
        free(head);
        return;
    }
    kept_block *start = (kept_block *)(void *)((unsigned char *)block - MAPPED_HEADER_SIZE);
    if (head->is_single_use) {
        (void)munmap(start, head->mapped_size);
        return;
    }
    lock_kept();
    *start = (kept_block){kept, head->mapped_size, 0};
    kept = start;
    kept_size += start->size;
    unlock_kept();
}

static void unmap_kept(kept_block **link) {
    kept_block *block = unlink_kept(link);
    (void)munmap(block, block->size);
}

bool ferry_memory_age(void) {
    if (kept_size == 0) {
        return false;
    }
    lock_kept();
    for (kept_block **link = &kept; *link != NULL;) {
        if (++(*link)->age > OLDEST_AGE) {
            unmap_kept(link);
        } else {
            link = &(*link)->next;
        }
    }
    unlock_kept();
    return kept_size != 0;
}

void ferry_memory_trim(size_t size) {
    lock_kept();
    while (kept_size > size) {
        unmap_kept(&kept);
    }
    unlock_kept();
}
