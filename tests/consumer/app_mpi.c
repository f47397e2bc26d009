/* Rank 0 broadcasts a list, and rank 1 prints it. */
#include "list.h"

#include <ferry/mpi.h>

int main(int argc, char **argv) {
    int head_values[] = {2, 4};
    int tail_values[] = {6};
    Item tail = {NULL, 1, tail_values};
    Item head = {&tail, 2, head_values};

    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Item *list = rank == 0 ? &head : NULL;
    size_t count = 1;
    FERRY_MUST(FERRY_MPI_BCAST(&list, &count, Item, 0, MPI_COMM_WORLD, NULL));
    if (rank == 1) {
        printf("%d %d %d\n", list->values[0], list->values[1], list->next->values[0]);
        FERRY_MUST(FERRY_DESTROY(Item, list, count, NULL));
    }
    MPI_Finalize();
    return 0;
}
