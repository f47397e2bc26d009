#include "base/journal.h"

#include "base/clock.h"

#include <inttypes.h>
#include <string.h>

#ifdef FERRY_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

static pthread_once_t nvtx_started = PTHREAD_ONCE_INIT;

/* NVTX would start by itself, but fills in its function table while other threads read it. */
static void start_nvtx(void) {
    nvtxInitialize(NULL);
}

#define OPEN_RANGE(name) ((void)pthread_once(&nvtx_started, start_nvtx), (void)nvtxRangePushA(name))
#define CLOSE_RANGE() (void)nvtxRangePop()
#else
#define OPEN_RANGE(name) (void)(name)
#define CLOSE_RANGE() (void)0
#endif

void ferry_journal_open(ferry_journal *journal, const char *name, bool is_printed) {
    journal->is_printed = is_printed;
    journal->count = 0;
    ferry_journal_step(journal, name);
}

static void close_step(const ferry_journal *journal) {
    if (journal->count > 1) {
        CLOSE_RANGE();
    }
}

void ferry_journal_step(ferry_journal *journal, const char *name) {
    if (journal->count == FERRY_MOST_STEPS) {
        return;
    }
    close_step(journal);
    OPEN_RANGE(name);
    journal->names[journal->count] = name;
    journal->times[journal->count++] = journal->is_printed ? ferry_nanoseconds() : 0;
}

static double milliseconds(uint64_t from, uint64_t to) {
    return (double)(to - from) / 1e6;
}

void ferry_journal_close(ferry_journal *journal, const char *type, uint64_t objects, uint64_t bytes,
                         ferry_status status) {
    close_step(journal);
    CLOSE_RANGE();
    if (!journal->is_printed) {
        return;
    }
    const uint64_t now = ferry_nanoseconds();
    char steps[512] = "";
    for (unsigned i = 1; i < journal->count; i++) {
        const uint64_t end = i + 1 == journal->count ? now : journal->times[i + 1];
        const size_t length = strlen(steps);
        (void)snprintf(steps + length, sizeof steps - length, "%s %s %.3f", i == 1 ? ";" : ",",
                       journal->names[i], milliseconds(journal->times[i], end));
    }
    (void)fprintf(stderr, "%s %s: %s, %" PRIu64 " objects, %" PRIu64 " bytes, %.3f ms%s\n",
                  journal->names[0], type, ferry_status_name(status), objects, bytes,
                  milliseconds(journal->times[0], now), steps);
}
