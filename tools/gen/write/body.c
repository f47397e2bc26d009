#include "write/body.h"

#include "write/scope.h"
#include "write/suggest.h"

#include <string.h>

typedef struct Writer {
    Catalog *catalog;
    Description *description;
    size_t suggestions;
} Writer;

/* A member, or something that it holds or leads to. Each step inwards works on a copy. */
typedef struct Spot {
    Writer *writer;
    const Scope *scope;
    const Field *field;
    Annotations stated; /* what is left of them */
    const char *path;   /* "self->rows[i]" */
    CXType type;
    const char *index; /* of the innermost loop over this member, or NULL */
    unsigned loops;
    int indent;
    bool lacks_condition; /* it is in a union, and nothing has said when it is in use */
} Spot;

static void write_value(Spot spot);
static void write_members(Spot around, const Record *record, const char *prefix);

static _Noreturn void refuse(const Spot *spot, const char *cause) {
    fail_at(place_of(spot->field->cursor), "'%s' %s", spot->path, cause);
}

/* With a reason, the line is a suggestion. */
static void add_line(const Spot *spot, const char *reason, const char *code) {
    if (reason != NULL) {
        report(place_of(spot->field->cursor), "warning", "unconfirmed in %s: %s (%s)",
               spot->writer->description->name,
               slice(code, strlen(code) - 1 - ends_with(code, "{")), reason);
        spot->writer->suggestions++;
        code = format(UNCONFIRMED " %s /* %s */", code, reason);
    }
    list_add(&spot->scope->current->lines, format("%*s%s", 4 * spot->indent, "", code));
}

static void open_block(Spot *spot, const char *reason, const char *head) {
    add_line(spot, reason, format("%s {", head));
    spot->indent++;
}

static void close_blocks(Spot *spot, int indent) {
    while (spot->indent > indent) {
        spot->indent--;
        add_line(spot, NULL, "}");
    }
}

static Expression resolved(const Spot *spot, const char *source) {
    return resolve(spot->scope, spot->writer->catalog->names, source, spot->loops);
}

static const char *use_type(const Spot *spot, const Record *record) {
    Description *used = description_of(spot->writer->catalog, record);
    list_add(&spot->writer->description->uses, used);
    return used->name;
}

/* Types without pointers get an empty description, so that they can be roots too. */
static void reach_type(const Spot *spot, CXType type) {
    while (is_array(type)) {
        type = target_of(type);
    }
    const Record *record = record_of(type);
    if (record != NULL && has_name(record) && !type_needs_statements(type) &&
        !clang_Location_isInSystemHeader(clang_getCursorLocation(record->cursor))) {
        description_of(spot->writer->catalog, record);
    }
}

static const Shape *stated_shape(const Spot *spot) {
    return spot->stated.shapes.count > 0 ? spot->stated.shapes.items[0] : NULL;
}

static Shape take_shape(Spot *spot) {
    const Shape *stated = stated_shape(spot);
    if (stated != NULL) {
        spot->stated.shapes.items++;
        spot->stated.shapes.count--;
        return *stated;
    }
    const Scope *named = spot->scope;
    while (named->is_anonymous) {
        named = named->outer;
    }
    return suggest_shape(&(Question){named->record, spot->field, spot->type, spot->index});
}

static void require_no_more_shapes(const Spot *spot) {
    if (stated_shape(spot) != NULL) {
        refuse(spot, "has more annotations than levels of pointers");
    }
}

static bool is_output(const Spot *spot) {
    return spot->stated.direction == DIRECTION_OUT || spot->stated.direction == DIRECTION_SCRATCH;
}

static const char *flag_of(const Spot *spot) {
    static const char *const flags[] = {"", ", FERRY_IN", ", FERRY_OUT", ", FERRY_SCRATCH"};
    return flags[spot->stated.direction];
}

static void require_no_output(const Spot *spot) {
    if (is_output(spot)) {
        refuse(spot, "cannot be output or scratch: only an array without pointers can");
    }
}

/* The flag for a statement that cannot take FERRY_OUT or FERRY_SCRATCH. */
static const char *input_flag_of(const Spot *spot) {
    require_no_output(spot);
    return flag_of(spot);
}

static void write_elements(Spot spot, const char *count) {
    const int indent = spot.indent;
    spot.index = index_name(spot.loops++);
    open_block(&spot, NULL, format("FERRY_FOR (%s, %s)", spot.index, count));
    spot.path = format("%s[%s]", spot.path, spot.index);
    spot.type = target_of(spot.type);
    write_value(spot);
    close_blocks(&spot, indent);
}

static bool elements_need_statements(const Spot *spot) {
    return stated_shape(spot) != NULL || type_needs_statements(target_of(spot->type));
}

