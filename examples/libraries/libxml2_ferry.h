/* Descriptions of libxml2's document tree, DTD included, written for libxml2 2.9.
 *
 *     FERRY_UPLOAD(&copy, xmlDoc, document, 1, NULL);
 *
 * What libxml2 keeps opaque (the dictionary, hash tables, compiled content models) and what
 * applications hang on nodes (`_private`, `psvi`) is NULL on the device. Names belong to the
 * dictionary, so free a download with FERRY_DESTROY, never with xmlFreeDoc. */
#ifndef LIBXML2_FERRY_H
#define LIBXML2_FERRY_H

#include <ferry/ferry.h>
#include <libxml/entities.h>
#include <libxml/tree.h>

/* A link of type xmlNode * may lead to any of seven structs, some smaller than an xmlNode. They all
 * start like this, and the tag tells the rest. */
typedef struct xmlTagged {
    void *_private;
    xmlElementType type;
} xmlTagged;

FERRY_DECLARE(xmlTagged);
FERRY_DECLARE(xmlDoc);

/* The members that those seven structs have in common. */
#define LIBXML2_FERRY_COMMON(self)                                                                 \
    do {                                                                                           \
        FERRY_HOST_ONLY(self->_private);                                                           \
        FERRY_STRING(self->name);                                                                  \
        FERRY_INSIDE(xmlTagged, self->children, 0);                                                \
        FERRY_INSIDE(xmlTagged, self->last, 0);                                                    \
        FERRY_INSIDE(xmlTagged, self->parent, 0);                                                  \
        FERRY_INSIDE(xmlTagged, self->next, 0);                                                    \
        FERRY_INSIDE(xmlTagged, self->prev, 0);                                                    \
        FERRY_OBJECT(xmlDoc, self->doc);                                                           \
    } while (0)

FERRY_DESCRIBE(xmlNs, self) {
    FERRY_OBJECT(xmlNs, self->next);
    FERRY_STRING(self->href);
    FERRY_STRING(self->prefix);
    FERRY_HOST_ONLY(self->_private);
    FERRY_OBJECT(xmlDoc, self->context);
}

FERRY_DESCRIBE(xmlAttr, self) {
    LIBXML2_FERRY_COMMON(self);
    FERRY_OBJECT(xmlNs, self->ns);
    FERRY_HOST_ONLY(self->psvi);
}

FERRY_DESCRIBE(xmlNode, self) {
    LIBXML2_FERRY_COMMON(self);
    FERRY_OBJECT(xmlNs, self->ns);
    FERRY_HOST_ONLY(self->psvi);
    if (self->type == XML_ELEMENT_NODE || self->type == XML_XINCLUDE_START ||
        self->type == XML_XINCLUDE_END) {
        FERRY_KEEP(self->content); /* xmlXPathOrderDocElems stores a number here */
        FERRY_INSIDE(xmlTagged, self->properties, 0);
        FERRY_OBJECT(xmlNs, self->nsDef);
    } else {
        /* With XML_PARSE_COMPACT, short content lies in the two members that only elements use. */
        FERRY_STRING(self->content);
        FERRY_KEEP(self->properties);
        FERRY_KEEP(self->nsDef);
    }
}

FERRY_DESCRIBE(xmlEnumeration, self) {
    FERRY_OBJECT(xmlEnumeration, self->next);
    FERRY_STRING(self->name);
}

FERRY_DESCRIBE(xmlAttribute, self) {
    LIBXML2_FERRY_COMMON(self);
    FERRY_OBJECT(xmlAttribute, self->nexth);
    FERRY_STRING(self->defaultValue);
    FERRY_OBJECT(xmlEnumeration, self->tree);
    FERRY_STRING(self->prefix);
    FERRY_STRING(self->elem);
}

