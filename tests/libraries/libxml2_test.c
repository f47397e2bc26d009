/* libxml2 trees. The large one is the MIME database of Debian's shared-mime-info. */
#include "libxml2_ferry.h"
#include "on_device.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>

typedef struct Census {
    const xmlDoc *document;
    size_t globs;
    size_t compact_texts;
} Census;

static void check_namespaces(const xmlNs *ns) {
    for (; ns != NULL; ns = ns->next) {
        CHECK_ON_DEVICE(ns);
        CHECK_ON_DEVICE(ns->href);
    }
}

static void count_nodes(Census *census, const xmlNode *first, const void *parent);

static void count_element(Census *census, const xmlNode *element) {
    census->globs += strcmp((const char *)element->name, "glob") == 0;
    check_namespaces(element->ns);
    check_namespaces(element->nsDef);
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        CHECK_ON_DEVICE(attribute->name);
        count_nodes(census, attribute->children, attribute);
    }
    count_nodes(census, element->children, element);
}

static void count_nodes(Census *census, const xmlNode *first, const void *parent) {
    for (const xmlNode *node = first; node != NULL; node = node->next) {
        CHECK(node->parent == parent && node->doc == census->document);
        CHECK_NULL_OR_ON_DEVICE(node->name);
        if (node->type == XML_ELEMENT_NODE) {
            count_element(census, node);
        } else if (node->type == XML_TEXT_NODE) {
            CHECK_ON_DEVICE(node->content);
            census->compact_texts += node->content == (const xmlChar *)&node->properties;
        }
    }
}

static void take_census(void *argument) {
    Census *census = argument;
    CHECK(census->document->dict == NULL);
    count_nodes(census, census->document->children, census->document);
}

static void reverse_children(xmlNode *element) {
    xmlNode *first = element->children;
    element->children = element->last;
    element->last = first;
    for (xmlNode *node = first; node != NULL; node = node->prev) {
        xmlNode *next = node->next;
        node->next = node->prev;
        node->prev = next;
        if (node->type == XML_ELEMENT_NODE) {
            reverse_children(node);
        }
    }
}

static void reverse_tree(void *root) {
    reverse_children(root);
}

static size_t count_by_xpath(xmlDoc *document, const char *expression) {
    xmlXPathContext *context = xmlXPathNewContext(document);
    xmlXPathObject *result = xmlXPathEval((const xmlChar *)expression, context);
    CHECK(result != NULL && result->type == XPATH_NUMBER);
    const size_t count = (size_t)result->floatval;
    xmlXPathFreeObject(result);
    xmlXPathFreeContext(context);
    return count;
}

static xmlChar *print(xmlDoc *document) {
    xmlChar *text = NULL;
    int size = 0;
    xmlDocDumpMemory(document, &text, &size);
    CHECK(size > 0);
    return text;
}

static ferry_copy *upload(const xmlDoc *document) {
    ferry_copy *copy = NULL;
    CHECK(document != NULL);
    CHECK_OK(FERRY_UPLOAD(&copy, xmlDoc, document, 1, NULL));
    CHECK_OK(ferry_verify(copy));
    return copy;
}

/* Counts and reverses on the device. The host's own reversal must then restore the text. */
static Census count_and_reverse(xmlDoc *document) {
    ferry_copy *copy = upload(document);
    xmlChar *original = print(document);
    Census census = {FERRY_DEVICE(copy, document), 0, 0};
    CHECK_OK(ferry_sim_launch(take_census, &census));
    CHECK(census.globs == count_by_xpath(document, "count(//*[local-name() = 'glob'])"));

    xmlNode *root = xmlDocGetRootElement(document);
    const xmlNode *last = xmlLastElementChild(root);
    CHECK_OK(ferry_sim_launch(reverse_tree, FERRY_DEVICE(copy, root)));
    CHECK_OK(ferry_pull(copy, 0));
    ferry_free(copy);
    CHECK(xmlFirstElementChild(root) == last && xmlLastElementChild(root) != last);

    reverse_children(root);
    xmlChar *restored = print(document);
    CHECK(xmlStrEqual(restored, original));
    xmlFree(restored);
    xmlFree(original);
    xmlFreeDoc(document);
    return census;
}

