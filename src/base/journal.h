/* The steps of one transfer, for FERRY_LOG and for NVTX. */
#ifndef FERRY_BASE_JOURNAL_H
#define FERRY_BASE_JOURNAL_H

#include <ferry/status.h>
#include <stdbool.h>

enum { FERRY_MOST_STEPS = 16 };

typedef struct ferry_journal {
    bool is_printed;
    unsigned count;
    const char *names[FERRY_MOST_STEPS]; /* the first is the transfer's */
    uint64_t times[FERRY_MOST_STEPS];
} ferry_journal;

void ferry_journal_open(ferry_journal *journal, const char *name, bool is_printed);

/* Ends the step before. */
void ferry_journal_step(ferry_journal *journal, const char *name);

void ferry_journal_close(ferry_journal *journal, const char *type, uint64_t objects, uint64_t bytes,
                         ferry_status status);

#endif
