// C++ types on round trips: private members, namespaces, templates, bases and unusual layouts.
#include "support/check.h"

#include <ferry/sim.h>
#include <string>

// Uploads the root, runs `kernel` on the device's version of it, and pulls.
template <class Root>
static void round_trip(const ferry_type *type, Root &root, void (*kernel)(Root &)) {
    ferry_copy *copy = nullptr;
    CHECK_OK(ferry_upload(&copy, type, &root, 1, nullptr));
    struct Launch {
        void (*kernel)(Root &);
        Root *root;
    } launch = {kernel, FERRY_DEVICE(copy, &root)};
    const auto enter = [](void *argument) {
        const Launch *request = static_cast<Launch *>(argument);
        request->kernel(*request->root);
    };
    CHECK_OK(ferry_sim_launch(enter, &launch));
    CHECK_OK(ferry_pull(copy, 0));
    ferry_free(copy);
}

// A template with private members, which owns its memory.
template <class Element> class Buffer {
  public:
    explicit Buffer(size_t size) : size_(size), elements_(new Element[size]()) {}
    Buffer(const Buffer &) = delete;
    Buffer &operator=(const Buffer &) = delete;
    ~Buffer() {
        delete[] elements_;
    }
    Element &last() const {
        return elements_[size_ - 1];
    }

  private:
    FERRY_FRIEND(Buffer);
    size_t size_;
    Element *__restrict elements_;
};

using Floats = Buffer<float>;
FERRY_DESCRIBE(Floats, self) {
    FERRY_ARRAY(self->elements_, self->size_);
}

static void private_members_of_a_template() {
    Floats floats(10);
    floats.last() = 20;
    round_trip<Floats>(FERRY_TYPE(Floats), floats, [](Floats &device) {
        CHECK(ferry_sim_owns(&device.last()));
        device.last() += 1;
    });
    CHECK(floats.last() == 21);
}

// Described at file scope, through a name of one word.
namespace geometry::plane {
class Chain {
  public:
    explicit Chain(Chain *next) : next_(next) {}
    Chain *next() const {
        return next_;
    }
    void cut() {
        next_ = nullptr;
    }
    float &weight() const {
        return weights_.last();
    }

  private:
    FERRY_FRIEND(Chain);
    Floats weights_{3};
    Chain *next_;
};
} // namespace geometry::plane

using PlaneChain = geometry::plane::Chain;
FERRY_DESCRIBE(PlaneChain, self) {
    FERRY_MEMBER(Floats, self->weights_);
    FERRY_OBJECT(PlaneChain, self->next_);
}

static void a_class_in_a_namespace() {
    PlaneChain tail(nullptr);
    PlaneChain middle(&tail);
    PlaneChain head(&middle);
    round_trip<PlaneChain>(FERRY_TYPE(PlaneChain), head, [](PlaneChain &device) {
        CHECK(ferry_sim_owns(&device.next()->weight()));
        device.next()->weight() = 5;
        device.next()->cut();
    });
    CHECK(head.next() == &middle && middle.next() == nullptr && middle.weight() == 5);
}

// Described beside the class, and used from outside.
namespace library {
class Counter {
  public:
    explicit Counter(int *count) : count_(count) {}
    int *count() const {
        return count_;
    }

  private:
    FERRY_FRIEND(Counter);
    int *count_;
};

FERRY_DESCRIBE(Counter, self) {
    FERRY_ARRAY(self->count_, 1);
}
} // namespace library

static void a_description_in_a_namespace() {
    using library::Counter;
    int count = 7;
    const Counter counter(&count);
    ferry_copy *copy = nullptr;
    CHECK_OK(FERRY_UPLOAD(&copy, Counter, &counter, 1, nullptr));
    Counter *twin = nullptr;
    CHECK_OK(FERRY_DOWNLOAD(&twin, Counter, FERRY_DEVICE(copy, &counter), 1, nullptr));
    ferry_free(copy);
    CHECK(twin->count() != &count && *twin->count() == 7);
    CHECK_OK(FERRY_DESTROY(Counter, twin, 1, nullptr));
}

struct Named {
    const char *name = "series";
    std::string remark = std::string(100, 'x');
};

FERRY_DESCRIBE(Named, self) {
    FERRY_STRING(self->name);
    FERRY_HOST_ONLY(self->remark);
}

struct Series : Named, Floats {
    Series() : Floats(4) {}
};

