/* Internal: what the library shares with the marking kernel, which is compiled into the user's
 * program. After any change to this folder that the library could notice, raise the version:
 * programs with another one take the host walk. */
#ifndef FERRY_DETAIL_ANYWHERE_MARKING_H
#define FERRY_DETAIL_ANYWHERE_MARKING_H

#include <ferry/walk.h>
#include <stdbool.h>
#include <string.h>

#define FERRY_MARKING_VERSION_ 1U

#if defined(__NVCC__) && defined(__CUDACC__)
#define FERRY_EVERYWHERE_ static __host__ __device__ __forceinline__ FERRY_UNUSED_
#elif defined(__CUDA__)
#define FERRY_EVERYWHERE_ static inline __attribute__((host, device))
#else
#define FERRY_EVERYWHERE_ static inline FERRY_UNUSED_
#endif

#define FERRY_ADDRESS_MASK_ (((uint64_t)1 << 48) - 1)

enum {
    FERRY_ZONE_BITS_ = 18,
    FERRY_ZONE_SIZE_ = 1 << FERRY_ZONE_BITS_,
    FERRY_ZONE_WORDS_ = FERRY_ZONE_SIZE_ / 8,
    FERRY_PAGE_SIZE_ = FERRY_ZONE_SIZE_ / 64,
    FERRY_MOST_TYPES_ = 255,
    FERRY_MOST_MISSES_ = 1024,
    FERRY_COUNTERS_ = 1024 /* so many that threads seldom queue for one */
};

/* Why kernels leave a structure to the host. */
typedef enum ferry_refusal_ {
    FERRY_NO_REFUSAL_,
    FERRY_REFUSE_STATEMENT_,
    FERRY_REFUSE_PLAIN_TYPE_,
    FERRY_REFUSE_FAULT_,
    FERRY_REFUSE_ALIGNMENT_,
    FERRY_REFUSE_REPEAT_,
    FERRY_REFUSE_LONG_RUN_,
    FERRY_REFUSE_ARITHMETIC_,
    FERRY_REFUSE_OVERLAPS_,
    FERRY_REFUSE_FULL_
} ferry_refusal_;

/* What is walked. */
typedef enum ferry_side_ {
    FERRY_SIDE_HOST_, /* replicas of the host's pages */
    FERRY_SIDE_COPY_, /* a copy, in place */
    FERRY_SIDE_HEAP_  /* any device memory, in place, and only to learn which bytes are declared */
} ferry_side_;

/* A mark has the number of the object's type in its low byte. The flags for an input are twice
 * those for other objects. */
enum { FERRY_MARK_DESCRIBED_ = 1 << 8, FERRY_MARK_ELEMENT_ = 1 << 10 };

/* The start of a zone's tables. Each of these has a mark or a bit for every word. */
typedef struct ferry_zone_marks_ {
    uint32_t marks[FERRY_ZONE_WORDS_ / 2];
    uint32_t places[FERRY_ZONE_WORDS_ / 32];
    uint32_t non_null[FERRY_ZONE_WORDS_ / 32];
} ferry_zone_marks_;

/* Addresses of the side that is walked, for which kernels have tables. */
typedef struct ferry_tract_ {
    uint64_t start;
    uint64_t end;
    uint64_t shift;  /* added to an address, gives where kernels read it */
    uint64_t pages;  /* a word for each zone, with a bit for each page that may be read */
    uint64_t tables; /* valid for the zones that have such a page */
} ferry_tract_;

/* An entry of the log. The head is an address, and above it a kind with these tags. */
typedef struct ferry_entry_ {
    uint64_t head;
    uint64_t value;
} ferry_entry_;

enum {
    FERRY_TAG_ALIGNMENT_ = 31,
    FERRY_TAG_UP_ = 1 << 5,
    FERRY_TAG_DOWN_ = 1 << 6,
    FERRY_TAG_MAY_UP_ = 1 << 7,
    FERRY_TAG_MAY_DOWN_ = 1 << 8,
    FERRY_TAG_OWNS_END_ = 1 << 9,
    FERRY_TAG_JOINED_ = 1 << 13,
    FERRY_TAG_SINGLE_ = 1 << 14, /* just one marked object, which an array may turn out to hold */

    FERRY_ENTRY_EXTENT_ = 0,       /* the value is its size */
    FERRY_ENTRY_SLOT_ = 1 << 10,   /* a slot's kind as its tag; the pointer's bits, or a width */
    FERRY_ENTRY_BUFFER_ = 2 << 10, /* at its pointer's place; its size */
    FERRY_ENTRY_ROOM_ = 3 << 10,   /* at its vector; the capacity in bytes; two more follow: */
    FERRY_ENTRY_HOLDER_ = 4 << 10, /* at the declaring object; the bytes in use */
    FERRY_ENTRY_TYPE_ = 5 << 10, /* the size of an element as its address; the holder's identity */
    FERRY_ENTRY_KIND_ = 7 << 10
};

enum {
    FERRY_SLOT_OUTPUT_ = 2,
    FERRY_SLOT_REFERENCE_ = 4,
    FERRY_SLOT_OPTIONAL_ = 5,
    FERRY_SLOT_EMPTY_ = 6,
    FERRY_SLOT_SCRATCH_ = 8,
    FERRY_SLOT_HOST_ONLY_ = 9
};

enum {
    FERRY_TASK_INPUT_ = 1,
    FERRY_TASK_ELEMENTS_ = 2, /* `count` objects of an array */
    FERRY_TASK_SHARE_ = 4,    /* `count` rounds of a loop */
    FERRY_TASK_MARKED_ = 8,
    FERRY_TASK_IN_PLACE_ = 16, /* the description must not run on an image */
    FERRY_TASK_WAITING_ = 32
};

