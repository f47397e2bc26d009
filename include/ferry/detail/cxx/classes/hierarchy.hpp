// Internal: lists the classes of a FERRY_HIERARCHY, with the vtable entries of their functions.
#ifndef FERRY_DETAIL_CXX_CLASSES_HIERARCHY_HPP
#define FERRY_DETAIL_CXX_CLASSES_HIERARCHY_HPP

#include <ferry/detail/cxx/walker.hpp>

#ifdef __CUDACC__
#include <ferry/detail/cxx/classes/device_vtables.hpp>
#endif

namespace ferry::detail {

template <class Base, class Class> std::size_t offset_of_base() {
    constexpr uintptr_t anywhere = uintptr_t{1} << 20U;
    return reinterpret_cast<uintptr_t>((Base *)reinterpret_cast<Class *>(anywhere)) - anywhere;
}

// Picks the function with these parameters from an overload set. Its result may be covariant.
template <class Signature> struct overload;

template <class R, class... A> struct overload<R(A...)> {
    using plain = R(A...);
    template <class Result, class Owner> static constexpr auto pick(Result (Owner::*member)(A...)) {
        return member;
    }
};

template <class R, class... A> struct overload<R(A...) const> {
    using plain = R(A...);
    template <class Result, class Owner>
    static constexpr auto pick(Result (Owner::*member)(A...) const) {
        return member;
    }
};

template <class R, class... A> struct overload<R(A...) noexcept> : overload<R(A...)> {};
template <class R, class... A> struct overload<R(A...) const noexcept> : overload<R(A...) const> {};

template <class Member> struct member_traits;
template <class Signature, class Owner> struct member_traits<Signature Owner::*> {
    using signature = Signature;
    using owner = Owner;
    using plain = typename overload<Signature>::plain;
    static constexpr bool is_const =
        std::is_same_v<decltype(overload<Signature>::pick(std::declval<Signature Owner::*>())),
                       plain Owner::*> == false;
};

#ifdef __CUDACC__
// What a vtable entry leads to: it is called with a base, and calls the class's own function.
template <class Function, class Class, class Member, class = typename member_traits<Member>::plain>
struct thunk;

template <class Function, class Class, class Member, class R, class... A>
struct thunk<Function, Class, Member, R(A...)> {
    using base = typename member_traits<Member>::owner;
    using self = std::conditional_t<member_traits<Member>::is_const, const Class, Class>;
    using pointer = R (*)(base *, A...);

    static __device__ R run(base *part, [[maybe_unused]] A... arguments) {
        return Function::template call<Class>((self *)part, static_cast<A &&>(arguments)...);
    }
};
#endif

// By the Itanium ABI, a pointer to a virtual function is odd, and has its offset in the vtable.
// That for Arm has the odd bit in the second word.
struct member_words {
    uintptr_t entry;
    uintptr_t adjustment;
};

template <class Function, class Class, class Member>
void add_function(listing &listed, listed_function *functions, Member member) {
    member_words words = {};
    std::memcpy(&words, &member, sizeof words);
    listed_function function = {offset_of_base<typename member_traits<Member>::owner, Class>(),
                                words.entry / sizeof(void *), nullptr};
#ifdef __CUDACC__
    function.symbol = &device_address<thunk<Function, Class, Member>>;
#endif
#ifdef __aarch64__
    const bool is_virtual = words.adjustment % 2 != 0;
#else
    const bool is_virtual = words.entry % 2 != 0;
#endif
    if (is_virtual) {
        functions[listed.function_count++] = function;
    }
}

template <class Function, class Class, class = void> constexpr bool can_see = false;
template <class Function, class Class>
inline constexpr bool can_see<Function, Class, decltype(void(Function::template in<Class>()))> =
    true;

template <class Class> const ferry_type *dynamic_type_of() {
    if constexpr (source_of<Class>() == source::empty_list && !hides_virtual_base<Class>()) {
        static constexpr ferry_type type = {type_name<Class>.text, "self", sizeof(Class),
                                            alignof(Class), enter_bare};
        return &type;
    } else {
        return type_of<Class>();
    }
}

// Keeps one class listed for as long as its program or library is loaded.
template <class Base, class Class, class... Function> class class_listing {
    static_assert(std::is_base_of_v<Base, Class>,
                  "ferry: a class in FERRY_HIERARCHY does not derive from its base");
    static_assert(!std::is_base_of_v<Base, Class> || has_fixed_offset<Base, Class>,
                  "ferry: a virtual base cannot travel");

  public:
    class_listing() {
        if constexpr (has_fixed_offset<Base, Class> && !std::is_abstract_v<Class>) {
            listed_ = {&typeid(Class),
                       dynamic_type_of<Class>(),
                       &sites_of<FERRY_STATEMENT_INSIDE, Class>,
                       functions_,
                       0,
                       nullptr,
                       nullptr};
#ifdef __CUDACC__
            listed_.install = install<Class>;
#endif
            (add<Function>(), ...);
            add_listing(listed_);
        }
    }
    class_listing(const class_listing &) = delete;
    class_listing &operator=(const class_listing &) = delete;
    ~class_listing() {
        if (listed_.info != nullptr) {
            remove_listing(listed_);
        }
    }

  private:
    // An override of a second base's function, or a covariant one, has an entry of its own too.
    template <class F> void add() {
        static_assert(can_see<F, Class>,
                      "ferry: this class hides a listed overload; add a "
                      "using-declaration for it. If the function is private, give the class a "
                      "FERRY_MEMBERS, and put FERRY_HIERARCHY outside any namespace");
        if constexpr (can_see<F, Class>) {
            add_function<F, Class>(listed_, functions_, F::template in<Base>());
            add_function<F, Class>(listed_, functions_, F::template in<Class>());
        }
    }

    listing listed_ = {};
    listed_function functions_[2 * sizeof...(Function) + 1] = {};
};

constexpr uint64_t text_hash(const char *text) {
    uint64_t hash = 0;
    for (; *text != '\0'; text++) {
        hash = (hash ^ static_cast<unsigned char>(*text)) * 0x100000001b3U;
    }
    return hash;
}

// Stands for one FERRY_HIERARCHY in all files. A type in an unnamed namespace would do, but nvcc
// confuses two of those after a using-directive.
template <class Base, uint64_t text, int line> struct hierarchy_tag { using base = Base; };

template <class Base, class Classes, class... Function> struct hierarchy;

template <class Base, class... Class, class... Function>
struct hierarchy<Base, types<Class...>, Function...> {
    static_assert(std::is_polymorphic_v<Base>,
                  "ferry: the base of a FERRY_HIERARCHY has no virtual function");

    template <class One, std::size_t> struct numbered : class_listing<Base, One, Function...> {};
    template <class, class...> struct all;
    template <std::size_t... I, class... One>
    struct all<std::index_sequence<I...>, One...> : numbered<One, I>... {};

    // NOLINTNEXTLINE(cert-err58-cpp): it throws nothing
    all<std::make_index_sequence<sizeof...(Class) + 1>, Base, Class...> listed;
};

} // namespace ferry::detail

#endif
