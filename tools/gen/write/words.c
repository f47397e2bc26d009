#include "write/words.h"

#include <ctype.h>
#include <string.h>

#define COUNT_WORDS "n nb nr num number count cnt len length size sz bytes nbytes"

List words_of(const char *name) {
    List words = {0};
    while (*(name += strspn(name, "_")) != '\0') {
        size_t length = 1;
        while (
            name[length] != '\0' && name[length] != '_' &&
            !(isupper((unsigned char)name[length]) && islower((unsigned char)name[length - 1]))) {
            length++;
        }
        char *word = slice(name, length);
        for (char *c = word; *c != '\0'; c++) {
            *c = (char)tolower((unsigned char)*c);
        }
        list_add(&words, word);
        name += length;
    }
    return words;
}

static const char *glued(const char *name) {
    const List words = words_of(name);
    return join(&words, "");
}

/* The same for the singular and the plural, though rarely a word itself. */
static const char *stem_of(const char *word) {
    static const char *const endings[] = {"ices", "ex", "ix", "ies", "y", "ren"};
    size_t length = strlen(word);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        if (ends_with(word, endings[i]) && length > strlen(endings[i])) {
            return slice(word, length - strlen(endings[i]));
        }
    }
    while (length > 1 && strchr("es", word[length - 1]) != NULL) {
        length--;
    }
    return slice(word, length);
}

/* The stems of what remains of the name without a count word at one end. */
static List subjects_of(const char *count) {
    const char *name = glued(count);
    List subjects = {0};
    for (size_t cut = 1; cut < strlen(name); cut++) {
        if (is_among(slice(name, cut), COUNT_WORDS " numof numberof")) {
            list_add(&subjects, stem_of(name + cut));
        }
        if (is_among(name + cut, COUNT_WORDS)) {
            list_add(&subjects, stem_of(slice(name, cut)));
        }
    }
    return subjects;
}

static Likeness likeness_of_subject(const char *subject, const char *counted) {
    const char *whole = stem_of(glued(counted));
    if (equals(subject, whole)) {
        return LIKE_WHOLE_NAME;
    }
    const List words = words_of(counted);
    for (size_t i = 0; i < words.count; i++) {
        if (equals(subject, stem_of(words.items[i]))) {
            return LIKE_ONE_WORD;
        }
    }
    const bool long_enough = strlen(subject) >= 3 && strlen(whole) >= 3;
    const bool abbreviates = starts_with(whole, subject) || starts_with(subject, whole);
    return long_enough && abbreviates ? LIKE_ABBREVIATION : UNLIKE;
}

Likeness likeness(const char *count, const char *counted) {
    const List subjects = subjects_of(count);
    Likeness best = UNLIKE;
    for (size_t i = 0; i < subjects.count; i++) {
        const Likeness found = likeness_of_subject(subjects.items[i], counted);
        best = found > best ? found : best;
    }
    return best;
}

bool is_bare_count(const char *name) {
    return is_among(glued(name), COUNT_WORDS " l") || likeness(name, "elements") != UNLIKE;
}

bool has_word(const char *name, const char *words) {
    const List own = words_of(name);
    for (size_t i = 0; i < own.count; i++) {
        if (is_among(own.items[i], words)) {
            return true;
        }
    }
    return false;
}

bool has_count_word(const char *name) {
    return has_word(name, COUNT_WORDS);
}

bool is_plural(const char *name) {
    const char *word = glued(name);
    return (ends_with(word, "s") && !ends_with(word, "ss")) || ends_with(word, "children");
}
