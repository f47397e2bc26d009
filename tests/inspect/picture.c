/* ferry_write_dot. render.py passes what some of these cases print through Graphviz. */
#include "written.h"

static const char *printed(ferry_copy *copy) {
    const char *text = written(ferry_write_dot, copy);
    CHECK(fputs(text, stdout) >= 0);
    return text;
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (const char *at = strstr(text, part); at != NULL; at = strstr(at + 1, part)) {
        count++;
    }
    return count;
}

static void every_kind_of_statement(void) {
    const char *text = printed(uploaded_medley());
    CHECK(occurrences(text, "shape=plain") == 3);
    CHECK(occurrences(text, " -> ") == 10 && occurrences(text, "style=dashed") == 2);
    CHECK(strstr(text, "in &#183; 1 NULL &#183; 3 shared") != NULL);
    CHECK(strstr(text, "1 array, 2,400 bytes") != NULL && strstr(text, "1 matrix, 60") != NULL);
}

static void a_long_list_is_one_table(void) {
    Node *nodes = make_chain(100000);
    const char *text = printed(UPLOADED(Node, nodes));
    CHECK(strstr(text, "100,000 &#215; 16 bytes") != NULL);
    CHECK(occurrences(text, "shape=plain") == 1 && occurrences(text, "&#8594; Node") == 1);
    free(nodes);
}

static void an_empty_copy(void) {
    const Node node = {NULL, 0};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Node, &node, 0, NULL));
    CHECK(occurrences(printed(copy), "shape=plain") == 0);
}

typedef struct Texts {
    const char *a[3];
    const char *b[3];
    const char *c[3];
} Texts;

FERRY_DESCRIBE(Texts, self) {
    FERRY_FOR (i, 3) {
        FERRY_STRING(self->a[i]);
        FERRY_STRING(self->b[i < '"' ? i & 3 : 0]);
        FERRY_STRING(self->c[i]);
    }
}

/* render.py has what each must look like. */
static void awkward_text(void) {
    const Texts texts = {
        {"\"a\" <b>{c|d}</b> ]]>", "&amp; &#65; & \\N \\n \\", ""},
        {"line\nbreak\t\x7f", "\xff\xc0\x80\xed\xa0\x80\xef\xbf\xbf\xe2\x82", "Grüße, 日本"},
        {"xääääääääääääääääääää", "\xf4\x90\x80\x80\xc2\x85", "0123456789012345678901234567890"}};
    ferry_type type = *FERRY_TYPE(Texts);
    type.name = "Pair<\"&\\G\n>";
    const char *text = printed(uploaded(&type, &texts, NULL));
    CHECK(strstr(text, "Pair&lt;&quot;&amp;\\\\G\\\\x0a&gt;") != NULL);
    CHECK(strstr(text, "<b>{") == NULL && strchr(text, '\xff') == NULL);
}

static void bad_files(void) {
    check_bad_files(ferry_write_dot);
}

TEST_MAIN(TEST_CASE(every_kind_of_statement), TEST_CASE(a_long_list_is_one_table),
          TEST_CASE(an_empty_copy), TEST_CASE(awkward_text), TEST_CASE(bad_files))
