#include "write/comment.h"

#include "write/words.h"

#include <ctype.h>
#include <string.h>

static const char *token_at(const List *tokens, size_t index) {
    return index < tokens->count ? tokens->items[index] : "";
}

static bool names_one_of(const char *token, const List *integers) {
    for (size_t i = 0; i < integers->count; i++) {
        if (equals(token, ((const Field *)integers->items[i])->name)) {
            return true;
        }
    }
    return false;
}

/* Sums and products of members and numbers, and nothing else: no other text gets into the code. */
static const char *arithmetic_at(const List *tokens, size_t *index, const List *integers) {
    List parts = {0};
    bool names_member = false;
    for (;; *index += 2) {
        const char *operand = token_at(tokens, *index);
        const bool is_member = names_one_of(operand, integers);
        if (!is_member && (*operand == '\0' || operand[strspn(operand, "0123456789")] != '\0')) {
            return NULL;
        }
        names_member |= is_member;
        list_add(&parts, operand);
        if (!is_among(token_at(tokens, *index + 1), "+ - * /")) {
            ++*index;
            return names_member ? join(&parts, " ") : NULL;
        }
        list_add(&parts, token_at(tokens, *index + 1));
    }
}

static const char *count_of_things(const char *thing, const List *integers) {
    for (size_t i = 0; i < integers->count; i++) {
        const Field *integer = integers->items[i];
        if (likeness(integer->name, thing) == LIKE_WHOLE_NAME) {
            return integer->name;
        }
    }
    return NULL;
}

/* `index` is that of the opening bracket. */
static const char *subscript_at(const List *tokens, size_t index, const List *integers) {
    size_t end = index + 1;
    const char *count = arithmetic_at(tokens, &end, integers);
    return equals(token_at(tokens, index), "[") && equals(token_at(tokens, end), "]") ? count
                                                                                      : NULL;
}

static const char *row_count_at(const List *tokens, size_t index, const Field *field,
                                const List *integers) {
    if (!equals(token_at(tokens, index), field->name) ||
        !equals(token_at(tokens, index + 1), "[")) {
        return NULL;
    }
    while (index < tokens->count && !equals(token_at(tokens, index), "]")) {
        index++;
    }
    return subscript_at(tokens, index + 1, integers);
}

static const char *count_at(const List *tokens, size_t index, const Field *field,
                            const List *integers) {
    const char *word = token_at(tokens, index);
    const char *next = token_at(tokens, index + 1);
    if (equals(word, field->name) && equals(next, "[")) {
        return subscript_at(tokens, index + 1, integers);
    }
    if (is_among(word, "size Size length Length")) {
        size_t start = index + 1 + is_among(next, ": = is");
        return arithmetic_at(tokens, &start, integers);
    }
    return is_among(word, "each per every") ? count_of_things(next, integers) : NULL;
}

const char *count_in_comment(const Field *field, const List *integers, bool of_rows) {
    char *comment = format("%s", take_string(clang_Cursor_getRawCommentText(field->cursor)));
    if (ends_with(comment, "*/")) {
        comment[strlen(comment) - 2] = '\0';
    }
    const List all = split_tokens(comment);
    List tokens = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (!isspace((unsigned char)*token_at(&all, i))) {
            list_add(&tokens, all.items[i]);
        }
    }
    const char *count = NULL;
    for (size_t i = 0; i < tokens.count && count == NULL; i++) {
        count = (of_rows ? row_count_at : count_at)(&tokens, i, field, integers);
    }
    return count;
}