/* Statements and loops are numbered from 1 in the order in which one run meets them. */
typedef struct ferry_task_ {
    uint64_t address;
    uint32_t first; /* round */
    uint32_t count;
    uint16_t reported; /* earlier runs have done the statements up to this one */
    uint16_t checksum; /* of their counts */
    uint16_t loop;     /* of a share */
    uint8_t type;
    uint8_t flags;
} ferry_task_;

enum { FERRY_MET_OUTPUT_BELOW_INPUT_ = 1, FERRY_MET_JOINED_ = 2 };

/* Each counter has a cache line to itself. */
typedef struct ferry_progress_ {
    uint32_t queued[3][32]; /* a pass reads one, fills the next, and clears the third */
    uint32_t logged[32];
    uint64_t counted[FERRY_COUNTERS_]; /* pointers, extents and rounds; to be added up */
    uint32_t refusal;
    uint32_t met;
    uint32_t unused[30];
    /* 0, or an address that could not be read, and above it how many more zones are needed. */
    uint64_t misses[FERRY_MOST_MISSES_];
    uint64_t types[FERRY_MOST_TYPES_ + 1];
} ferry_progress_;

/* The parameter of one pass, which runs the tasks that the pass before has queued. */
typedef struct ferry_marking_ {
    const ferry_tract_ *tracts; /* in order */
    ferry_progress_ *progress;
    ferry_task_ *queues[2];
    ferry_entry_ *log;
    uint64_t table_size;
    uint64_t root;
    uint64_t root_count;
    uint32_t root_is_input;
    uint32_t tract_count;
    uint32_t capacity; /* of each queue, and of the log */
    uint32_t side;
    uint32_t pass;
    uint32_t wakes; /* not 0: tasks that wait are to try again */
    uint32_t chain; /* how many more runners a thread calls to follow a chain */
} ferry_marking_;

/* Runs a task. Afterwards the task is the next link of a chain, or has a count of 0. */
typedef void ferry_runner_(const ferry_marking_ *marking, ferry_task_ *task);

typedef struct ferry_described_type_ {
    ferry_runner_ *runner;
    const char *name;
    uint64_t size;
    uint64_t alignment;
} ferry_described_type_;

/* Queues a pass on the stream, and gives the runtime's error. */
typedef unsigned ferry_launcher_(const void *marking, unsigned threads, void *stream);

/* A ferry_type cannot grow, so that of FERRY_DESCRIBE_ANYWHERE starts this. Its two names follow at
 * once, which tells it from any other without a read past its end. All versions agree on that much.
 */
typedef struct ferry_anywhere_ {
    ferry_type type;
    const void *self;
    size_t version;
    ferry_launcher_ *launch;
    ferry_runner_ *simulated; /* NULL under nvcc */
} ferry_anywhere_;

static inline FERRY_UNUSED_ const ferry_anywhere_ *ferry_anywhere_of_(const ferry_type *type) {
    const ferry_anywhere_ *anywhere = (const ferry_anywhere_ *)(const void *)type;
    const bool has_names = (uintptr_t)type->self_name == (uintptr_t)type + sizeof *anywhere &&
                           type->name == type->self_name + strlen(type->self_name) + 1;
    return has_names && anywhere->self == type ? anywhere : NULL;
}

/* Kernels cannot name a ferry_type, so they give this. */
FERRY_EVERYWHERE_ uint64_t ferry_identity_(const char *name, uint64_t size) {
    uint64_t identity = size;
    for (; *name != '\0'; name++) {
        identity = (identity ^ (unsigned char)*name) * 0x100000001b3U;
    }
    return identity;
}

FERRY_EVERYWHERE_ const ferry_tract_ *ferry_find_tract_(const ferry_marking_ *marking,
                                                        uint64_t address) {
    const ferry_tract_ *tract = marking->tracts;
    for (uint32_t left = marking->tract_count; left > 1; left -= left / 2) {
        tract += tract[left / 2].start <= address ? left / 2 : 0;
    }
    return address >= tract->start && address < tract->end ? tract : NULL;
}

/* The tract that kernels read at this address. */
FERRY_EVERYWHERE_ const ferry_tract_ *ferry_tract_seen_at_(const ferry_marking_ *marking,
                                                           uint64_t seen) {
    for (uint32_t i = 0; i < marking->tract_count; i++) {
        const ferry_tract_ *tract = &marking->tracts[i];
        if (seen - tract->shift - tract->start < tract->end - tract->start) {
            return tract;
        }
    }
    return NULL;
}

FERRY_EVERYWHERE_ uint64_t ferry_zone_in_(const ferry_tract_ *tract, uint64_t address) {
    return (address >> FERRY_ZONE_BITS_) - (tract->start >> FERRY_ZONE_BITS_);
}

FERRY_EVERYWHERE_ uint64_t ferry_pages_at_(const ferry_tract_ *tract, uint64_t address) {
    return ((const uint64_t *)(uintptr_t)tract->pages)[ferry_zone_in_(tract, address)];
}

FERRY_EVERYWHERE_ ferry_zone_marks_ *ferry_marks_at_(const ferry_marking_ *marking,
                                                     const ferry_tract_ *tract, uint64_t address) {
    const uint64_t offset = ferry_zone_in_(tract, address) * marking->table_size;
    return (ferry_zone_marks_ *)(uintptr_t)(tract->tables + offset);
}

FERRY_EVERYWHERE_ uint32_t ferry_word_in_zone_(uint64_t address) {
    return (uint32_t)address % FERRY_ZONE_SIZE_ / 8;
}

#endif
