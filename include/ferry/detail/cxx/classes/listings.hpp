// Internal: the classes and virtual functions that the program's FERRY_HIERARCHY lines name.
#ifndef FERRY_DETAIL_CXX_CLASSES_LISTINGS_HPP
#define FERRY_DETAIL_CXX_CLASSES_LISTINGS_HPP

#include <ferry/detail/cxx/lock.hpp>
#include <ferry/detail/cxx/scan.hpp>
#include <typeinfo>

namespace ferry::detail {

constexpr std::size_t most_vtables = 4;
constexpr std::size_t most_virtuals = 254;

// The Itanium ABI's layout. Objects point at `functions`.
struct vtable {
    std::ptrdiff_t offset_to_top;
    const std::type_info *info;
    const void *functions[most_virtuals];
};

struct vtable_group {
    std::size_t function_count; // how many listed ones it was filled with
    vtable tables[most_vtables];
};

struct listed_function {
    std::size_t offset; // of the vtable pointer in the class
    std::size_t index;
    const void *symbol; // a __device__ variable that has its address, if nvcc compiled the line
};

// What one FERRY_HIERARCHY says of one class.
struct listing {
    const std::type_info *info;
    const ferry_type *type;
    const site_pair *sites;
    const listed_function *functions;
    std::size_t function_count;
    unsigned (*install)(const void *layout, void **group, const char **error_name); // or NULL
    listing *next;
};

// The lock also keeps two copies from filling one class's tables at once.
inline pthread_mutex_t listings_lock = PTHREAD_MUTEX_INITIALIZER;
inline listing *listings = nullptr;

inline void add_listing(listing &added) {
    const scoped_lock hold(listings_lock);
    added.next = listings;
    listings = &added;
}

inline void remove_listing(const listing &removed) {
    const scoped_lock hold(listings_lock);
    listing **link = &listings;
    while (*link != &removed) {
        link = &(*link)->next;
    }
    *link = removed.next;
}

// A header's line may have been compiled with and without nvcc. The former serves both devices.
inline const listing *find_listing(const std::type_info &info) {
    const listing *found = nullptr;
    for (const listing *at = listings; at != nullptr; at = at->next) {
        if (*at->info == info && (found == nullptr || at->install != nullptr)) {
            found = at;
        }
    }
    return found;
}

// Where a class has its vtable pointers, and their values on both sides.
struct class_layout {
    const listing *listed;
    std::size_t count;
    std::size_t offsets[most_vtables];
    uintptr_t host[most_vtables];
    uintptr_t device[most_vtables];

    // Calls `use` with the index of its table for each listed function of the class.
    template <class F> void for_each_function(F use) const {
        for (const listing *at = listings; at != nullptr; at = at->next) {
            for (std::size_t i = 0; *at->info == *listed->info && i < at->function_count; i++) {
                use(table_at(at->functions[i].offset), at->functions[i]);
            }
        }
    }

    std::size_t table_at(std::size_t offset) const {
        std::size_t table = 0;
        while (table < count && offsets[table] != offset) {
            table++;
        }
        return table;
    }
};

} // namespace ferry::detail

#endif
