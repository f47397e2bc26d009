#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *format(const char *pattern, ...) {
    char *printed = NULL;
    va_list arguments;
    va_start(arguments, pattern);
    const int length = vasprintf(&printed, pattern, arguments);
    va_end(arguments);
    if (length < 0) {
        fail("out of memory");
    }
    char *text = slice(printed, (size_t)length);
    free(printed);
    return text;
}

char *slice(const char *text, size_t length) {
    return memcpy(allocate(length + 1), text, length);
}

char *join(const List *strings, const char *separator) {
    size_t size = 1;
    for (size_t i = 0; i < strings->count; i++) {
        size += strlen(separator) + strlen(strings->items[i]);
    }
    char *text = allocate(size);
    char *end = text;
    for (size_t i = 0; i < strings->count; i++) {
        end = stpcpy(end, i == 0 ? "" : separator);
        end = stpcpy(end, strings->items[i]);
    }
    return text;
}

bool equals(const char *one, const char *other) {
    return strcmp(one, other) == 0;
}

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix) {
    return strlen(text) >= strlen(suffix) && equals(text + strlen(text) - strlen(suffix), suffix);
}

bool is_among(const char *word, const char *words) {
    while (*words != '\0') {
        const size_t length = strcspn(words, " ");
        if (strncmp(word, words, length) == 0 && word[length] == '\0') {
            return true;
        }
        words += length + (words[length] == ' ');
    }
    return false;
}

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || !isascii(c);
}

bool is_identifier(const char *token) {
    return is_word_character(token[0]) && !isdigit((unsigned char)token[0]);
}

static size_t literal_length(const char *text) {
    for (size_t i = 1; text[i] != '\0'; i++) {
        if (text[i] == text[0]) {
            return i + 1;
        }
        i += text[i] == '\\' && text[i + 1] != '\0';
    }
    return 1;
}

static size_t token_length(const char *text) {
    if (isspace((unsigned char)text[0])) {
        return strspn(text, " \t\r\n\f\v");
    }
    if (text[0] == '\'' || text[0] == '"') {
        return literal_length(text);
    }
    const bool is_number = isdigit((unsigned char)text[0]);
    size_t length = 0;
    while (is_word_character(text[length]) || (is_number && text[length] == '.')) {
        length++;
    }
    if (length > 0) {
        return length;
    }
    return starts_with(text, "->") ? 2 : 1;
}

List split_tokens(const char *text) {
    List tokens = {0};
    while (*text != '\0') {
        const size_t length = token_length(text);
        list_add(&tokens, slice(text, length));
        text += length;
    }
    return tokens;
}

const char *neighbour(const List *tokens, size_t index, int direction) {
    for (index += (size_t)direction; index < tokens->count; index += (size_t)direction) {
        const char *token = tokens->items[index];
        if (!isspace((unsigned char)token[0])) {
            return token;
        }
    }
    return "";
}
