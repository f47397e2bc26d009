#include "source/record.h"

/* Lists of records, by the hash of their cursors. */
static Table known_records;

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data) {
    Record *record = data;
    if (clang_Cursor_isBitField(cursor) && *name_of(cursor) == '\0') {
        return CXVisit_Continue;
    }
    Field *field = NEW(Field);
    *field = (Field){cursor, name_of(cursor), bare_type(clang_getCursorType(cursor)), record,
                     record->fields.count};
    /* Newer versions of libclang spell an anonymous member as its type and place. */
    if (!is_identifier(field->name) || split_tokens(field->name).count > 1) {
        field->name = "";
    }
    list_add(&record->fields, field);
    return CXVisit_Continue;
}

static void index_members(Record *record, const Field *member, const Field *outermost) {
    if (!is_anonymous(member)) {
        table_add(&record->members, member->name, outermost);
        return;
    }
    const List *inner = &record_of(member->type)->fields;
    for (size_t i = 0; i < inner->count; i++) {
        index_members(record, inner->items[i], outermost);
    }
}

/* The type of a struct without a tag is spelled as its typedef, or with its place. */
static const char *tag_of(CXCursor cursor, bool is_union) {
    const char *spelled = take_string(clang_getTypeSpelling(clang_getCursorType(cursor)));
    const char *name = name_of(cursor);
    const char *tagged = format("%s %s", is_union ? "union" : "struct", name);
    return is_identifier(name) && equals(spelled, tagged) ? name : NULL;
}

static Record *read_record(CXCursor cursor) {
    Record *record = NEW(Record);
    record->cursor = cursor;
    record->is_union = cursor.kind == CXCursor_UnionDecl;
    record->tag = tag_of(cursor, record->is_union);
    clang_Type_visitFields(clang_getCursorType(cursor), add_field, record);
    for (size_t i = 0; i < record->fields.count; i++) {
        const Field *field = record->fields.items[i];
        record->holds_pointers |= holds_pointers(field->type) || is_flexible(field);
        index_members(record, field, field);
    }
    return record;
}

Record *record_of(CXType type) {
    if (type.kind != CXType_Record || !has_size(type)) {
        return NULL;
    }
    const CXCursor cursor = clang_getCursorDefinition(clang_getTypeDeclaration(type));
    const char *key = format("%x", clang_hashCursor(cursor));
    if (table_get(&known_records, key) == NULL) {
        table_add(&known_records, key, NEW(List));
    }
    List *candidates = table_get(&known_records, key);
    for (size_t i = 0; i < candidates->count; i++) {
        Record *candidate = candidates->items[i];
        if (clang_equalCursors(candidate->cursor, cursor)) {
            return candidate;
        }
    }
    Record *record = read_record(cursor);
    list_add(candidates, record);
    return record;
}

const Field *find_member(const Record *record, const char *name) {
    const Field *field = table_get(&record->members, name);
    if (field != NULL && is_anonymous(field)) {
        return find_member(record_of(field->type), name);
    }
    return field;
}

bool is_anonymous(const Field *field) {
    return field->name[0] == '\0';
}

static bool is_last_array(const Field *field) {
    return is_array(field->type) && field->index + 1 == field->owner->fields.count;
}

bool is_flexible(const Field *field) {
    return is_last_array(field) && clang_getArraySize(field->type) <= 0;
}

bool may_be_flexible(const Field *field) {
    return is_last_array(field) && !field->owner->is_union &&
           clang_getCursorType(field->cursor).kind == CXType_ConstantArray &&
           clang_getArraySize(field->type) == 1;
}

bool holds_pointers(CXType type) {
    if (is_array(type)) {
        return holds_pointers(target_of(type));
    }
    const Record *record = record_of(type);
    return is_pointer(type) || (record != NULL && record->holds_pointers);
}
