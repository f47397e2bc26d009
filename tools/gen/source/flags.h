/* Compiler flags. */
#ifndef FERRY_GEN_FLAGS_H
#define FERRY_GEN_FLAGS_H

#include "base/memory.h"

/* The flags that bear on the header, from a compile_commands.json or the folder that holds one. */
List flags_from_database(const char *database, const char *header);

/* The folders in which the flags make a compiler look for `#include "..."`, in its order. */
List include_folders(const List *flags);

#endif
