#ifndef FERRY_LAYOUT_SORT_H
#define FERRY_LAYOUT_SORT_H

#include "layout/map.h"
#include "walk/log.h"

/* Makes a map, without an index, of all the logs' records on one topic. The caller frees it,
 * whatever the result. */
ferry_status ferry_sort(const ferry_logs *logs, ferry_topic topic, ferry_map *map);

/* For qsort. */
int ferry_compare_keys(const void *first, const void *second);

#endif
