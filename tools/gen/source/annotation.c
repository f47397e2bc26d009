#include "source/annotation.h"

#include "source/spelled_bound.h"

#include <string.h>

static const char *const shape_keys[] = {
    [SHAPE_COUNT] = "count",         [SHAPE_SIZE] = "size",
    [SHAPE_STRING] = "string",       [SHAPE_OBJECT] = "object",
    [SHAPE_REFERENCE] = "reference", [SHAPE_REFERENCE_OR_NULL] = "reference_or_null",
    [SHAPE_HOST_ONLY] = "host_only",
};

static const char *const direction_keys[] = {
    [BOTH_WAYS] = "",
    [DIRECTION_IN] = "in",
    [DIRECTION_OUT] = "out",
    [DIRECTION_SCRATCH] = "scratch",
};

static void add_shape(Annotations *annotations, ShapeKind kind, const char *extent) {
    Shape *shape = NEW(Shape);
    *shape = (Shape){kind, extent, NULL};
    list_add(&annotations->shapes, shape);
}

/* A note is "key:value". */
static const char *value_for(const char *note, const char *key) {
    return starts_with(note, key) && note[strlen(key)] == ':' ? note + strlen(key) + 1 : NULL;
}

static bool read_bound(Annotations *annotations, const char *note) {
    const char *count = value_for(note, "counted_by");
    const char *size = value_for(note, "sized_by");
    if (count != NULL || size != NULL) {
        add_shape(annotations, count ? SHAPE_COUNT : SHAPE_SIZE, count ? count : size);
    }
    return count != NULL || size != NULL;
}

static void read_note(Annotations *annotations, const char *note, const Field *field) {
    for (ShapeKind kind = SHAPE_COUNT; kind <= SHAPE_HOST_ONLY; kind++) {
        const char *extent = value_for(note, shape_keys[kind]);
        if (extent != NULL) {
            add_shape(annotations, kind, extent);
        }
    }
    for (Direction direction = DIRECTION_IN; direction <= DIRECTION_SCRATCH; direction++) {
        if (value_for(note, direction_keys[direction]) == NULL) {
            continue;
        }
        if (annotations->direction != BOTH_WAYS) {
            fail_at(place_of(field->cursor), "'%s' has two directions", field->name);
        }
        annotations->direction = direction;
    }
    const char *condition = value_for(note, "when");
    if (condition != NULL) {
        if (annotations->condition != NULL) {
            fail_at(place_of(field->cursor), "'%s' has two conditions", field->name);
        }
        annotations->condition = condition;
    }
}

static void add_notes(List *notes, CXCursor declaration) {
    const List children = children_of(declaration);
    for (size_t i = 0; i < children.count; i++) {
        const CXCursor child = cursor_at(&children, i);
        const char *note =
            child.kind == CXCursor_AnnotateAttr ? value_for(name_of(child), "ferry") : NULL;
        if (note != NULL) {
            list_add(notes, note);
        }
    }
}

Annotations read_annotations(const Field *field) {
    List notes = {0};
    add_notes(&notes, field->cursor);
    /* What follows the closing brace of an anonymous member belongs to its type. */
    if (is_anonymous(field)) {
        add_notes(&notes, record_of(field->type)->cursor);
    }
    /* The compilers' own attributes always speak of the outermost level. */
    Annotations annotations = {0};
    bool has_bound = false;
    for (size_t i = 0; i < notes.count && !has_bound; i++) {
        has_bound = read_bound(&annotations, notes.items[i]);
    }
    if (!has_bound && (is_pointer(field->type) || is_array(field->type))) {
        const char *spelled = spelled_bound(field);
        if (spelled != NULL) {
            read_bound(&annotations, spelled);
        }
    }
    for (size_t i = 0; i < notes.count; i++) {
        read_note(&annotations, notes.items[i], field);
    }
    return annotations;
}

bool needs_statements(const Field *field) {
    if (is_flexible(field) || may_be_flexible(field) || type_needs_statements(field->type)) {
        return true;
    }
    const Annotations annotations = read_annotations(field);
    return annotations.shapes.count > 0 || annotations.direction != BOTH_WAYS;
}

bool type_needs_statements(CXType type) {
    if (holds_pointers(type)) {
        return true;
    }
    if (is_array(type)) {
        return type_needs_statements(target_of(type));
    }
    Record *record = record_of(type);
    if (record == NULL) {
        return false;
    }
    for (size_t i = 0; i < record->fields.count && !record->is_plain; i++) {
        if (needs_statements(record->fields.items[i])) {
            return true;
        }
    }
    record->is_plain = true;
    return false;
}
