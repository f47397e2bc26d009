#include "source/cursor.h"

const char *take_string(CXString string) {
    const char *characters = clang_getCString(string);
    const char *copy = format("%s", characters == NULL ? "" : characters);
    clang_disposeString(string);
    return copy;
}

const char *name_of(CXCursor cursor) {
    return take_string(clang_getCursorSpelling(cursor));
}

const char *file_name(CXFile file) {
    const char *name = take_string(clang_getFileName(file));
    while (starts_with(name, "./")) {
        name += 2;
    }
    return name;
}

const char *place_of(CXCursor cursor) {
    CXFile file = NULL;
    unsigned line = 0;
    unsigned column = 0;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, &line, &column, NULL);
    return format("%s:%u:%u", file_name(file), line, column);
}

static enum CXChildVisitResult add_child(CXCursor child, CXCursor parent, CXClientData children) {
    (void)parent;
    CXCursor *copy = NEW(CXCursor);
    *copy = child;
    list_add(children, copy);
    return CXChildVisit_Continue;
}

List children_of(CXCursor cursor) {
    List children = {0};
    clang_visitChildren(cursor, add_child, &children);
    return children;
}

CXCursor cursor_at(const List *cursors, size_t index) {
    return index < cursors->count ? *(CXCursor *)cursors->items[index] : clang_getNullCursor();
}

CXType bare_type(CXType type) {
    type = clang_getCanonicalType(type);
    return type.kind == CXType_Atomic ? bare_type(clang_Type_getValueType(type)) : type;
}

CXType target_of(CXType type) {
    return bare_type(is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type));
}

bool is_pointer(CXType type) {
    return type.kind == CXType_Pointer;
}

bool is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
}

bool is_integer(CXType type) {
    return type.kind >= CXType_Char_U && type.kind <= CXType_Int128;
}

bool is_character(CXType type) {
    return is_integer(type) && clang_Type_getSizeOf(type) == 1;
}

bool is_function(CXType type) {
    return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
}

bool has_size(CXType type) {
    return !is_function(type) && clang_Type_getSizeOf(type) >= 0;
}
