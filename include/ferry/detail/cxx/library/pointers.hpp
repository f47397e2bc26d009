// Internal: smart pointers. A control block's address travels as bits, so it follows a swap.
#ifndef FERRY_DETAIL_CXX_LIBRARY_POINTERS_HPP
#define FERRY_DETAIL_CXX_LIBRARY_POINTERS_HPP

#include <ferry/detail/cxx/library/owners.hpp>

namespace ferry::detail {

template <class T, class = void> constexpr bool has_own_delete = false;
template <class T>
inline constexpr bool has_own_delete<T, decltype(T::operator delete(nullptr))> = true;
template <class T, class = void> constexpr bool has_own_sized_delete = false;
template <class T>
inline constexpr bool has_own_sized_delete<T, decltype(T::operator delete(nullptr, sizeof(T)))> =
    true;

template <class E> constexpr bool has_one_target() {
    static_assert(!std::is_array_v<E> && !std::is_void_v<E>,
                  "ferry: a smart pointer to an array or to void has no length; use a vector");
    return !std::is_array_v<E> && !std::is_void_v<E>;
}

template <class E, class Deleter> struct known<std::unique_ptr<E, Deleter>> : has_pointers {
    static constexpr bool is_default = std::is_same_v<Deleter, std::default_delete<E>>;

    static void release(const ferry_owner_ *owner) {
        alignas(void *) unsigned char bytes[sizeof(void *)];
        std::memcpy(bytes, &owner->pointer, sizeof bytes);
        std::destroy_at(std::launder(reinterpret_cast<std::unique_ptr<E, Deleter> *>(bytes)));
    }

    static void clear(void *place) {
        static_cast<pointer_layout<void> *>(place)->pointer = nullptr;
    }

    static void note(scan &running, const pointer_layout<E> &words, target whole) {
        constexpr bool can_adopt = is_default && !has_own_delete<E> && !has_own_sized_delete<E>;
        static constexpr auto kind = owner_kind(sizeof words, can_adopt, clear, release);
        const void *family = is_default ? static_cast<const void *>(whole.type) : &kind;
        running.note({&kind, family, untyped(&words), whole.start, whole.size(), whole.size(),
                      untyped(words.pointer), nullptr});
    }

    static void visit(scan &running, const std::unique_ptr<E, Deleter> &object) {
        static_assert(sizeof object == sizeof(void *),
                      "ferry: a unique_ptr whose deleter has state cannot travel");
        if constexpr (has_one_target<E>()) {
            const auto &words = laid_out_as<pointer_layout<E>>(object);
            const target whole = declare_target<E>(running, &words.pointer, true);
            if (running.takes_census()) {
                note(running, words, whole);
            }
        }
    }
};

// All shared_ptr have one layout, and so have all weak_ptr.
template <class Pointer> struct counted {
    struct rebuilt {
        alignas(Pointer) unsigned char bytes[sizeof(Pointer)];

        explicit rebuilt(const ferry_owner_ *owner) {
            const shared_layout<void> words = {owner->pointer, owner->control};
            std::memcpy(bytes, &words, sizeof bytes);
        }

        Pointer *get() {
            return std::launder(reinterpret_cast<Pointer *>(bytes));
        }
    };

    static void retain(const ferry_owner_ *owner) {
        alignas(Pointer) unsigned char never_destroyed[sizeof(Pointer)];
        ::new (never_destroyed) Pointer(*rebuilt(owner).get());
    }

    static void release(const ferry_owner_ *owner) {
        std::destroy_at(rebuilt(owner).get());
    }

    static long count(const ferry_owner_ *owner) {
        return rebuilt(owner).get()->use_count();
    }

    static constexpr ferry_owner_kind_
    kind(ferry_tenure_ tenure, void (*fit)(const ferry_owner_ *, const ferry_owner_ *)) {
        ferry_owner_kind_ made = plain_kind(tenure, sizeof(Pointer));
        made.release = release;
        made.fit = fit;
        made.retain = retain;
        made.count = count;
        return made;
    }
};

// The device has NULL for an object that is not there, so that word does not follow a swap.
inline void fit_weak(const ferry_owner_ *owner, const ferry_owner_ *before) {
    static_cast<shared_layout<void> *>(owner->place)->pointer = before->pointer;
}

template <class E> struct known<std::shared_ptr<E>> : has_pointers {
    static void visit(scan &running, const std::shared_ptr<E> &object) {
        static constexpr auto kind = counted<std::shared_ptr<void>>::kind(FERRY_SHARES_, nullptr);
        if constexpr (has_one_target<E>()) {
            const auto &words = laid_out_as<shared_layout<E>>(object);
            running.word(words.control);
            const target whole = declare_target<E>(running, &words.pointer, true);
            if (running.takes_census()) {
                running.note({&kind, nullptr, untyped(&words), whole.start, whole.size(),
                              whole.size(), untyped(words.pointer), words.control});
            }
        }
    }
};

// Only an upload or a push asks the control block. Later walks have to get the same answer.
template <class E> bool is_expired(scan &running, const std::weak_ptr<E> &object) {
    const auto control = reinterpret_cast<uintptr_t>(laid_out_as<shared_layout<E>>(object).control);
    binding &bound = binding_of(running);
    expired_control *entry = bound.expired.find(control);
    if (!running.is(FERRY_MODE_SENDING_) || control == 0) {
        return entry != nullptr && entry->is_expired;
    }
    const bool is_gone = object.expired();
    if (entry != nullptr) {
        entry->is_expired = is_gone;
    } else if (is_gone) {
        const scoped_lock hold(bound.lock);
        if (bound.expired.find(control) == nullptr) {
            bound.expired.add(new expired_control{control, {true}, nullptr});
        }
    }
    return is_gone;
}

template <class E> struct known<std::weak_ptr<E>> : has_pointers {
    static void visit(scan &running, const std::weak_ptr<E> &object) {
        static constexpr auto kind = counted<std::weak_ptr<void>>::kind(FERRY_OBSERVES_, fit_weak);
        const auto &words = laid_out_as<shared_layout<void>>(object);
        running.word(words.control);
        // Another object may have the address of one that is gone.
        if (is_expired(running, object)) {
            running.hide(words.pointer);
        } else {
            running.declare(sites_of<FERRY_STATEMENT_REFERENCE, char, FERRY_OR_NULL>,
                            &words.pointer);
        }
        if (running.takes_census()) {
            running.note(
                {&kind, &kind, untyped(&words), nullptr, 0, 0, words.pointer, words.control});
        }
    }
};

} // namespace ferry::detail

#endif
