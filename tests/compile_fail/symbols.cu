// Symbols of the wrong type, and their twins. See CMakeLists.txt.
#include <ferry/cuda.h>

struct Point {
    float x, y;
};

struct Host {
    Point one, three[3], four[4], *many;
    double *numbers;
    float grid[2][2];
};

__constant__ Point one;
__constant__ Point four[4];
__constant__ float grid[2][2];
__constant__ const Point *__restrict__ many;
__device__ Point **table;

void fill_symbols(ferry_copy *copy, Host &host) {
#ifdef MISTAKE_STRUCT_OF_ANOTHER_TYPE /* ferry: the symbol has another type */
    FERRY_MUST(FERRY_TO_SYMBOL(one, copy, &host));
#else
    FERRY_MUST(FERRY_TO_SYMBOL(one, copy, &host.one));
#endif
#ifdef MISTAKE_ARRAY_IS_TOO_SHORT /* ferry: the symbol has another type */
    FERRY_MUST(FERRY_TO_SYMBOL(four, copy, host.three));
#else
    FERRY_MUST(FERRY_TO_SYMBOL(four, copy, host.four));
#endif
#ifdef MISTAKE_POINTER_OF_ANOTHER_TYPE /* ferry: the symbol has another type */
    FERRY_MUST(FERRY_TO_SYMBOL(many, copy, host.numbers));
#else
    FERRY_MUST(FERRY_TO_SYMBOL(many, copy, host.many));
#endif
#ifdef MISTAKE_LEVEL_OF_INDIRECTION /* ferry: the symbol has another type */
    FERRY_MUST(FERRY_TO_SYMBOL(table, copy, host.many));
#else
    FERRY_MUST(FERRY_TO_SYMBOL(table, copy, &host.many));
#endif
#ifdef MISTAKE_BACK_FROM_A_POINTER /* ferry: the symbol must be a struct or an array */
    FERRY_MUST(FERRY_FROM_SYMBOL(many, copy, host.many));
#else
    FERRY_MUST(FERRY_FROM_SYMBOL(four, copy, host.many));
#endif
    FERRY_MUST(FERRY_TO_SYMBOL(grid, copy, host.grid));
    FERRY_MUST(FERRY_FROM_SYMBOL(grid, copy, &host.grid));
}
