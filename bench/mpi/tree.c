/* A balanced tree of 2^22 nodes of 32 bytes, in shuffled address order. */
#include "workload.h"

typedef struct Tree {
    struct Tree *left;
    struct Tree *right;
    uint64_t size; /* of the whole tree */
    uint64_t value;
} Tree;

FERRY_DESCRIBE(Tree, self) {
    FERRY_OBJECT(Tree, self->left);
    FERRY_OBJECT(Tree, self->right);
}

static const ferry_type *type(void) {
    return FERRY_TYPE(Tree);
}

static void *build(unsigned shrink, size_t *payload) {
    const size_t count = (size_t)1 << (22 - shrink);
    uint64_t random = 1;
    Tree **nodes = allocate(count * sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = allocate(sizeof(Tree));
    }
    for (size_t i = 0; i < count; i++) {
        const size_t other = random_below(&random, i + 1);
        Tree *node = nodes[i];
        nodes[i] = nodes[other];
        nodes[other] = node;
    }
    /* As in a binary heap, the children of node i are 2i + 1 and 2i + 2. */
    for (size_t i = 0; i < count; i++) {
        *nodes[i] = (Tree){2 * i + 1 < count ? nodes[2 * i + 1] : NULL,
                           2 * i + 2 < count ? nodes[2 * i + 2] : NULL, count, i};
    }
    Tree *root = nodes[0];
    free(nodes);
    *payload = count * sizeof *root;
    return root;
}

static uint64_t digest(const void *structure) {
    const Tree *node = structure;
    return node == NULL ? 1 : mix(mix(digest(node->left), node->value), digest(node->right));
}

static void destroy(void *structure) {
    Tree *node = structure;
    if (node != NULL) {
        destroy(node->left);
        destroy(node->right);
        free(node);
    }
}

/* The links that arrive say only whether a child follows. */
static void *each_object(void *original) {
    Tree *node = broadcast_block(original, sizeof *node);
    if (node->left != NULL) {
        node->left = each_object(original ? node->left : NULL);
    }
    if (node->right != NULL) {
        node->right = each_object(original ? node->right : NULL);
    }
    return node;
}

static void flatten(const Tree *node, Tree **next) {
    if (node != NULL) {
        *(*next)++ = *node;
        flatten(node->left, next);
        flatten(node->right, next);
    }
}

static Tree *rebuild(Tree **next) {
    Tree *node = allocate(sizeof *node);
    *node = *(*next)++;
    node->left = node->left != NULL ? rebuild(next) : NULL;
    node->right = node->right != NULL ? rebuild(next) : NULL;
    return node;
}

static void *by_hand(void *original) {
    Tree *root = original;
    uint64_t count = root != NULL ? root->size : 0;
    broadcast_bytes(&count, sizeof count);
    Tree *flat = allocate(count * sizeof *flat);
    Tree *next = flat;
    flatten(root, &next);
    broadcast_bytes(flat, count * sizeof *flat);
    if (root == NULL) {
        root = rebuild(&next);
    }
    free(flat);
    return root;
}

const workload tree_workload = {"tree", type, build, digest, destroy, each_object, by_hand};