FERRY_DESCRIBE(xmlElementContent, self) {
    FERRY_STRING(self->name);
    FERRY_STRING(self->prefix);
    FERRY_OBJECT(xmlElementContent, self->c1);
    FERRY_OBJECT(xmlElementContent, self->c2);
    /* The parser marks the top of a content model with the parent 1. */
    if ((uintptr_t)self->parent == 1) {
        FERRY_KEEP(self->parent);
    } else {
        FERRY_OBJECT(xmlElementContent, self->parent);
    }
}

FERRY_DESCRIBE(xmlElement, self) {
    LIBXML2_FERRY_COMMON(self);
    FERRY_OBJECT(xmlElementContent, self->content);
    FERRY_OBJECT(xmlAttribute, self->attributes);
    FERRY_STRING(self->prefix);
    FERRY_HOST_ONLY(self->contModel);
}

FERRY_DESCRIBE(xmlEntity, self) {
    LIBXML2_FERRY_COMMON(self);
    FERRY_STRING(self->orig);
    FERRY_STRING(self->content);
    FERRY_STRING(self->ExternalID);
    FERRY_STRING(self->SystemID);
    FERRY_OBJECT(xmlEntity, self->nexte);
    FERRY_STRING(self->URI);
}

FERRY_DESCRIBE(xmlDtd, self) {
    LIBXML2_FERRY_COMMON(self);
    FERRY_STRING(self->ExternalID);
    FERRY_STRING(self->SystemID);
    FERRY_HOST_ONLY(self->notations);
    FERRY_HOST_ONLY(self->elements);
    FERRY_HOST_ONLY(self->attributes);
    FERRY_HOST_ONLY(self->entities);
    FERRY_HOST_ONLY(self->pentities);
}

FERRY_DESCRIBE(xmlDoc, self) {
    LIBXML2_FERRY_COMMON(self);
    FERRY_OBJECT(xmlDtd, self->intSubset);
    FERRY_OBJECT(xmlDtd, self->extSubset);
    FERRY_OBJECT(xmlNs, self->oldNs);
    FERRY_STRING(self->version);
    FERRY_STRING(self->encoding);
    FERRY_STRING(self->URL);
    FERRY_HOST_ONLY(self->ids);
    FERRY_HOST_ONLY(self->refs);
    FERRY_HOST_ONLY(self->dict);
    FERRY_HOST_ONLY(self->psvi);
}

FERRY_DESCRIBE(xmlTagged, self) {
    FERRY_HOST_ONLY(self->_private);
    switch (self->type) {
    case XML_ELEMENT_NODE:
    case XML_TEXT_NODE:
    case XML_CDATA_SECTION_NODE:
    case XML_ENTITY_REF_NODE:
    case XML_PI_NODE:
    case XML_COMMENT_NODE:
    case XML_DOCUMENT_FRAG_NODE:
    case XML_XINCLUDE_START:
    case XML_XINCLUDE_END:
        FERRY_MEMBER(xmlNode, *(const xmlNode *)self);
        break;
    case XML_ATTRIBUTE_NODE:
        FERRY_MEMBER(xmlAttr, *(const xmlAttr *)self);
        break;
    case XML_DOCUMENT_NODE:
    case XML_HTML_DOCUMENT_NODE:
        FERRY_MEMBER(xmlDoc, *(const xmlDoc *)self);
        break;
    case XML_DTD_NODE:
        FERRY_MEMBER(xmlDtd, *(const xmlDtd *)self);
        break;
    case XML_ELEMENT_DECL:
        FERRY_MEMBER(xmlElement, *(const xmlElement *)self);
        break;
    case XML_ATTRIBUTE_DECL:
        FERRY_MEMBER(xmlAttribute, *(const xmlAttribute *)self);
        break;
    case XML_ENTITY_DECL:
        FERRY_MEMBER(xmlEntity, *(const xmlEntity *)self);
        break;
    default:
        FERRY_FAIL("unknown type of libxml2 node");
    }
}

#endif
