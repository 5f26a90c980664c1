/* Presents a summary as weighted stacks, which flame-graph viewers and similar tools read. */
#ifndef RF_FORMATS_COMMON_STACKS_H
#define RF_FORMATS_COMMON_STACKS_H

#include "formats/format.h"

#include <stdio.h>

/* Up to this many locations are also given one by one. */
enum { RF_MAX_SEPARATE_LOCATIONS = 64 };

/* The tree is the summary's, in pre-order. */
typedef struct {
    const rf_summary *summary;
    const rf_profile *profile;
    size_t metric; /* for formats that have just one, or show one first */
    size_t *sums;  /* the metrics that can be weights, in their order */
    size_t sum_count;
    rf_location *locations; /* all threads and streams, or none if there are too many */
    size_t location_count;
    rf_strings strings;
} rf_stacks;

/* Writes to a stream, whose errors the caller checks. */
typedef void rf_stack_printer(const rf_stacks *stacks, FILE *out);

/*
 * Collective. Implements a format's write_profile(): the data is gathered on the root, which calls
 * `print`. Values are added up, so it fails unless the chosen metric is a sum.
 */
bool rf_stacks_write(const rf_context *context, const rf_summary *summary, const char *path,
                     rf_stack_printer *print, rf_error *error);

/*
 * A node's exclusive value in one location, or in all if that is NULL. It is 0 where the value is
 * negative or unknown, or repeats what other nodes hold.
 */
double rf_stack_value(const rf_stacks *stacks, const rf_location *location, uint32_t node,
                      size_t metric);

/* The same as a whole number, with seconds as nanoseconds. */
int64_t rf_stack_weight(const rf_stacks *stacks, const rf_location *location, uint32_t node,
                        size_t metric);

bool rf_stacks_is_in_seconds(const rf_metric *metric);
bool rf_stacks_is_in_bytes(const rf_metric *metric);

static inline const rf_region *rf_stacks_region_at(const rf_stacks *stacks, uint32_t node)
{
    return &stacks->profile->regions.items[stacks->profile->tree.nodes[node].region];
}

/* Returns the region's name, or a placeholder if it is empty, which viewers cannot show. */
static inline const char *rf_stacks_shown_name(const rf_region *region)
{
    return *region->name ? region->name : "[unknown]";
}

/* The nodes from a root down to one node. All zeros is ready for use; free `nodes`. */
typedef struct {
    uint32_t *nodes;
    size_t depth;
    size_t capacity;
} rf_stack_path;

/* Moves on to the next node of a walk in pre-order. */
void rf_stack_path_visit(rf_stack_path *path, const rf_tree *tree, uint32_t node);

/* Writes the buffer's content, and empties it. */
void rf_stacks_flush(rf_buffer *buffer, FILE *out);

#endif