FERRY_DESCRIBE(Series, self) {
    FERRY_MEMBER(Named, static_cast<const Named &>(*self));
    FERRY_MEMBER(Floats, static_cast<const Floats &>(*self));
}

static void two_bases_and_a_library_member() {
    Series series;
    round_trip<Series>(FERRY_TYPE(Series), series, [](Series &device) {
        CHECK(ferry_sim_owns(device.name) && ferry_sim_owns(&device.last()));
        device.last() = static_cast<float>(strlen(device.name));
    });
    CHECK(series.last() == 6 && series.remark == std::string(100, 'x'));
}

struct __attribute__((packed)) Packet {
    char kind;
    short *samples;
    unsigned char count;
    Packet *next;
};

FERRY_DESCRIBE(Packet, self) {
    FERRY_ARRAY(self->samples, self->count);
    FERRY_OBJECT(Packet, self->next);
}

static void pointers_at_odd_offsets() {
    short samples[] = {1, 2, 3};
    Packet packets[] = {{'a', samples, 3, &packets[1]}, {'b', samples + 1, 2, nullptr}};
    round_trip<Packet>(FERRY_TYPE(Packet), packets[0], [](Packet &device) {
        CHECK(ferry_sim_owns(device.samples) && device.next == &device + 1);
        CHECK(device.next->samples == device.samples + 1);
        device.next->samples[1] = 30;
        device.next->next = &device;
    });
    CHECK(samples[2] == 30 && packets[1].next == packets && packets[1].samples == samples + 1);
}

constexpr uintptr_t high_tag = uintptr_t{1} << 60;

struct Marked {
    uintptr_t next;
};

FERRY_DESCRIBE(Marked, self) {
    FERRY_INSIDE(Marked, self->next, self->next & high_tag);
}

static void tags_in_high_bits() {
    Marked last = {high_tag};
    Marked first = {reinterpret_cast<uintptr_t>(&last) | high_tag};
    round_trip<Marked>(FERRY_TYPE(Marked), first, [](Marked &device) {
        Marked *next = reinterpret_cast<Marked *>(device.next ^ high_tag);
        CHECK(ferry_sim_owns(next) && next->next == high_tag);
        next->next |= reinterpret_cast<uintptr_t>(&device);
        device.next ^= high_tag;
    });
    CHECK(first.next == reinterpret_cast<uintptr_t>(&last));
    CHECK(last.next == (reinterpret_cast<uintptr_t>(&first) | high_tag));
}

struct alignas(512) Tile {
    int value;
};

struct alignas(64) Line {
    char *label;
    Tile *tiles;
    Line *next;
};

FERRY_DESCRIBE(Line, self) {
    FERRY_STRING(self->label);
    FERRY_ARRAY(self->tiles, 2);
    FERRY_OBJECT(Line, self->next);
}

// Through a volatile, because the compiler takes a pointer's alignment for granted.
template <class Object> static bool is_aligned(const Object *object) {
    const volatile uintptr_t address = reinterpret_cast<uintptr_t>(object);
    return address != 0 && address % alignof(Object) == 0;
}

static void over_aligned_types() {
    char label[] = "odd";
    Tile tiles[2] = {{1}, {2}};
    Line *second = new Line{label, tiles, nullptr};
    Line first = {label, nullptr, second};
    round_trip<Line>(FERRY_TYPE(Line), first, [](Line &device) {
        CHECK(is_aligned(&device) && is_aligned(device.next) && is_aligned(device.next->tiles));
        device.next->tiles[1].value = 20;
    });
    CHECK(tiles[1].value == 20);

    ferry_copy *copy = nullptr;
    CHECK_OK(FERRY_UPLOAD(&copy, Line, &first, 1, nullptr));
    delete second;
    Line *twin = nullptr;
    CHECK_OK(FERRY_DOWNLOAD(&twin, Line, FERRY_DEVICE(copy, &first), 1, nullptr));
    ferry_free(copy);
    CHECK(is_aligned(twin) && is_aligned(twin->next) && is_aligned(twin->next->tiles));
    CHECK(twin->next->tiles[1].value == 20);
    CHECK_OK(FERRY_DESTROY(Line, twin, 1, nullptr));
}

TEST_MAIN(TEST_CASE(private_members_of_a_template), TEST_CASE(a_class_in_a_namespace),
          TEST_CASE(a_description_in_a_namespace), TEST_CASE(two_bases_and_a_library_member),
          TEST_CASE(pointers_at_odd_offsets), TEST_CASE(tags_in_high_bits),
          TEST_CASE(over_aligned_types))
