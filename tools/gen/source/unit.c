#include "source/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* It exists in memory only. */
static const char main_file[] = "ferry-gen-input.c";

/* The leak checkers find libclang's memory through these. */
static CXIndex volatile clang_index;
static CXTranslationUnit volatile parsed_unit;

const char *include_line(const char *path) {
    if (strpbrk(path, "\"\r\n") != NULL || ends_with(path, "\\")) {
        fail("%s: an #include cannot name a path with a quotation mark, a line break or a final "
             "backslash",
             path);
    }
    return format("#include \"%s\"\n", path);
}

/* Turns an attribute that libclang may not know into an annotation that it keeps. Headers may also
 * take the short form, __counted_by, for granted. */
static void define_attribute(List *arguments, const char *name, const char *annotation) {
    const char *meaning = format("annotate(\"ferry:%s:\" #x)", annotation);
    list_add(arguments, format("-D%s(x)=%s", name, meaning));
    list_add(arguments, format("-D__%s__(x)=%s", name, meaning));
    list_add(arguments, format("-D__%s(x)=__attribute__((%s))", name, meaning));
}

static List arguments_for(const List *flags) {
    List arguments = {0};
    list_add(&arguments, "-DFERRY_GEN_");
    define_attribute(&arguments, "counted_by", "counted_by");
    define_attribute(&arguments, "counted_by_or_null", "counted_by");
    define_attribute(&arguments, "sized_by", "sized_by");
    define_attribute(&arguments, "sized_by_or_null", "sized_by");
    list_add_all(&arguments, flags);
    list_add(&arguments, "-w");
    list_add(&arguments, "-fparse-all-comments");
    list_add(&arguments, "-fretain-comments-from-system-headers");
    list_add(&arguments, "-xc");
    return arguments;
}

static void print_diagnostics(CXDiagnosticSet set) {
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(set); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(set, i);
        const char *text = take_string(clang_formatDiagnostic(
            diagnostic, CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn));
        if (strstr(text, "in file included from") == NULL || strstr(text, main_file) == NULL) {
            fprintf(stderr, "%s\n", starts_with(text, "./") ? text + 2 : text);
        }
        print_diagnostics(clang_getChildDiagnostics(diagnostic));
        clang_disposeDiagnostic(diagnostic);
    }
}

static bool has_errors(CXDiagnosticSet set) {
    bool found = false;
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(set); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(set, i);
        found |= clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
        clang_disposeDiagnostic(diagnostic);
    }
    return found;
}

CXTranslationUnit parse_headers(const List *headers, const List *flags) {
    List lines = {0};
    for (size_t i = 0; i < headers->count; i++) {
        list_add(&lines, include_line(headers->items[i]));
    }
    const char *text = join(&lines, "");
    struct CXUnsavedFile source = {main_file, text, strlen(text)};
    const List arguments = arguments_for(flags);
    CXTranslationUnit unit = NULL;
    clang_index = clang_createIndex(0, 0);
    const enum CXErrorCode error = clang_parseTranslationUnit2(
        clang_index, main_file, (const char *const *)arguments.items, (int)arguments.count, &source,
        1, CXTranslationUnit_DetailedPreprocessingRecord, &unit);
    if (error != CXError_Success) {
        fail("libclang cannot parse C with these flags: %s", join(flags, " "));
    }
    parsed_unit = unit;
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit);
    if (has_errors(diagnostics)) {
        print_diagnostics(diagnostics);
        fail("cannot parse %s as C", join(headers, ", "));
    }
    return unit;
}

static void add_file(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData files) {
    (void)stack;
    (void)depth;
    const char *name = file_name(file);
    if (!equals(name, main_file)) {
        list_add(files, name);
    }
}

List files_of(CXTranslationUnit unit) {
    List files = {0};
    clang_getInclusions(unit, add_file, &files);
    return files;
}
