#include "check/coverage.h"

#include "check/mention.h"

/* A statement whose first `taken` steps lead to the place in question. */
typedef struct Match {
    const Mention *mention;
    size_t taken;
    bool is_borrowed; /* from an invoked description, not the one being checked */
} Match;

typedef struct Checker {
    const Described *described;
    size_t omissions;
} Checker;

/* Something inside, or reached from, the described type. */
typedef struct Place {
    CXType type;
    const char *path;
    CXCursor member;
    bool is_flexible;
    List matches;
} Place;

static void check_place(Checker *checker, Place place);

static void add_match(List *matches, Match match) {
    Match *copy = NEW(Match);
    *copy = match;
    list_add(matches, copy);
}

static void add_statements(List *matches, const Described *described, bool is_borrowed) {
    for (size_t i = 0; i < described->mentions.count; i++) {
        add_match(matches, (Match){described->mentions.items[i], 0, is_borrowed});
    }
}

/* NULL if the statement is about the place itself. */
static const Step *next_step(const Match *match) {
    const List *steps = &match->mention->steps;
    return match->taken < steps->count ? steps->items[match->taken] : NULL;
}

static bool steps_agree(const Step *one, const Step *other) {
    if (one->member != NULL || other->member != NULL) {
        return one->member != NULL && other->member != NULL && equals(one->member, other->member);
    }
    return one->index == other->index || one->index == ANY_INDEX || other->index == ANY_INDEX;
}

static List matches_after(const List *matches, Step step) {
    List remaining = {0};
    for (size_t i = 0; i < matches->count; i++) {
        const Match *match = matches->items[i];
        if (next_step(match) != NULL && steps_agree(next_step(match), &step)) {
            add_match(&remaining, (Match){match->mention, match->taken + 1, match->is_borrowed});
        }
    }
    return remaining;
}

static bool goes_further(const List *matches) {
    for (size_t i = 0; i < matches->count; i++) {
        const Match *match = matches->items[i];
        if (next_step(match) != NULL && !match->is_borrowed) {
            return true;
        }
    }
    return false;
}

static void check_members(Checker *checker, const Place *place, const char *prefix) {
    const Record *record = record_of(place->type);
    for (size_t i = 0; i < record->fields.count; i++) {
        const Field *field = record->fields.items[i];
        Place inner = {field->type, format("%s%s", prefix, field->name), field->cursor,
                       is_flexible(field), place->matches};
        if (is_anonymous(field)) {
            check_members(checker, &inner, prefix);
        } else if (holds_pointers(field->type) || inner.is_flexible) {
            inner.matches = matches_after(&place->matches, (Step){field->name, 0});
            check_place(checker, inner);
        }
    }
}

static Place element_at(const Place *place, long long index) {
    const char *path =
        format("%s[%s]", place->path, index == ANY_INDEX ? "" : format("%lld", index));
    return (Place){target_of(place->type), path, place->member, false,
                   matches_after(&place->matches, (Step){NULL, index})};
}

/* Statements may name the elements of a fixed array one by one. */
static void check_fixed_array(Checker *checker, const Place *place) {
    long long highest = ANY_INDEX;
    for (size_t i = 0; i < place->matches.count; i++) {
        const Step *step = next_step(place->matches.items[i]);
        if (step != NULL && step->member == NULL && step->index > highest) {
            highest = step->index;
        }
    }
    if (highest == ANY_INDEX) {
        check_place(checker, element_at(place, ANY_INDEX));
        return;
    }
    const size_t before = checker->omissions;
    const long long size = clang_getArraySize(place->type);
    for (long long i = 0; i < size && i <= highest + 1 && checker->omissions == before; i++) {
        check_place(checker, element_at(place, i));
    }
}

/* A parent may describe the members of a child whose lengths only it knows. */
static void check_invoked(Checker *checker, const Place *place, const Mention *mention) {
    Place target = mention->is_member ? *place : element_at(place, ANY_INDEX);
    if (record_of(target.type) != record_of(mention->invoked->type) ||
        !goes_further(&target.matches)) {
        return;
    }
    List matches = {0};
    for (size_t i = 0; i < target.matches.count; i++) {
        if (next_step(target.matches.items[i]) != NULL) {
            list_add(&matches, target.matches.items[i]);
        }
    }
    add_statements(&matches, mention->invoked, true);
    target.matches = matches;
    check_place(checker, target);
}

static void report_omission(Checker *checker, const Place *place) {
    const Described *described = checker->described;
    report(place_of(place->member), "error", "no statement of %s mentions '%s' (%s)",
           described->name, place->path, place_of(described->function));
    checker->omissions++;
}

/* Gives whether any statement is about the place itself. */
static bool check_statements(Checker *checker, const Place *place) {
    bool is_mentioned = false;
    bool brings_elements = false;
    const Mention *invoking = NULL;
    for (size_t i = 0; i < place->matches.count; i++) {
        const Match *match = place->matches.items[i];
        if (next_step(match) == NULL) {
            is_mentioned = true;
            brings_elements |= match->mention->brings_elements;
            invoking = match->mention->invoked != NULL ? match->mention : invoking;
        }
    }
    if (invoking != NULL) {
        check_invoked(checker, place, invoking);
    } else if (brings_elements) {
        check_place(checker, element_at(place, ANY_INDEX));
    }
    return is_mentioned;
}

static void check_place(Checker *checker, Place place) {
    if ((!holds_pointers(place.type) && !place.is_flexible) || check_statements(checker, &place)) {
        return;
    }
    if (is_pointer(place.type) || place.is_flexible) {
        report_omission(checker, &place);
    } else if (is_array(place.type)) {
        check_fixed_array(checker, &place);
    } else {
        const bool is_self = equals(place.path, "(*self)");
        check_members(checker, &place, is_self ? "self->" : format("%s.", place.path));
    }
}

static bool lies_below(const Mention *inner, const Mention *outer) {
    bool below = inner->steps.count > outer->steps.count;
    for (size_t i = 0; i < outer->steps.count && below; i++) {
        below = steps_agree(inner->steps.items[i], outer->steps.items[i]);
    }
    return below;
}

static void note_invocations(const Described *described) {
    const List *mentions = &described->mentions;
    for (size_t i = 0; i < mentions->count; i++) {
        const Mention *mention = mentions->items[i];
        if (mention->invoked == NULL) {
            continue;
        }
        bool completes = false;
        for (size_t k = 0; k < mentions->count; k++) {
            completes |= lies_below(mentions->items[k], mention);
        }
        completes &= mention->invoked != described;
        mention->invoked->is_completed |= completes;
        mention->invoked->stands_alone |= !completes;
    }
}

size_t report_omissions(const List *descriptions) {
    for (size_t i = 0; i < descriptions->count; i++) {
        note_invocations(descriptions->items[i]);
    }
    Checker checker = {0};
    for (size_t i = 0; i < descriptions->count; i++) {
        const Described *described = descriptions->items[i];
        if (described->stands_alone || !described->is_completed) {
            Place self = {described->type, "(*self)", described->function, false, {0}};
            add_statements(&self.matches, described, false);
            checker.described = described;
            check_place(&checker, self);
        }
    }
    return checker.omissions;
}
