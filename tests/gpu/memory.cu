/* Each kind of memory: page-locked, symbols, cudaMalloc, the kernels' heap and ferry_heap. */
#include "round_trip.cuh"
#include "support/mappings.h"

#include <ferry/cuda.h>
#include <ferry/heap.h>

static void round_trips(void) {
    round_trip(FEW_ROWS);
    round_trip(MANY_ROWS, new_stream(), ferry_free_async);
}

/* The rows are wholly locked, locked at an odd address, locked in part, small, and not locked. */
static void page_locked_rows(void) {
    enum { ROWS = 5, LONG_ROW = 3 << 20, PAGE = 4096 };
    const size_t bytes = LONG_ROW * sizeof(int);
    int lengths[ROWS] = {LONG_ROW, LONG_ROW - 3, LONG_ROW, 100, LONG_ROW};
    int *rows[ROWS];
    RowTable table = {ROWS, lengths, rows};
    CHECK_CUDA(cudaMallocHost(&rows[0], bytes));
    CHECK_CUDA(cudaMallocHost(&rows[1], bytes));
    rows[1] += 3;
    rows[2] = (int *)aligned_alloc(PAGE, bytes);
    CHECK_CUDA(cudaHostRegister(rows[2], bytes / 2 + PAGE, cudaHostRegisterDefault));
    CHECK_CUDA(cudaMallocHost(&rows[3], PAGE));
    rows[4] = NEW(int, LONG_ROW);
    for (int i = 0; i < ROWS; i++) {
        int *values = row_create(i, lengths[i]);
        memcpy(rows[i], values, lengths[i] * sizeof(int));
        free(values);
    }
    ferry_copy *copy = upload_on(NULL, &table);
    row_table_add(&table, 5); /* the upload has read everything by now */
    launch_add_one(copy, &table, NULL);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(row_table_holds(&table, 1));
    row_table_add(&table, 10);
    CHECK_OK(ferry_push(copy, FERRY_SAME_SHAPE));
    row_table_add(&table, 5);
    launch_add_one(copy, &table, NULL);
    CHECK_OK(ferry_pull(copy, FERRY_SAME_SHAPE));
    CHECK(row_table_holds(&table, 12));
    ferry_free(copy);
}

static __constant__ RowTable constant_table;
static __constant__ int constant_lengths[FEW_ROWS];
static __device__ RowTable device_table;
static __device__ int device_row[ROW_LENGTH];
static __device__ int **device_rows;

static __global__ void work_through_symbols(void) {
    for (int i = 1; i < constant_table.count; i++) {
        for (int k = 0; k < constant_lengths[i]; k++) {
            constant_table.rows[i][k] += 1;
            device_rows[i][k] += 2;
        }
    }
    for (int &value : device_row) {
        value += 3;
    }
    device_table.count--;
}

static void symbols_in_both_directions(void) {
    RowTable table = row_table_create(FEW_ROWS, ROW_LENGTH);
    int **const rows = table.rows;
    ferry_copy *copy = upload_on(NULL, &table);
    CHECK_OK(FERRY_TO_SYMBOL(constant_table, copy, &table));
    CHECK_OK(FERRY_TO_SYMBOL(constant_lengths, copy, table.lengths));
    CHECK_OK(FERRY_TO_SYMBOL(device_table, copy, &table));
    CHECK_OK(FERRY_TO_SYMBOL(device_row, copy, table.rows[0]));
    CHECK_OK(FERRY_TO_SYMBOL(device_rows, copy, table.rows));
    work_through_symbols<<<1, 1>>>();
    CHECK_OK(FERRY_FROM_SYMBOL(device_row, copy, table.rows[0]));
    CHECK_OK(FERRY_FROM_SYMBOL(device_table, copy, &table));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(table.count == FEW_ROWS - 1 && table.rows == rows && row_table_holds(&table, 3));

    const RowTable outsider = table;
    CHECK(FERRY_TO_SYMBOL(constant_table, copy, &outsider) == FERRY_E_ARGUMENT);
    ferry_free(copy);
    table.count = FEW_ROWS;
    row_table_destroy(&table);
}

struct Record {
    int id;
    char *name;
    int *marks; /* ends with -1 */
    int count;
    short *values;
    Record *next;
};

