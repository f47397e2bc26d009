// Internal: tells an object's class from its vtable pointer, and translates that pointer.
#ifndef FERRY_DETAIL_CXX_CLASSES_VTABLES_HPP
#define FERRY_DETAIL_CXX_CLASSES_VTABLES_HPP

#include <cstdio>
#include <cstdlib>
#include <ferry/detail/cxx/binding.hpp>
#include <ferry/detail/cxx/classes/class_layout.hpp>
#include <ferry/detail/cxx/type_name.hpp>

#define FERRY_UNLISTED_                                                                            \
    "ferry: a kernel called a virtual function that FERRY_HIERARCHY does not list"

namespace ferry::detail {

inline void refuse_class(scan &running, const std::type_info &info, const char *problem) {
    int status = 0;
    char *name = abi::__cxa_demangle(info.name(), nullptr, nullptr, &status);
    char message[300];
    (void)std::snprintf(message, sizeof message, "the class %.180s %s",
                        name != nullptr ? name : info.name(), problem);
    std::free(name);
    running.fail(FERRY_E_DESCRIPTION, message);
}

[[noreturn]] inline void trap_on_host() {
    (void)std::fputs(FERRY_UNLISTED_ "\n", stderr);
    std::abort();
}

// Simulated kernels call the host's functions, but only the listed ones, as real kernels do.
inline vtable_group *simulate_vtables(met_class &met) {
    met.simulated = std::make_unique<vtable_group>();
    vtable *tables = met.simulated->tables;
    for (std::size_t i = 0; i < met.layout.count; i++) {
        tables[i].offset_to_top = vtable_at(met.layout.host[i]).offset_to_top;
        tables[i].info = met.layout.listed->info;
        for (const void *&function : tables[i].functions) {
            function = reinterpret_cast<const void *>(&trap_on_host);
        }
    }
    met.layout.for_each_function([&](std::size_t table, const listed_function &function) {
        tables[table].functions[function.index] =
            vtable_at(met.layout.host[table]).functions[function.index];
    });
    return met.simulated.get();
}

// For a class that only a host compiler has listed: any address tells that the device is real.
inline unsigned install_nothing(const void *layout, void **group, const char **) {
    *group = const_cast<void *>(layout);
    return 0;
}

inline bool place_vtables(scan &running, met_class &met) {
    class_layout &layout = met.layout;
    const auto install = layout.listed->install;
    void *group = nullptr;
    running.run(ferry_find_symbol_, install != nullptr ? install : install_nothing, &layout,
                &group);
    if (group == &layout) {
        refuse_class(running, *layout.listed->info, "needs its FERRY_HIERARCHY compiled by nvcc");
    }
    if (running.has_stopped) {
        return false;
    }
    const auto start =
        reinterpret_cast<uintptr_t>(group != nullptr ? group : simulate_vtables(met));
    for (std::size_t i = 0; i < layout.count; i++) {
        layout.device[i] = start + offsetof(vtable_group, tables) + i * sizeof(vtable) +
                           offsetof(vtable, functions);
    }
    for (std::size_t i = 0; i < layout.count; i++) {
        running.run(ferry_map_word_, layout.host[i], layout.device[i]);
    }
    return !running.has_stopped;
}

inline void remember(binding &bound, std::unique_ptr<met_class> met) {
    const class_layout &layout = met->layout;
    met->next = std::move(bound.classes);
    bound.classes = std::move(met);
    for (std::size_t i = 0; i < layout.count; i++) {
        bound.vtables.add(new vtable_word{layout.host[i], &layout, layout.offsets[i], nullptr});
        bound.vtables.add(new vtable_word{layout.device[i], &layout, layout.offsets[i], nullptr});
    }
}

// `part` is a polymorphic base of a host object, or all of it.
FERRY_RARE_ inline void meet_class(scan &running, const void *part) {
    binding &bound = binding_of(running);
    const scoped_lock hold_binding(bound.lock);
    const scoped_lock hold_listings(listings_lock);
    if (bound.vtables.find(word_at(part)) != nullptr) {
        return;
    }
    const vtable &table = vtable_at(word_at(part));
    auto met = std::make_unique<met_class>();
    met->layout.listed = find_listing(*table.info);
    const char *problem =
        met->layout.listed == nullptr
            ? "is in no FERRY_HIERARCHY"
            : find_vtables(met->layout, static_cast<const char *>(part) + table.offset_to_top);
    if (problem != nullptr) {
        refuse_class(running, *table.info, problem);
    } else if (place_vtables(running, *met)) {
        remember(bound, std::move(met));
    }
}

// NULL if it has failed the walk.
inline const vtable_word *identify(scan &running, const void *part) {
    const word_table<vtable_word> &vtables = binding_of(running).vtables;
    const vtable_word *found = vtables.find(word_at(part));
    if (found == nullptr && running.is(FERRY_MODE_TRUSTED_) && word_at(part) != 0) {
        meet_class(running, part);
        found = vtables.find(word_at(part));
    }
    if (found == nullptr) {
        running.fail(FERRY_E_POINTER,
                     "the object's class is unknown: one with virtual functions that a kernel "
                     "constructed or destroyed cannot come back");
    }
    return found;
}

inline void declare_words(scan &running, const void *object, const class_layout &layout) {
    for (std::size_t i = 0; i < layout.count; i++) {
        const char *place = static_cast<const char *>(object) + layout.offsets[i];
        running.run(ferry_declare_mapped_, running.site(), place, layout.host[i], layout.device[i]);
        running.note_links(place, sizeof(void *));
    }
}

// For a whole object, which has to be of that very class.
inline void declare_vtables(scan &running, const void *object, const std::type_info &info) {
    const vtable_word *found = running.has_stopped ? nullptr : identify(running, object);
    if (found == nullptr) {
        return;
    }
    const class_layout &layout = *found->layout;
    if (found->offset != 0 || *layout.listed->info != info) {
        refuse_class(running, *layout.listed->info,
                     "stands where another is declared; a pointer to it needs ferry::object");
        return;
    }
    declare_words(running, object, layout);
}

// For an object without members to describe. One function for all such classes spares the
// processor a branch that it could not predict.
inline void declare_bare(scan &running, const void *object) {
    const vtable_word *found = identify(running, object);
    if (found != nullptr && found->offset == 0) {
        declare_words(running, object, *found->layout);
    } else {
        running.fail(FERRY_E_POINTER, "the object's vtable pointers are not those of one class");
    }
}

inline void enter_bare(ferry_walk *ferry_walk_, const void *object) {
    scan running(ferry_walk_, object, 0);
    FERRY_CATCHING_(declare_bare(running, object))
}

// The whole object that a pointer leads into.
struct target {
    const ferry_type *type;
    void *start;

