/* What /proc/self/maps says of an address. */
#ifndef FERRY_TESTS_MAPPINGS_H
#define FERRY_TESTS_MAPPINGS_H

#include "support/check.h"

/* Whether the address is mapped, but not readable: how ferry expects device memory to look. */
static inline int is_mapped_unreadable(uintptr_t address) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char *line = NULL;
    size_t room = 0;
    int found = 0;
    CHECK(maps != NULL);
    while (!found && getline(&line, &room, maps) > 0) {
        char *rest = NULL;
        const uintptr_t start = strtoull(line, &rest, 16);
        const uintptr_t end = strtoull(rest + 1, &rest, 16);
        found = start <= address && address < end && strncmp(rest, " ---", 4) == 0;
    }
    free(line);
    CHECK(fclose(maps) == 0);
    return found;
}

#endif
