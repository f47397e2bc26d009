/* Internal: one thread's part in a pass of the marking kernel. */
#ifndef FERRY_DETAIL_ANYWHERE_PASS_H
#define FERRY_DETAIL_ANYWHERE_PASS_H

#include <ferry/detail/anywhere/declare.h>

/* The host has seen to it that a good root can be read. */
FERRY_EVERYWHERE_ void ferry_declare_root_(const ferry_marking_ *marking,
                                           ferry_described_type_ type) {
    const uint64_t size = marking->root_count * type.size;
    const unsigned tag = ferry_tag_for_(marking->root_is_input != 0, type.alignment) |
                         (marking->root_count > 1 ? (unsigned)FERRY_TAG_OWNS_END_ : 0U);
    const ferry_bytes_ root = {ferry_reach_(marking, marking->root, size), marking->root, size,
                               size, tag};
    if (root.tract == NULL) {
        ferry_refuse_(marking, FERRY_REFUSE_FAULT_);
    } else if (!ferry_is_aligned_(root.start, type.alignment)) {
        ferry_refuse_(marking, FERRY_REFUSE_ALIGNMENT_);
    } else {
        if (marking->root_count > 1) {
            ferry_log_(marking, root.start, tag, size);
        }
        ferry_enter_objects_(marking, &root, ferry_number_type_(marking, type.runner), type.size,
                             NULL);
    }
}

/* This thread's cache may lack a type that has just been numbered. If this were inlined, nvcc would
 * go past the cache every time. */
FERRY_APART_ uint64_t ferry_reload_(const volatile uint64_t *word) {
    return *word;
}

FERRY_APART_ void ferry_run_queue_(const ferry_marking_ *marking, uint32_t thread,
                                   uint32_t threads) {
    ferry_progress_ *progress = marking->progress;
    const uint32_t count = progress->refusal != 0 ? 0 : progress->queued[marking->pass % 3][0];
    if (thread == 0) {
        progress->queued[(marking->pass + 2) % 3][0] = 0;
    }
    for (uint32_t i = thread; i < count; i += threads) {
        ferry_task_ task = marking->queues[marking->pass % 2][i];
        const bool waits = (task.flags & FERRY_TASK_WAITING_) != 0 && marking->wakes == 0;
        for (uint32_t links = 0; !waits && task.count != 0 && links <= marking->chain; links++) {
            const uint64_t *known = &progress->types[task.type];
            const uint64_t runner = *known != 0 ? *known : ferry_reload_(known);
            ((ferry_runner_ *)(uintptr_t)runner)(marking, &task);
        }
        if (task.count != 0) {
            ferry_queue_(marking, task);
        }
    }
}

FERRY_EVERYWHERE_ void ferry_run_pass_(const ferry_marking_ *marking,
                                       const ferry_described_type_ *root, uint32_t thread,
                                       uint32_t threads) {
    if (marking->pass != 0) {
        ferry_run_queue_(marking, thread, threads);
    } else if (thread == 0) {
        ferry_declare_root_(marking, *root);
    }
}

/* A runner follows so many links of its own type by itself, which saves a sixth of their time. */
enum { FERRY_LINKS_IN_A_CALL_ = 16 };

/* The body of a type's runner. `to_walk` turns the run into what its description takes. */
#define FERRY_RUN_TASK_(Type, described, describe, to_walk)                                        \
    do {                                                                                           \
        __attribute__((                                                                            \
            aligned(16))) unsigned char ferry_image_[FERRY_IMAGE_STORAGE_(sizeof(Type))];          \
        ferry_task_ ferry_link_ = *ferry_work_;                                                    \
        ferry_run_ ferry_state_;                                                                   \
        int ferry_left_ = FERRY_LINKS_IN_A_CALL_;                                                  \
        while (                                                                                    \
            ferry_begin_run_(&ferry_state_, ferry_pass_, &ferry_link_, described, ferry_image_)) { \
            describe(to_walk(&ferry_state_), (const Type *)(uintptr_t)ferry_state_.seen);          \
            ferry_end_run_(&ferry_state_);                                                         \
            if (ferry_link_.count == 0 || ferry_link_.type != ferry_state_.task.type ||            \
                --ferry_left_ == 0) {                                                              \
                break;                                                                             \
            }                                                                                      \
        }                                                                                          \
        *ferry_work_ = ferry_link_;                                                                \
    } while (0)

#endif
