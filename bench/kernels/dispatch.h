/* One lane's share of any job. */
#ifndef BENCH_DISPATCH_H
#define BENCH_DISPATCH_H

#include "kernels/arrays.h"
#include "kernels/nodes.h"
#include "kernels/words.h"

#ifdef BENCH_HAVE_CJSON
#include "kernels/json.h"
#endif

KERNEL_CODE uint64_t run_lane(const kernel_job *job, lane self) {
    switch (job->kernel) {
    case VISIT_TABLE:
        return visit_table((const Table *)job->root, self, job->change);
    case VISIT_TREE:
        return visit_tree((TreeNode *)job->root, self, job->change, false);
    case VISIT_GRAPH:
        return visit_graph((const Graph *)job->root, self, job->change);
    case VISIT_LIST:
        return visit_list((ListNode *)job->root, self, job->change);
    case VISIT_TINY:
        return visit_tiny((const Tiny *)job->root, self, job->change);
    case VISIT_WORDS:
        return visit_words((const word_table *)job->root, self, job->change);
#ifdef BENCH_HAVE_CJSON
    case VISIT_JSON:
        return visit_json((const cJSON *)job->root, self, job->change);
#endif
    case VISIT_TRACKS:
        return visit_tracks((const Tracks *)job->root, self, job->change);
    case MIRROR_TREE:
        return mirror_tree((TreeNode *)job->root, self);
    default:
        return build_nodes(job, self);
    }
}

#endif