    std::size_t size() const {
        return start == nullptr ? 0 : type->size;
    }
};

// Fails the walk with the name of the object's class.
inline void enter_unlisted(ferry_walk *ferry_walk_, const void *object) {
    scan running(ferry_walk_, object, 0);
    refuse_class(running, *vtable_at(word_at(object)).info, "is in no FERRY_HIERARCHY");
}

// The root of an upload or of a part, as its dynamic type.
template <class T> target whole_object(const T &object) {
    if constexpr (std::is_polymorphic_v<T>) {
        static constexpr ferry_type unlisted = {type_name<T>.text, "self", sizeof(void *),
                                                alignof(void *), enter_unlisted};
        const scoped_lock hold(listings_lock);
        const listing *listed = find_listing(typeid(object));
        return {listed == nullptr ? &unlisted : listed->type,
                untyped(dynamic_cast<const void *>(std::addressof(object)))};
    } else {
        return {type_of<T>(), untyped(std::addressof(object))};
    }
}

// `is_sound` says that a pointer of the host's own needs no check before it is read.
inline target declare_dynamic(scan &running, const void *place, bool is_sound) {
    if (!is_sound || !running.is(FERRY_MODE_TRUSTED_)) {
        running.declare(sites_of<FERRY_STATEMENT_PEEK, uintptr_t>, place, nullptr, 1);
    }
    char *part = running.has_stopped ? nullptr : reinterpret_cast<char *>(word_at(place));
    const vtable_word *found = part == nullptr ? nullptr : identify(running, part);
    if (found == nullptr) {
        running.elements<char>(place, 0);
        return {};
    }
    const listing &listed = *found->layout->listed;
    running.declare(*listed.sites, place, listed.type, 1, static_cast<int64_t>(found->offset));
    return {listed.type, part - found->offset};
}

// Brings the object that the pointer at `place` leads to, as its dynamic type.
template <class E> target declare_target(scan &running, const void *place, bool is_sound) {
    using T = std::remove_cv_t<E>;
    if constexpr (std::is_polymorphic_v<T>) {
        return declare_dynamic(running, place, is_sound);
    } else {
        running.object<T>(place);
        return {type_of<T>(), reinterpret_cast<void *>(word_at(place))};
    }
}

} // namespace ferry::detail

#endif