/* What the elements of a pointer's array hold. A NULL array has none, whatever its count. */
static void write_targets(Spot spot, const char *count) {
    const int indent = spot.indent;
    const Record *record = record_of(target_of(spot.type));
    open_block(&spot, NULL, format("if (%s != NULL)", spot.path));
    if (record != NULL && !has_name(record) && equals(count, "1")) {
        require_no_more_shapes(&spot);
        require_no_output(&spot);
        write_members(spot, record, format("%s->", spot.path));
    } else {
        write_elements(spot, count);
    }
    close_blocks(&spot, indent);
}

static const char *elements_in(const Spot *spot, const char *bytes) {
    const Record *record = record_of(target_of(spot->type));
    if (record != NULL && record->fields.count > 0 &&
        is_flexible(record->fields.items[record->fields.count - 1])) {
        return "1";
    }
    return format("(size_t)(%s) / sizeof %s[0]", bytes, spot->path);
}

/* An empty structure may lack the array that holds the count as well. */
static const char *guarded(const Spot *spot, Expression extent) {
    if (extent.reads_through_pointer && spot->index == NULL && !is_output(spot)) {
        return format("%s != NULL ? %s : 0", spot->path, extent.text);
    }
    return extent.text;
}

static void write_array(Spot spot, Shape shape) {
    const CXType target = target_of(spot.type);
    if (!has_size(target) && shape.kind == SHAPE_COUNT && target.kind != CXType_Void) {
        refuse(&spot, "has a count, but what it points to has no size");
    }
    const bool in_bytes = shape.kind == SHAPE_SIZE || target.kind == CXType_Void;
    const Expression extent = resolved(&spot, shape.extent);
    const char *arguments = format("%s, %s", spot.path, guarded(&spot, extent));
    const Record *record = record_of(target);
    const bool goes_on = elements_need_statements(&spot);
    if (goes_on && !in_bytes && record != NULL && has_name(record) && !stated_shape(&spot)) {
        add_line(&spot, shape.reason,
                 format("FERRY_OBJECTS(%s, %s%s);", use_type(&spot, record), arguments,
                        input_flag_of(&spot)));
        return;
    }
    const char *flag = goes_on && is_output(&spot) ? "" : flag_of(&spot);
    add_line(&spot, shape.reason,
             format("FERRY_%s(%s%s);", in_bytes ? "BYTES" : "ARRAY", arguments, flag));
    reach_type(&spot, target);
    if (goes_on) {
        write_targets(spot, in_bytes ? elements_in(&spot, extent.text) : extent.text);
    }
}

static void write_object(Spot spot, Shape shape) {
    const Record *record = record_of(target_of(spot.type));
    if (!has_size(target_of(spot.type))) {
        refuse(&spot, "is annotated as one object, but what it points to has no size");
    }
    if (record == NULL || !has_name(record) || is_output(&spot)) {
        write_array(spot, (Shape){SHAPE_COUNT, "1", shape.reason});
        return;
    }
    require_no_more_shapes(&spot);
    add_line(&spot, shape.reason,
             format("FERRY_OBJECT(%s, %s%s);", use_type(&spot, record), spot.path, flag_of(&spot)));
}

static void write_host_only(const Spot *spot, const char *reason) {
    require_no_more_shapes(spot);
    if (clang_Cursor_isBitField(spot->field->cursor) || is_anonymous(spot->field) ||
        is_flexible(spot->field)) {
        refuse(spot, "cannot be host-only: that takes a named member with an address and a size");
    }
    add_line(spot, reason, format("FERRY_HOST_ONLY(%s);", spot->path));
}

static void write_string(const Spot *spot, const char *reason) {
    if (!is_integer(target_of(spot->type))) {
        refuse(spot, "is annotated as a string, but does not point to characters");
    }
    require_no_more_shapes(spot);
    add_line(spot, reason, format("FERRY_STRING(%s%s);", spot->path, input_flag_of(spot)));
}

static void write_reference(const Spot *spot, bool or_null) {
    require_no_more_shapes(spot);
    const char *flags = input_flag_of(spot);
    if (or_null) {
        flags = *flags == '\0' ? ", FERRY_OR_NULL" : ", FERRY_OR_NULL | FERRY_IN";
    }
    add_line(spot, NULL, format("FERRY_REFERENCE(%s%s);", spot->path, flags));
}

static void write_pointer(Spot spot) {
    const Shape shape = take_shape(&spot);
    switch (shape.kind) {
    case SHAPE_COUNT:
    case SHAPE_SIZE:
        write_array(spot, shape);
        break;
    case SHAPE_STRING:
        write_string(&spot, shape.reason);
        break;
    case SHAPE_OBJECT:
        write_object(spot, shape);
        break;
    case SHAPE_REFERENCE:
    case SHAPE_REFERENCE_OR_NULL:
        write_reference(&spot, shape.kind == SHAPE_REFERENCE_OR_NULL);
        break;
    case SHAPE_HOST_ONLY:
        write_host_only(&spot, shape.reason);
        break;
    }
}

static bool is_extent(const Shape *shape) {
    return shape->kind == SHAPE_COUNT || shape->kind == SHAPE_SIZE;
}

