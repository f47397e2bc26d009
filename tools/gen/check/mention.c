#include "check/mention.h"

#include "source/names.h"

#include <ferry/describe.h>

/* The arguments of ferry_declare, and the members of ferry_site. */
enum { ARGUMENT_SITE = 1, ARGUMENT_PLACE = 2, ARGUMENT_TYPE = 3 };
enum { SITE_STATEMENT = 0, SITE_FLAGS = 1 };

typedef struct Reader {
    const Table *by_name;
    Described *described;
} Reader;

/* The first function or variable that the expression names, or a null cursor. */
static CXCursor first_named_in(CXCursor expression) {
    if (expression.kind == CXCursor_DeclRefExpr) {
        return clang_getCursorReferenced(expression);
    }
    const List children = children_of(expression);
    CXCursor named = clang_getNullCursor();
    for (size_t i = 0; i < children.count && clang_Cursor_isNull(named); i++) {
        named = first_named_in(cursor_at(&children, i));
    }
    return named;
}

static unsigned site_value(CXCursor call, size_t member) {
    const CXCursor site = first_named_in(clang_Cursor_getArgument(call, ARGUMENT_SITE));
    const List values = children_of(clang_Cursor_getVarDeclInitializer(site));
    CXEvalResult result = clang_Cursor_Evaluate(cursor_at(&values, member));
    if (result == NULL) {
        fail_at(place_of(call), "this call of ferry_declare does not come from a statement");
    }
    const unsigned value = (unsigned)clang_EvalResult_getAsInt(result);
    clang_EvalResult_dispose(result);
    return value;
}

static bool brings_elements(ferry_statement statement, unsigned flags) {
    switch (statement) {
    case FERRY_STATEMENT_ARRAY:
    case FERRY_STATEMENT_VECTOR:
    case FERRY_STATEMENT_ARRAY_FROM:
    case FERRY_STATEMENT_PITCHED:
    case FERRY_STATEMENT_TAIL:
        return flags != FERRY_OUT && flags != FERRY_SCRATCH;
    default:
        return false;
    }
}

static void read_statement(const Reader *reader, CXCursor call) {
    const ferry_statement statement = (ferry_statement)site_value(call, SITE_STATEMENT);
    const CXCursor type_function = first_named_in(clang_Cursor_getArgument(call, ARGUMENT_TYPE));
    const char *type_name = type_name_in(name_of(type_function), "ferry_type_of_");
    Described *invoked = type_name == NULL ? NULL : table_get(reader->by_name, type_name);
    if (type_name != NULL && invoked == NULL) {
        fail_at(place_of(call), "the description of %s is announced, but not in these files",
                type_name);
    }
    const CXCursor self = clang_Cursor_getArgument(reader->described->function, 1);
    Path path = path_of(clang_Cursor_getArgument(call, ARGUMENT_PLACE), self);
    const bool is_member = statement == FERRY_STATEMENT_MEMBER;
    if (is_member && invoked != NULL && record_of(invoked->type) != NULL) {
        path = path_as(path, record_of(invoked->type));
    }
    /* ferry skips a type that is being described at that address already. */
    const bool is_skipped = is_member && invoked == reader->described && path.steps.count == 0;
    if (path.is_known && statement != FERRY_STATEMENT_PEEK && !is_skipped) {
        Mention *mention = NEW(Mention);
        *mention = (Mention){path.steps, brings_elements(statement, site_value(call, SITE_FLAGS)),
                             is_member, invoked};
        list_add(&reader->described->mentions, mention);
    }
}

static enum CXChildVisitResult find_statements(CXCursor cursor, CXCursor parent,
                                               CXClientData reader) {
    (void)parent;
    if (cursor.kind == CXCursor_CallExpr && equals(name_of(cursor), "ferry_declare")) {
        read_statement(reader, cursor);
        return CXChildVisit_Continue;
    }
    /* The compile-time checks are most of each statement. */
    return cursor.kind == CXCursor_StaticAssert ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

List read_descriptions(CXTranslationUnit unit) {
    List descriptions = {0};
    Table by_name = {0};
    const List declarations = children_of(clang_getTranslationUnitCursor(unit));
    for (size_t i = 0; i < declarations.count; i++) {
        const CXCursor cursor = cursor_at(&declarations, i);
        if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor)) {
            continue;
        }
        const char *name = type_name_in(name_of(cursor), "ferry_describe_");
        if (name != NULL) {
            const CXType self = bare_type(clang_getCursorType(clang_Cursor_getArgument(cursor, 1)));
            Described *described = NEW(Described);
            *described = (Described){.name = name, .function = cursor, .type = target_of(self)};
            list_add(&descriptions, described);
            table_add(&by_name, name, described);
        }
    }
    for (size_t i = 0; i < descriptions.count; i++) {
        Reader reader = {&by_name, descriptions.items[i]};
        clang_visitChildren(reader.described->function, find_statements, &reader);
    }
    return descriptions;
}
