// Internal: what the descriptions of one copy remember between its transfers. Any thread of a walk
// may look something up while another adds to it.
#ifndef FERRY_DETAIL_CXX_BINDING_HPP
#define FERRY_DETAIL_CXX_BINDING_HPP

#include <atomic>
#include <ferry/detail/cxx/classes/listings.hpp>

namespace ferry::detail {

// A class that the copy has met.
struct met_class {
    class_layout layout;
    std::unique_ptr<vtable_group> simulated;
    std::unique_ptr<met_class> next;
};

// What a vtable pointer stands for, whichever side it is from.
struct vtable_word {
    uintptr_t key;
    const class_layout *layout;
    std::size_t offset;
    vtable_word *next;
};

// The control block of a weak_ptr whose object was gone at some transfer.
struct expired_control {
    uintptr_t key;
    std::atomic<bool> is_expired;
    expired_control *next;
};

// A hash table that only grows. `add` needs the binding's lock.
template <class Entry> class word_table {
  public:
    word_table() = default;
    word_table(const word_table &) = delete;
    word_table &operator=(const word_table &) = delete;
    ~word_table() {
        for (std::atomic<Entry *> &bucket : buckets_) {
            for (Entry *at = bucket.load(); at != nullptr;) {
                delete std::exchange(at, at->next);
            }
        }
    }

    Entry *find(uintptr_t key) const {
        Entry *at = buckets_[index_of(key)].load(std::memory_order_acquire);
        while (at != nullptr && at->key != key) {
            at = at->next;
        }
        return at;
    }

    void add(Entry *entry) {
        std::atomic<Entry *> &bucket = buckets_[index_of(entry->key)];
        entry->next = bucket.load(std::memory_order_relaxed);
        bucket.store(entry, std::memory_order_release);
    }

  private:
    static std::size_t index_of(uintptr_t key) {
        return key * 0x9e3779b97f4a7c15U >> 56U;
    }

    std::atomic<Entry *> buckets_[256] = {};
};

struct free_guard {
    void operator()(ferry_guard_ *guard) const {
        ferry_guard_free_(guard);
    }
};

struct binding {
    std::unique_ptr<ferry_guard_, free_guard> guard;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    std::unique_ptr<met_class> classes;
    word_table<vtable_word> vtables;
    word_table<expired_control> expired;
};

inline binding &binding_of(const scan &running) {
    return *static_cast<binding *>(running.mode.binding);
}

} // namespace ferry::detail

#endif