static bool is_reference(const Shape *shape) {
    return shape && (shape->kind == SHAPE_REFERENCE || shape->kind == SHAPE_REFERENCE_OR_NULL);
}

static bool is_tail(const Spot *spot) {
    if (!is_array(spot->type) || spot->index != NULL) {
        return false;
    }
    const Shape *stated = stated_shape(spot);
    return is_flexible(spot->field) ||
           (may_be_flexible(spot->field) && (stated == NULL || is_extent(stated)));
}

static void write_tail(Spot spot) {
    const Shape shape = take_shape(&spot);
    if (!is_extent(&shape)) {
        refuse(&spot, "is a flexible array member, so its first annotation is a count or a size");
    }
    const char *count = resolved(&spot, shape.extent).text;
    if (shape.kind == SHAPE_SIZE) {
        count = elements_in(&spot, count);
    }
    add_line(&spot, shape.reason, format("FERRY_TAIL(%s, %s);", spot.path, count));
    reach_type(&spot, spot.type);
    if (elements_need_statements(&spot) || spot.stated.direction != BOTH_WAYS) {
        write_elements(spot, count);
    }
}

static void write_embedded(Spot spot, const Record *record) {
    require_no_more_shapes(&spot);
    const char *flag = input_flag_of(&spot);
    if (is_anonymous(spot.field)) {
        write_members(spot, record, spot.scope->prefix);
    } else if (record->is_union || !has_name(record)) {
        /* In place, because the tag of a union lies outside it. */
        write_members(spot, record, format("%s.", spot.path));
    } else {
        add_line(&spot, NULL,
                 format("FERRY_MEMBER(%s, %s%s);", use_type(&spot, record), spot.path, flag));
    }
}

static void open_condition(Spot *spot) {
    const char *condition = spot->stated.condition;
    const char *reason = NULL;
    if (condition == NULL && spot->lacks_condition && !is_anonymous(spot->field)) {
        List outer = {0};
        for (const Scope *scope = spot->scope; scope != NULL; scope = scope->outer) {
            list_add(&outer, scope->record);
        }
        condition = suggest_condition(spot->field, &outer);
        reason = "it shares a union";
    }
    if (condition != NULL) {
        open_block(spot, reason, format("if (%s)", resolved(spot, condition).text));
        spot->stated.condition = NULL;
        spot->lacks_condition = false;
    }
}

static void write_value(Spot spot) {
    const int indent = spot.indent;
    const Shape *stated = stated_shape(&spot);
    const bool is_host_only = stated ? stated->kind == SHAPE_HOST_ONLY
                                     : is_host_resource(spot.field) && !is_flexible(spot.field);
    if (is_array(spot.type) && !is_tail(&spot) && !is_host_only) {
        write_elements(spot, format("sizeof %s / sizeof %s[0]", spot.path, spot.path));
        return;
    }
    open_condition(&spot);
    if (is_host_only) {
        write_host_only(&spot,
                        stated ? take_shape(&spot).reason : "it belongs to the host's system");
    } else if (is_array(spot.type)) {
        write_tail(spot);
    } else if (is_pointer(spot.type) || (is_integer(spot.type) && is_reference(stated))) {
        write_pointer(spot);
    } else if (record_of(spot.type) != NULL) {
        write_embedded(spot, record_of(spot.type));
    } else {
        refuse(&spot, "has an annotation for a pointer, but is not one");
    }
    close_blocks(&spot, indent);
}

static void write_member(Spot spot, const Field *field) {
    const Direction inherited = spot.stated.direction;
    spot.field = field;
    spot.stated = read_annotations(field);
    if (spot.stated.direction == BOTH_WAYS && holds_pointers(field->type)) {
        spot.stated.direction = inherited;
    }
    spot.path = format("%s%s", spot.scope->prefix, field->name);
    spot.type = field->type;
    spot.index = NULL;
    spot.lacks_condition |= field->owner->is_union && field->owner->fields.count > 1;
    if (needs_statements(field)) {
        write_value(spot);
    } else {
        reach_type(&spot, field->type);
    }
}

static void write_members(Spot around, const Record *record, const char *prefix) {
    Scope scope = {
        .record = record,
        .prefix = prefix,
        .is_anonymous = around.field != NULL && is_anonymous(around.field),
        .outer = around.scope,
        .blocks = allocate(record->fields.count * sizeof(Block)),
    };
    around.scope = &scope;
    for (size_t i = 0; i < record->fields.count; i++) {
        scope.current = &scope.blocks[i];
        scope.current->field = record->fields.items[i];
        write_member(around, scope.current->field);
    }
    place_blocks(&scope,
                 scope.outer ? &scope.outer->current->lines : &around.writer->description->lines);
}

size_t write_body(Catalog *catalog, Description *description) {
    Writer writer = {catalog, description, 0};
    write_members((Spot){.writer = &writer, .indent = 1}, description->record, "self->");
    return writer.suggestions;
}