FERRY_DESCRIBE(Record, self) {
    FERRY_STRING(self->name);
    FERRY_ARRAY_UNTIL(self->marks, i, self->marks[i] < 0);
    FERRY_ARRAY(self->values, self->count);
    FERRY_OBJECT(Record, self->next);
}

struct Shelf {
    int count;
    Record **chains;
};

FERRY_DESCRIBE(Shelf, self) {
    FERRY_ARRAY(self->chains, self->count);
    FERRY_FOR (i, self->count) {
        FERRY_OBJECT(Record, self->chains[i]);
    }
}

enum { CHAINS = 300, CHAIN_LENGTH = 4, ARENA_SIZE = 8 << 20, KERNEL_HEAP_SIZE = 128 << 20 };

/* Where kernels allocate. The arena is one block from cudaMalloc. */
struct Sources {
    ferry_heap heap;
    char *arena;
    unsigned long long *arena_used;
};

static __host__ __device__ int name_length(int id) {
    return id % 100 == 0 ? 5000 + id : id % 37;
}

static __host__ __device__ int mark_count(int id) {
    return id % 100 == 1 ? 300 : id % 9;
}

static __host__ __device__ int value_count(int id) {
    return id == 3 ? 200001 : 1 + id % 50;
}

template <class T> static __device__ T *allocate(const Sources &from, int choice, int count) {
    const size_t size = count * sizeof(T);
    switch (choice % 4) {
    case 0:
        return (T *)malloc(size);
    case 1:
        return new T[count];
    case 2:
        return (T *)ferry_heap_alloc(from.heap, size);
    default:
        return (T *)(from.arena + atomicAdd(from.arena_used, (size + 7) / 8 * 8));
    }
}

static __device__ Record *build_record(const Sources &from, int id, Record *next) {
    Record *record = allocate<Record>(from, id, 1);
    *record = {id,
               allocate<char>(from, id / 4, name_length(id) + 1),
               allocate<int>(from, id / 16, mark_count(id) + 1),
               value_count(id),
               allocate<short>(from, id / 64, value_count(id)),
               next};
    for (int k = 0; k <= name_length(id); k++) {
        record->name[k] = k < name_length(id) ? 'a' + (id + k) % 26 : 0;
    }
    for (int k = 0; k <= mark_count(id); k++) {
        record->marks[k] = k < mark_count(id) ? id + k : -1;
    }
    for (int k = 0; k < record->count; k++) {
        record->values[k] = (short)(id ^ k);
    }
    return record;
}

static __global__ void build_chains(Shelf *shelf, Sources from) {
    Record *head = NULL;
    for (int k = CHAIN_LENGTH - 1; k >= 0; k--) {
        head = build_record(from, blockIdx.x * CHAIN_LENGTH + k, head);
    }
    shelf->chains[blockIdx.x] = head;
}

static __global__ void add_to_values(Shelf *shelf) {
    for (Record *record = shelf->chains[blockIdx.x]; record != NULL; record = record->next) {
        for (int k = threadIdx.x; k < record->count; k += blockDim.x) {
            record->values[k]++;
        }
    }
}

static void check_record(const Record *record, int id, int added) {
    CHECK(record != NULL && record->id == id && record->count == value_count(id));
    for (int k = 0; k <= name_length(id); k++) {
        CHECK(record->name[k] == (k < name_length(id) ? 'a' + (id + k) % 26 : 0));
    }
    for (int k = 0; k <= mark_count(id); k++) {
        CHECK(record->marks[k] == (k < mark_count(id) ? id + k : -1));
    }
    for (int k = 0; k < record->count; k++) {
        CHECK(record->values[k] == (short)((id ^ k) + added));
    }
}

static void check_shelf(const Shelf *shelf, int added) {
    CHECK(shelf->count == CHAINS);
    for (int i = 0; i < CHAINS; i++) {
        const Record *record = shelf->chains[i];
        for (int k = 0; k < CHAIN_LENGTH; k++) {
            check_record(record, i * CHAIN_LENGTH + k, added);
            record = record->next;
        }
        CHECK(record == NULL);
    }
}

