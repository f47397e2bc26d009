/* AddressSanitizer's poisoning macros, which do nothing in other builds. */
#ifndef FERRY_TESTS_POISON_H
#define FERRY_TESTS_POISON_H

#if defined(__SANITIZE_ADDRESS__)
#define HAVE_POISON 1
#elif defined(__has_feature)
#define HAVE_POISON __has_feature(address_sanitizer)
#else
#define HAVE_POISON 0
#endif

#if HAVE_POISON
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

#endif
