/* A summary as weighted stacks, which is what flame-graph viewers and their like read. */
#ifndef RF_FORMATS_COMMON_STACKS_H
#define RF_FORMATS_COMMON_STACKS_H

#include "formats/format.h"

#include <stdio.h>

/* Up to this many locations are also given one by one. */
enum { RF_MOST_SEPARATE_LOCATIONS = 64 };

/* The tree is the summary's, in pre-order. */
typedef struct {
    const rf_summary *summary;
    const rf_profile *profile;
    size_t metric;          /* for formats that have just one, or show one first */
    rf_location *locations; /* all of them, or none if there are too many */
    size_t location_count;
    rf_strings strings;
} rf_stacks;

/* Writes to a stream, whose errors the caller checks. */
typedef void rf_stack_printer(const rf_stacks *stacks, FILE *out);

/* Collective; a format's write_profile(). The first process prints. */
bool rf_write_stacks(const rf_context *context, const rf_summary *summary, const char *path,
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

bool rf_is_in_seconds(const rf_metric *metric);
bool rf_is_in_bytes(const rf_metric *metric);

static inline const rf_region *rf_region_at(const rf_stacks *stacks, uint32_t node)
{
    return &stacks->profile->regions.items[stacks->profile->tree.nodes[node].region];
}

/* Viewers cannot show an empty name. */
static inline const char *rf_shown_name(const rf_region *region)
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
void rf_flush_buffer(rf_buffer *buffer, FILE *out);

#endif