static Sources fill_shelf(Shelf *device_shelf) {
    Sources from;
    CHECK_OK(ferry_heap_create(&from.heap, ARENA_SIZE, NULL));
    CHECK_CUDA(cudaMalloc(&from.arena, ARENA_SIZE));
    CHECK_CUDA(cudaMalloc(&from.arena_used, sizeof *from.arena_used));
    CHECK_CUDA(cudaMemset(from.arena_used, 0, sizeof *from.arena_used));
    /* In the default heap, a large malloc can fail while many small ones run beside it. */
    CHECK_CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, KERNEL_HEAP_SIZE));
    build_chains<<<CHAINS, 1>>>(device_shelf, from);
    CHECK_CUDA(cudaDeviceSynchronize());
    return from;
}

static void release_sources(const Sources &from) {
    ferry_heap_destroy(from.heap);
    CHECK_CUDA(cudaFree(from.arena));
    CHECK_CUDA(cudaFree(from.arena_used));
}

static void download_from_mixed_memory(void) {
    Shelf shelf = {CHAINS, NULL};
    Shelf *device_shelf = NULL;
    Shelf *built = NULL;
    CHECK_CUDA(cudaMalloc(&shelf.chains, CHAINS * sizeof *shelf.chains));
    CHECK_CUDA(cudaMalloc(&device_shelf, sizeof shelf));
    CHECK_CUDA(cudaMemcpy(device_shelf, &shelf, sizeof shelf, cudaMemcpyHostToDevice));
    const Sources from = fill_shelf(device_shelf);
    CHECK_OK(FERRY_DOWNLOAD(&built, Shelf, device_shelf, 1, NULL));
    check_shelf(built, 0);
    CHECK_OK(FERRY_DESTROY(Shelf, built, 1, NULL));
    release_sources(from);
}

static void pull_adopts_mixed_memory(void) {
    Shelf shelf = {CHAINS, NEW(Record *, CHAINS)};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Shelf, &shelf, 1, NULL));
    const Sources from = fill_shelf(FERRY_DEVICE(copy, &shelf));
    CHECK_OK(ferry_pull(copy, 0));
    check_shelf(&shelf, 0);

    const Record *adopted = shelf.chains[0];
    add_to_values<<<CHAINS, 64>>>(FERRY_DEVICE(copy, &shelf));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(shelf.chains[0] == adopted);
    check_shelf(&shelf, 1);

    release_sources(from);
    CHECK_OK(ferry_push(copy, 0));
    add_to_values<<<CHAINS, 64>>>(FERRY_DEVICE(copy, &shelf));
    CHECK_OK(ferry_pull(copy, 0));
    check_shelf(&shelf, 2);
    ferry_free(copy);
}

static __global__ void allocate_in_kernel(void **block) {
    *block = malloc(100);
}

/* ferry takes an address that is unmapped, or that the host can read, for no device memory. */
static void device_addresses_are_reserved_on_the_host(void) {
    void **plain = NULL;
    void *in_heap = NULL;
    CHECK_CUDA(cudaMalloc(&plain, sizeof *plain));
    allocate_in_kernel<<<1, 1>>>(plain);
    CHECK_CUDA(cudaMemcpy(&in_heap, plain, sizeof in_heap, cudaMemcpyDeviceToHost));
    CHECK(is_mapped_unreadable((uintptr_t)plain));
    CHECK(is_mapped_unreadable((uintptr_t)in_heap));
}

static void pointers_on_the_wrong_side_are_refused(void) {
    RowTable table = row_table_create(FEW_ROWS, ROW_LENGTH);
    RowTable wrong = table;
    RowTable *built = NULL;
    ferry_copy *copy = NULL;
    CHECK_CUDA(cudaMalloc(&wrong.lengths, FEW_ROWS * sizeof(int)));
    CHECK(FERRY_UPLOAD(&copy, RowTable, &wrong, 1, NULL) == FERRY_E_POINTER);
    CHECK_SAYS("FERRY_KEEP");
    CHECK(FERRY_DOWNLOAD(&built, RowTable, &table, 1, NULL) == FERRY_E_POINTER);
    CHECK_CUDA(cudaDeviceSynchronize());
    row_table_destroy(&table);
}

GPU_TEST_MAIN(TEST_CASE(round_trips), TEST_CASE(page_locked_rows),
              TEST_CASE(symbols_in_both_directions), TEST_CASE(download_from_mixed_memory),
              TEST_CASE(pull_adopts_mixed_memory),
              TEST_CASE(device_addresses_are_reserved_on_the_host),
              TEST_CASE(pointers_on_the_wrong_side_are_refused))
