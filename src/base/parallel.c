/* Each seat starts on a range of its own, the same in every pass, and then helps the others. */
#include "base/crew.h"
#include "base/error.h"
#include "base/prefetch.h"

typedef struct range {
    _Alignas(FERRY_CACHE_LINE) _Atomic size_t next;
    size_t end;
} range;

typedef struct parallel_loop {
    range ranges[FERRY_MOST_THREADS];
    ferry_step *step;
    void *argument;
    unsigned threads;
    ferry_outcome outcome;
} parallel_loop;

static void run_steps(void *argument, unsigned seat) {
    parallel_loop *loop = argument;
    for (unsigned i = 0; i < loop->threads; i++) {
        range *share = &loop->ranges[(seat + i) % loop->threads];
        while (share->next < share->end && !ferry_outcome_failed(&loop->outcome)) {
            const size_t index = share->next++;
            if (index < share->end) {
                ferry_outcome_note(&loop->outcome, loop->step(loop->argument, seat, index));
            }
        }
    }
}

ferry_status ferry_parallel(unsigned threads, size_t count, ferry_step *step, void *argument) {
    parallel_loop loop;
    loop.step = step;
    loop.argument = argument;
    loop.threads = (unsigned)ferry_max(1, ferry_min(threads, count));
    for (unsigned i = 0; i < loop.threads; i++) {
        atomic_init(&loop.ranges[i].next, count * i / loop.threads);
        loop.ranges[i].end = count * (i + 1) / loop.threads;
    }
    ferry_outcome_init(&loop.outcome);
    const bool is_helped = ferry_crew_recruit(loop.threads, run_steps, &loop);
    run_steps(&loop, 0);
    if (is_helped) {
        ferry_crew_dismiss();
    }
    return ferry_outcome_raise(&loop.outcome);
}
