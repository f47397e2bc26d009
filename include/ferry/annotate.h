/* Annotations from which ferry-gen writes descriptions. They follow a member's name, and expand to
 * nothing in a normal build:
 *
 *     float **rows FERRY_COUNTED_BY(count) FERRY_COUNTED_BY(lengths[i]);
 *
 * Their expressions name sibling members without a prefix. The indices of the arrays that lead to
 * the pointer are i, j, k and so on, outermost first. */
#ifndef FERRY_ANNOTATE_H
#define FERRY_ANNOTATE_H

#ifdef FERRY_GEN_
#define FERRY_ANNOTATE_(text) __attribute__((annotate("ferry:" text)))
#else
#define FERRY_ANNOTATE_(text)
#endif

/* What a pointer leads to: one of these for each level of pointers, outermost first. The first two
 * also give the length of a flexible array member, and the last one suits any member. */
#define FERRY_COUNTED_BY(elements) FERRY_ANNOTATE_("count:" #elements)
#define FERRY_SIZED_BY(bytes) FERRY_ANNOTATE_("size:" #bytes)
#define FERRY_AS_STRING FERRY_ANNOTATE_("string:")
#define FERRY_AS_OBJECT FERRY_ANNOTATE_("object:")
#define FERRY_AS_REFERENCE FERRY_ANNOTATE_("reference:")
#define FERRY_AS_REFERENCE_OR_NULL FERRY_ANNOTATE_("reference_or_null:")
#define FERRY_AS_HOST_ONLY FERRY_ANNOTATE_("host_only:")

/* At most one direction: FERRY_IN for every level, FERRY_OUT or FERRY_SCRATCH for the innermost. */
#define FERRY_AS_INPUT FERRY_ANNOTATE_("in:")
#define FERRY_AS_OUTPUT FERRY_ANNOTATE_("out:")
#define FERRY_AS_SCRATCH FERRY_ANNOTATE_("scratch:")

/* The member is in use only while this holds: the tag of a union. */
#define FERRY_WHEN(condition) FERRY_ANNOTATE_("when:" #condition)

#endif
