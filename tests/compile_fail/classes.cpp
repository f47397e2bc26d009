// Mistakes that only C++ allows, and their twins. See CMakeLists.txt.
#include <ferry/ferry.h>

struct Shape {
#ifdef MISTAKE_DESCRIBED_WITH_VIRTUALS /* ferry: a class with virtual functions */
    virtual int sides() const;
#else
    int sides() const;
#endif
};

FERRY_DESCRIBE(Shape, self) {}

struct Element {
#ifdef MISTAKE_ARRAY_WITH_VIRTUALS /* ferry: a class with virtual functions */
    virtual ~Element();
#else
    ~Element();
#endif
};

class Closed {
#ifdef MISTAKE_PRIVATE_WITHOUT_FRIEND /* private */
    friend struct Shape;
#else
    FERRY_FRIEND(Closed);
#endif
    Element *elements;
};

FERRY_DESCRIBE(Closed, self) {
    FERRY_ARRAY(self->elements, 1);
}
