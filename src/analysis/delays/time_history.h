/*
 * One location's running time by node, which can tell what was added since an earlier moment at a
 * cost that does not grow with how long ago that was. Most intervals are short, and are added up
 * from a ring of the latest lines. For the others, the lines are folded into versions by node.
 */
#ifndef RF_ANALYSIS_DELAYS_TIME_HISTORY_H
#define RF_ANALYSIS_DELAYS_TIME_HISTORY_H

#include "analysis/waits/time_log.h"
#include "base/memory.h"

enum { RF_RECENT_LINES = 1 << 14 };

/* A moment is the number of lines before it, so 0 is the location's start. */
typedef struct {
    uint64_t moment; /* the last one before the total changed */
    uint64_t total;  /* at that moment */
} rf_time_history_version;

typedef struct {
    uint64_t total; /* wraps, as time is also taken away */
    rf_time_history_version *versions;
    size_t version_count;
    size_t version_capacity;
    uint32_t newer; /* the nodes that have changed form a list, by their last version */
    uint32_t older;
} rf_time_history_node;

typedef struct {
    rf_time_history_node *nodes;
    size_t node_count;
    uint32_t newest;
    uint64_t moment; /* the latest that has been folded */
    size_t version_count;
    size_t kept_count; /* the versions that the last pruning left */

    rf_time_log_line *recent; /* a line whose node is `node_count` marks a moment */
    uint64_t line_count;
    uint64_t folded_count;
    uint64_t summed_count; /* the lines that have been added up from the ring */
    uint64_t *sums;        /* by node; all zeros between uses */
} rf_time_history;

rf_time_history rf_time_history_create(size_t node_count);
void rf_time_history_release(rf_time_history *self);

/* Goes back to moment 0 and no time. */
void rf_time_history_clear(rf_time_history *self);

/* Adds the lines of the time log from `at` to `end`, and moves `at` there. */
void rf_time_history_read(rf_time_history *self, rf_paged *time_log, uint64_t *at, uint64_t end);

/* Does nothing without a node. */
void rf_time_history_add(rf_time_history *self, uint32_t node, int64_t ticks);

/* Makes the present a moment. */
uint64_t rf_time_history_mark(rf_time_history *self);

/*
 * Writes the nodes that have gained time since the moment, and returns their number. `lines` needs
 * room for one more than all nodes.
 */
size_t rf_time_history_since(rf_time_history *self, uint64_t moment, rf_time_log_line *lines);

/* Whether it pays to say which `moment_count` moments are still needed. */
bool rf_time_history_is_crowded(const rf_time_history *self, size_t moment_count);

/* Forgets all but the `moments`, which are ascending. */
void rf_time_history_keep_only(rf_time_history *self, const uint64_t *moments, size_t count);

#endif
