/* Loads the shared library, uses it on several threads, and unloads it, twice.
 * Usage: unload LIBRARY BACKEND */
#include <dlfcn.h>
#include <ferry/ferry.h>
#include <stdlib.h>
#include <string.h>

enum { VALUES = 8 << 20, SKIPPED = 77 };

static int values[VALUES];

/* The harness calls into the library, so this program cannot use it. */
static void require(int holds, const char *what) {
    if (!holds) {
        (void)fprintf(stderr, "failed: %s\n", what);
        abort();
    }
}

static void find(void *library, const char *name, void *function) {
    void *symbol = dlsym(library, name);
    require(symbol != NULL, name);
    memcpy(function, &symbol, sizeof symbol);
}

static void describe_nothing(ferry_walk *walk, const void *object) {
    (void)walk;
    (void)object;
}

static int round_trip(void *library, int mark) {
    static const ferry_type type = {"int", "self", sizeof(int), _Alignof(int), describe_nothing};
    __typeof__(ferry_upload) *upload = NULL;
    __typeof__(ferry_pull) *pull = NULL;
    __typeof__(ferry_free) *release = NULL;
    __typeof__(ferry_error) *error = NULL;
    find(library, "ferry_upload", &upload);
    find(library, "ferry_pull", &pull);
    find(library, "ferry_free", &release);
    find(library, "ferry_error", &error);

    ferry_copy *copy = NULL;
    values[VALUES - 1] = mark;
    const ferry_status status = upload(&copy, &type, values, VALUES, NULL);
    if (status == FERRY_E_NO_DEVICE) {
        printf("skipped: %s\n", error());
        return SKIPPED;
    }
    require(status == FERRY_OK, error());
    values[VALUES - 1] = 0;
    require(pull(copy, FERRY_SAME_SHAPE) == FERRY_OK, error());
    require(values[VALUES - 1] == mark, "the value came back");
    release(copy);
    return 0;
}

int main(int argc, char **argv) {
    int status = 0;
    require(argc == 3, "usage: unload LIBRARY BACKEND");
    require(setenv("FERRY_BACKEND", argv[2], 1) == 0, "setenv");
    require(setenv("FERRY_THREADS", "4", 1) == 0, "setenv");
    for (int round = 1; round <= 2 && status == 0; round++) {
        void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
        require(library != NULL, "dlopen");
        status = round_trip(library, round);
        require(dlclose(library) == 0, "dlclose");
    }
    return status;
}