static void kernels_count_and_reverse(void) {
    const Census census = count_and_reverse(xmlReadFile(DATA_FILE, NULL, XML_PARSE_NONET));
    CHECK(census.globs > 1000 && census.compact_texts == 0);
}

/* A tenth of the document is enough here, and keeps the test quick. */
static void compact_text_stays_in_its_node(void) {
    xmlDoc *document = xmlReadFile(DATA_FILE, NULL, XML_PARSE_NONET | XML_PARSE_COMPACT);
    xmlNode *root = xmlDocGetRootElement(document);
    for (size_t surplus = xmlChildElementCount(root) / 10 * 9; surplus > 0; surplus--) {
        xmlNode *element = xmlLastElementChild(root);
        xmlUnlinkNode(element);
        xmlFreeNode(element);
    }
    const Census census = count_and_reverse(document);
    CHECK(census.globs > 50 && census.compact_texts > 1000);
}

static xmlDoc *parse_every_kind_of_node(void) {
    static const char text[] = "<?xml version='1.0' encoding='UTF-8'?>"
                               "<!DOCTYPE root ["
                               "<!ELEMENT root (#PCDATA | glob | other)*>"
                               "<!ELEMENT other ((glob, glob?) | root)>"
                               "<!ATTLIST glob id ID #IMPLIED size (big | small) 'big'>"
                               "<!ENTITY greeting 'hello <other/>'>"
                               "<!-- in the DTD -->]>"
                               "<?target data?>"
                               "<root xmlns:n='urn:n' xml:lang='en'>"
                               "<glob id='a' n:b='c'/>&greeting;<![CDATA[<raw>]]><!-- note -->"
                               "<n:other>text<glob/></n:other></root>";
    return xmlReadMemory(text, sizeof text - 1, "memory.xml", NULL, XML_PARSE_NONET);
}

static void every_kind_of_node(void) {
    xmlDoc *document = parse_every_kind_of_node();
    CHECK(xmlXPathOrderDocElems(document) > 0);
    CHECK(count_and_reverse(document).globs == 2);
}

/* Node by node, because libxml2 takes a DTD without its hash tables for an empty one. */
static xmlBuffer *print_declarations_and_root(xmlDoc *document) {
    xmlBuffer *buffer = xmlBufferCreate();
    for (xmlNode *node = document->intSubset->children; node != NULL; node = node->next) {
        CHECK(xmlNodeDump(buffer, document, node, 0, 0) > 0);
    }
    CHECK(xmlNodeDump(buffer, document, xmlDocGetRootElement(document), 0, 0) > 0);
    return buffer;
}

static void a_download_prints_the_same(void) {
    xmlDoc *document = parse_every_kind_of_node();
    ferry_copy *copy = upload(document);
    xmlDoc *twin = NULL;
    CHECK_OK(FERRY_DOWNLOAD(&twin, xmlDoc, FERRY_DEVICE(copy, document), 1, NULL));
    ferry_free(copy);
    xmlBuffer *expected = print_declarations_and_root(document);
    xmlFreeDoc(document);
    xmlBuffer *actual = print_declarations_and_root(twin);
    CHECK(xmlStrEqual(xmlBufferContent(actual), xmlBufferContent(expected)));
    xmlBufferFree(actual);
    xmlBufferFree(expected);
    CHECK_OK(FERRY_DESTROY(xmlDoc, twin, 1, NULL));
}

static void an_unknown_tag_is_refused(void) {
    xmlDoc *document = parse_every_kind_of_node();
    xmlNode *root = xmlDocGetRootElement(document);
    root->type = XML_NOTATION_NODE;
    ferry_copy *copy = NULL;
    CHECK(FERRY_UPLOAD(&copy, xmlDoc, document, 1, NULL) == FERRY_E_DESCRIPTION);
    CHECK_SAYS("unknown type of libxml2 node");
    root->type = XML_ELEMENT_NODE;
    xmlFreeDoc(document);
}

TEST_MAIN(TEST_CASE(kernels_count_and_reverse), TEST_CASE(compact_text_stays_in_its_node),
          TEST_CASE(every_kind_of_node), TEST_CASE(a_download_prints_the_same),
          TEST_CASE(an_unknown_tag_is_refused))
