#include "source/spelled_bound.h"

#include <ctype.h>
#include <string.h>

typedef struct Token {
    const char *text;
    unsigned offset;
} Token;

/* Linux's __counted_by_le and __counted_by_be each count on one kind of machine only. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define NATIVE_ENDIAN "_le"
#else
#define NATIVE_ENDIAN "_be"
#endif

/* Lists of tokens, by the name of their file. */
static Table tokenized_files;

static unsigned offset_of(CXSourceLocation location) {
    unsigned offset = 0;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static bool is_skipped(const CXSourceRangeList *skipped, unsigned *next, unsigned offset) {
    while (*next < skipped->count &&
           offset_of(clang_getRangeEnd(skipped->ranges[*next])) < offset) {
        ++*next;
    }
    return *next < skipped->count &&
           offset_of(clang_getRangeStart(skipped->ranges[*next])) <= offset;
}

/* Without comments, and without what #if leaves out. */
static List *tokenize(CXTranslationUnit unit, CXFile file) {
    size_t size = 0;
    clang_getFileContents(unit, file, &size);
    const CXSourceRange whole =
        clang_getRange(clang_getLocationForOffset(unit, file, 0),
                       clang_getLocationForOffset(unit, file, (unsigned)size));
    CXToken *raw = NULL;
    unsigned count = 0;
    clang_tokenize(unit, whole, &raw, &count);
    CXSourceRangeList *skipped = clang_getSkippedRanges(unit, file);
    unsigned next_skipped = 0;
    List *tokens = NEW(List);
    for (unsigned i = 0; i < count; i++) {
        const unsigned offset = offset_of(clang_getTokenLocation(unit, raw[i]));
        if (clang_getTokenKind(raw[i]) != CXToken_Comment &&
            !is_skipped(skipped, &next_skipped, offset)) {
            Token *token = NEW(Token);
            *token = (Token){take_string(clang_getTokenSpelling(unit, raw[i])), offset};
            list_add(tokens, token);
        }
    }
    clang_disposeSourceRangeList(skipped);
    clang_disposeTokens(unit, raw, count);
    return tokens;
}

static const List *tokens_of(CXTranslationUnit unit, CXFile file) {
    const char *name = file_name(file);
    if (table_get(&tokenized_files, name) == NULL) {
        table_add(&tokenized_files, name, tokenize(unit, file));
    }
    return table_get(&tokenized_files, name);
}

static const Token *token_at(const List *tokens, size_t index) {
    static const Token beyond = {";", 0};
    return index < tokens->count ? tokens->items[index] : &beyond;
}

static size_t index_at(const List *tokens, unsigned offset) {
    size_t low = 0;
    size_t high = tokens->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (token_at(tokens, middle)->offset < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Projects add prefixes of their own, such as __counted_by and LIB_COUNTED_BY. */
static const char *bound_named_by(const char *macro) {
    static const char *const bounds[] = {"counted_by", "sized_by"};
    for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++) {
        const char *found = strcasestr(macro, bounds[i]);
        if (found == NULL || (found != macro && found[-1] != '_') || starts_with(macro, "FERRY_")) {
            continue;
        }
        char *suffix = format("%s", found + strlen(bounds[i]));
        for (char *c = suffix; *c != '\0'; c++) {
            *c = (char)tolower((unsigned char)*c);
        }
        if (*suffix == '\0' || is_among(suffix, "_ __ _or_null _ptr " NATIVE_ENDIAN)) {
            return bounds[i];
        }
    }
    return NULL;
}

static int nesting_of(const char *token) {
    return equals(token, "(") - equals(token, ")");
}

static const char *argument_at(const List *tokens, size_t opening) {
    List parts = {0};
    int depth = 1;
    for (size_t i = opening + 1; i < tokens->count; i++) {
        const Token *token = token_at(tokens, i);
        const Token *previous = token_at(tokens, i - 1);
        depth += nesting_of(token->text);
        if (depth == 0) {
            break;
        }
        if (parts.count > 0 && previous->offset + strlen(previous->text) < token->offset) {
            list_add(&parts, " ");
        }
        list_add(&parts, token->text);
    }
    return join(&parts, "");
}

/* Looks from the member's name to one end of its declarator. */
static const char *search(const List *tokens, size_t name, int direction) {
    int depth = 0;
    for (size_t i = name + (size_t)direction;; i += (size_t)direction) {
        const char *text = token_at(tokens, i)->text;
        depth += direction * nesting_of(text);
        if (is_among(text, "; { } define") || (depth <= 0 && equals(text, ","))) {
            return NULL;
        }
        const char *bound = depth <= 0 ? bound_named_by(text) : NULL;
        if (bound != NULL && equals(token_at(tokens, i + 1)->text, "(")) {
            return format("%s:%s", bound, argument_at(tokens, i + 1));
        }
    }
}

const char *spelled_bound(const Field *field) {
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getFileLocation(clang_getCursorLocation(field->cursor), &file, NULL, NULL, &offset);
    if (file == NULL) {
        return NULL;
    }
    const List *tokens = tokens_of(clang_Cursor_getTranslationUnit(field->cursor), file);
    const size_t name = index_at(tokens, offset);
    /* The text around a macro that declares members says nothing about any one of them. */
    if (!equals(token_at(tokens, name)->text, field->name)) {
        return NULL;
    }
    const char *after = search(tokens, name, +1);
    return after != NULL ? after : search(tokens, name, -1);
}
