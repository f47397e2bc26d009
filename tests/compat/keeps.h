/* Assertions at compile time that a name is what it was in the first release. */
#ifndef FERRY_TESTS_KEEPS_H
#define FERRY_TESTS_KEEPS_H

#define KEEPS_VALUE(name, value) _Static_assert((name) == (value), #name " changed")
#define KEEPS_TYPE(name, Type) KEEPS_VALUE(__builtin_types_compatible_p(__typeof__(name), Type), 1)
#define KEEPS_MEMBER(Struct, member, Type, offset)                                                 \
    KEEPS_VALUE(offsetof(Struct, member), offset);                                                 \
    KEEPS_TYPE(((Struct *)0)->member, Type)

#endif
