/* Rank 0 builds a table. Every rank gets it on its device, sums a share of the rows there, and
 * sends the sums back. */
#include "table.h"

#include <ferry/mpi.h>
#include <stdlib.h>

enum { ROWS = 10000, SHARE_TAG = 1 };

static void *allocate(int count, size_t size) {
    void *block = calloc((size_t)count, size);
    if (block == NULL) {
        abort();
    }
    return block;
}

/* Each row counts from 1 to its length. */
static Table *build_table(void) {
    Table *table = allocate(1, sizeof *table);
    *table = (Table){ROWS, allocate(ROWS, sizeof(int)), allocate(ROWS, sizeof(float *))};
    for (int i = 0; i < ROWS; i++) {
        table->lengths[i] = 1 + i % 100;
        table->rows[i] = allocate(table->lengths[i], sizeof(float));
        for (int k = 0; k < table->lengths[i]; k++) {
            table->rows[i][k] = (float)(k + 1);
        }
    }
    return table;
}

static Share compute_share(const Table *table_on_device, int rank, int ranks) {
    const int first = ROWS * rank / ranks;
    Share share = {first, ROWS * (rank + 1) / ranks - first, NULL};
    ferry_copy *copy;
    FERRY_MUST(FERRY_UPLOAD(&copy, Share, &share, 1, NULL));
    launch_sums(table_on_device, FERRY_DEVICE(copy, &share), share.count);
    FERRY_MUST(ferry_pull(copy, 0));
    ferry_free(copy);
    return share;
}

static int count_right(const Table *table, const Share *share) {
    int right = 0;
    for (int i = 0; i < share->count; i++) {
        const int length = table->lengths[share->first + i];
        right += 2 * share->sums[i] == (float)(length * (length + 1));
    }
    return right;
}

static int gather_and_count_right(const Table *table, const Share *own, int ranks) {
    int right = count_right(table, own);
    for (int i = 1; i < ranks; i++) {
        Share *share;
        size_t count;
        FERRY_MUST(
            FERRY_MPI_RECV(&share, &count, Share, MPI_ANY_SOURCE, SHARE_TAG, MPI_COMM_WORLD, NULL));
        right += count_right(table, share);
        FERRY_MUST(FERRY_DESTROY(Share, share, count, NULL));
    }
    return right;
}

int main(int argc, char **argv) {
    int threading;
    int rank;
    int ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    choose_device(rank);

    Table *table = rank == 0 ? build_table() : NULL;
    size_t count = 1;
    ferry_copy *copy;
    FERRY_MUST(FERRY_MPI_BCAST_UPLOAD(&copy, &table, &count, Table, 0, MPI_COMM_WORLD, NULL));
    const Share share = compute_share(FERRY_DEVICE(copy, table), rank, ranks);
    ferry_free(copy);

    int wrong = 0;
    if (rank == 0) {
        wrong = ROWS - gather_and_count_right(table, &share, ranks);
        printf("%d ranks summed %d rows: %d wrong\n", ranks, ROWS, wrong);
        FERRY_MUST(FERRY_DESTROY(Table, table, count, NULL));
    } else {
        FERRY_MUST(FERRY_MPI_SEND(Share, &share, 1, 0, SHARE_TAG, MPI_COMM_WORLD, NULL));
    }
    free(share.sums);
    MPI_Finalize();
    return wrong != 0;
}
