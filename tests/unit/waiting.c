/* Descriptions that must wait for the kernels' heap, and so run several times. */
#include "fixtures.h"

#include <ferry/heap.h>

enum { MANY = 2000 };

typedef struct Shelf {
    int64_t count;
    int *items[];
} Shelf;

FERRY_DESCRIBE(Shelf, self) {
    FERRY_TAIL(self->items, self->count);
    FERRY_FOR (i, self->count) {
        FERRY_ARRAY(self->items[i], 1);
    }
}

typedef struct Shelves {
    Shelf *first;
    Shelf *second;
} Shelves;

FERRY_DESCRIBE(Shelves, self) {
    FERRY_OBJECT(Shelf, self->first);
    FERRY_OBJECT(Shelf, self->second);
}

typedef struct stock {
    int *pool;
    int **items;
    int64_t count;
} stock;

static void put_in_stock(void *argument) {
    const stock *job = argument;
    for (int i = 0; i < job->count; i++) {
        job->pool[i] = i;
        job->items[i] = &job->pool[i];
    }
}

/* Aims a shelf on the device at new numbers from 0 on, and gives the memory of those. */
static int *fill_shelf(Shelf *device, int64_t count) {
    stock job = {ferry_sim_malloc((size_t)count * sizeof(int)), device->items, count};
    CHECK_OK(ferry_sim_launch(put_in_stock, &job));
    POKE(device->count, count);
    return job.pool;
}

static void check_and_empty_shelf(const Shelf *shelf, int64_t count) {
    CHECK(shelf->count == count);
    for (int i = 0; i < count; i++) {
        CHECK(*shelf->items[i] == i);
        free(shelf->items[i]);
    }
}

static void tails_on_both_sides_lead_into_the_heap(void) {
    const size_t size = sizeof(Shelf) + MANY * sizeof(int *);
    Shelves shelves = {zeroed_or_abort(1, size), NULL};
    shelves.first->count = MANY;
    ferry_copy *copy = UPLOADED(Shelves, &shelves);
    Shelf *born = ferry_sim_malloc(size);
    int *first_pool = fill_shelf(FERRY_DEVICE(copy, shelves.first), MANY);
    int *second_pool = fill_shelf(born, MANY - 1);
    SET(copy, shelves.second, born);
    CHECK_OK(ferry_pull(copy, 0));
    ferry_free(copy);
    check_and_empty_shelf(shelves.first, MANY);
    check_and_empty_shelf(shelves.second, MANY - 1);
    free(shelves.first);
    free(shelves.second);
    ferry_sim_free(first_pool);
    ferry_sim_free(second_pool);
    ferry_sim_free(born);
}

typedef struct Grid {
    int *cells[MANY];
} Grid;

static size_t grid_rows_begun;

FERRY_DESCRIBE(Grid, self) {
    for (size_t row = 0; row < MANY / 2; row++) {
        grid_rows_begun++;
        FERRY_FOR (column, 2) {
            FERRY_ARRAY(self->cells[2 * row + column], 1);
        }
    }
}

static void a_plain_loop_around_ferry_for_is_not_repeated_for_every_round(void) {
    Grid *host = NULL;
    Grid *device = ferry_sim_malloc(sizeof(Grid));
    stock job = {ferry_sim_malloc(MANY * sizeof(int)), device->cells, MANY};
    CHECK_OK(ferry_sim_launch(put_in_stock, &job));
    CHECK_OK(FERRY_DOWNLOAD(&host, Grid, device, 1, NULL));
    CHECK(*host->cells[MANY - 1] == MANY - 1 && grid_rows_begun < (size_t)MANY * MANY / 20);
    CHECK_OK(FERRY_DESTROY(Grid, host, 1, NULL));
    ferry_sim_free(job.pool);
    ferry_sim_free(device);
}

typedef struct Quartet {
    Span *spans[4];
} Quartet;

FERRY_DESCRIBE(Quartet, self) {
    FERRY_FOR (i, 4) {
        FERRY_ARRAY(self->spans[i], 1);
    }
    for (size_t i = 0; i < 4; i++) {
        FERRY_ARRAY(self->spans[i], 1);
    }
    FERRY_MEMBER(Span, *self->spans[1]);
}

static void arrays_that_are_fetched_together_stay_apart(void) {
    Quartet born;
    Quartet *host = NULL;
    for (int i = 0; i < 4; i++) {
        born.spans[i] = born_on_device(&(Span){i, NULL}, sizeof(Span));
    }
    Quartet *device = born_on_device(&born, sizeof born);
    CHECK_OK(FERRY_DOWNLOAD(&host, Quartet, device, 1, NULL));
    for (int i = 0; i < 4; i++) {
        CHECK(host->spans[i]->count == i);
        ferry_sim_free(born.spans[i]);
    }
    CHECK_OK(FERRY_DESTROY(Quartet, host, 1, NULL));
    ferry_sim_free(device);
}

/* Two arrays that touch on the device. */
typedef struct Twins {
    Span *left;
    Span *right;
    int *late;
} Twins;

FERRY_DESCRIBE(Twins, self) {
    FERRY_ARRAY(self->left, 1);
    FERRY_ARRAY(self->right, 1);
    FERRY_ARRAY(self->late, 1);
    FERRY_MEMBER(Span, *self->right);
}

typedef struct Crowd {
    Twins *twins;
} Crowd;

enum { CROWD = 10 * MANY };

FERRY_DESCRIBE(Crowd, self) {
    FERRY_OBJECTS(Twins, self->twins, CROWD);
}

typedef struct nursery {
    Crowd crowd;
    Twins twins[CROWD];
    Span spans[2 * CROWD];
} nursery;

typedef struct birth {
    ferry_heap heap;
    nursery *room;
    int *late;
} birth;

static void bear_twins(void *argument) {
    birth *job = argument;
    nursery *room = ferry_heap_alloc(job->heap, sizeof *room);
    CHECK(room != NULL);
    job->room = room;
    *job->late = 0;
    memset(room, 0, sizeof *room);
    room->crowd.twins = room->twins;
    for (size_t i = 0; i < CROWD; i++) {
        room->twins[i] = (Twins){&room->spans[2 * i], &room->spans[2 * i + 1], job->late};
    }
}

static void a_member_that_another_thread_resumes_joins_no_neighbour(void) {
    const ferry_options options = on_new_context((ferry_context_options){.threads = 4});
    Crowd *host = NULL;
    birth job = {.late = ferry_sim_malloc(sizeof(int))};
    CHECK_OK(ferry_heap_create(&job.heap, sizeof(nursery), &options));
    CHECK_OK(ferry_sim_launch(bear_twins, &job));
    CHECK_OK(FERRY_DOWNLOAD(&host, Crowd, &job.room->crowd, 1, &options));
    for (size_t i = 0; i < CROWD; i++) {
        free(host->twins[i].left);
        free(host->twins[i].right);
    }
    free(host->twins[0].late);
    free(host->twins);
    free(host);
    ferry_sim_free(job.late);
    ferry_heap_destroy(job.heap);
    ferry_context_destroy(options.context);
}

TEST_MAIN(TEST_CASE(tails_on_both_sides_lead_into_the_heap),
          TEST_CASE(a_plain_loop_around_ferry_for_is_not_repeated_for_every_round),
          TEST_CASE(arrays_that_are_fetched_together_stay_apart),
          TEST_CASE(a_member_that_another_thread_resumes_joins_no_neighbour))
