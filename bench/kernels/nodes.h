/* The workloads that consist of linked nodes, and the kernels that visit, relink and build them. */
#ifndef BENCH_KERNELS_NODES_H
#define BENCH_KERNELS_NODES_H

#include "kernels/job.h"

/* The size of a TreeNode, and of a ListNode. */
#define NODE_SIZE 32
#define MAX_TREE_DEPTH 40

typedef struct TreeNode {
    struct TreeNode *left;
    struct TreeNode *right;
    uint64_t key;
    uint64_t value;
} TreeNode;

typedef struct ListNode {
    struct ListNode *next;
    uint64_t key;
    uint64_t value;
    uint64_t weight;
} ListNode;

typedef struct Vertex {
    uint32_t id;
    uint16_t degree;
    uint16_t value;
    struct Vertex **edges;
} Vertex;

typedef struct Graph {
    size_t count;
    Vertex **vertices;
} Graph;

/* A node and its place: 1 for the root, and 2p and 2p + 1 for the children of p. */
typedef struct subtree {
    TreeNode *node;
    uint64_t place;
} subtree;

KERNEL_CODE TreeNode tree_node(TreeNode *left, TreeNode *right, uint64_t key) {
    const TreeNode node = {left, right, key, 3 * key};
    return node;
}

KERNEL_CODE ListNode list_node(ListNode *next, uint64_t key) {
    const ListNode node = {next, key, 3 * key, 5 * key};
    return node;
}

KERNEL_CODE subtree child_of(subtree parent, bool right) {
    const subtree child = {right ? parent.node->right : parent.node->left,
                           2 * parent.place + (right ? 1 : 0)};
    return child;
}

KERNEL_CODE uint64_t visit_tree_node(subtree at, bool change) {
    if (change) {
        at.node->value++;
    }
    return weight_of(at.place) * (at.node->value + weight_of(at.node->key));
}

KERNEL_CODE uint64_t visit_subtree(subtree at, bool change, bool mirror) {
    subtree pending[MAX_TREE_DEPTH];
    size_t depth = 0;
    uint64_t digest = 0;
    while (at.node || depth > 0) {
        if (!at.node) {
            at = pending[--depth];
            continue;
        }
        if (mirror) {
            TreeNode *const left = at.node->left;
            at.node->left = at.node->right;
            at.node->right = left;
        }
        digest += visit_tree_node(at, change);
        pending[depth++] = child_of(at, true);
        at = child_of(at, false);
    }
    return digest;
}

/* The bits of its index lead each lane to a subtree of its own. Above those, a node belongs to the
 * first lane that passes it, and keeps its links. */
KERNEL_CODE uint64_t visit_tree(TreeNode *root, lane self, bool change, bool mirror) {
    subtree at = {root, 1};
    uint64_t digest = 0;
    for (size_t sharers = self.count; sharers > 1 && at.node; sharers /= 2) {
        const size_t rank = self.index & (sharers - 1);
        if (rank == 0) {
            digest += visit_tree_node(at, change);
        }
        at = child_of(at, rank >= sharers / 2);
    }
    return digest + visit_subtree(at, change, mirror);
}

/* Few lanes take part, so that nearly all nodes swap their children. */
KERNEL_CODE uint64_t mirror_tree(TreeNode *root, lane self) {
    const lane among_few = {self.index, self.count < 64 ? self.count : 64};
    return self.index < among_few.count ? visit_tree(root, among_few, false, true) : 0;
}

KERNEL_CODE uint64_t visit_list(ListNode *head, lane self, bool change) {
    uint64_t digest = 0;
    uint64_t place = 0;
    for (ListNode *node = self.index == 0 ? head : NULL; node; node = node->next) {
        if (change) {
            node->value++;
        }
        digest += weight_of(place++) * (node->value + weight_of(node->key) + 7 * node->weight);
    }
    return digest;
}

KERNEL_CODE uint64_t visit_graph(const Graph *graph, lane self, bool change) {
    uint64_t digest = 0;
    for (size_t i = self.index; i < graph->count; i += self.count) {
        Vertex *vertex = graph->vertices[i];
        if (change) {
            vertex->value++;
        }
        uint64_t around = vertex->value;
        for (size_t k = 0; k < vertex->degree; k++) {
            around = around * 131 + vertex->edges[k]->id;
        }
        digest += weight_of(i) * around;
    }
    return digest;
}

/* Does the job's part for one entry of its table. Gives 1 for a node that found no memory. */
KERNEL_CODE uint64_t build_node(const kernel_job *job, size_t i) {
    void **nodes = (void **)job->root;
    if (job->kernel == PLACE_IN_BLOCK) {
        nodes[i] = (char *)job->block + i * NODE_SIZE;
    } else if (job->kernel == PLACE_IN_FERRY_HEAP) {
        nodes[i] = ferry_heap_alloc(job->heap, NODE_SIZE);
    } else if (job->kernel == LINK_TREE) {
        void *left = 2 * i + 1 < job->count ? nodes[2 * i + 1] : NULL;
        void *right = 2 * i + 2 < job->count ? nodes[2 * i + 2] : NULL;
        *(TreeNode *)nodes[i] = tree_node((TreeNode *)left, (TreeNode *)right, i);
    } else {
        *(ListNode *)nodes[i] = list_node(i + 1 < job->count ? (ListNode *)nodes[i + 1] : NULL, i);
    }
    return nodes[i] ? 0 : 1;
}

KERNEL_CODE uint64_t build_nodes(const kernel_job *job, lane self) {
    uint64_t missing = 0;
    for (size_t i = self.index; i < job->count; i += self.count) {
        missing += build_node(job, i);
    }
    return missing;
}

#endif
