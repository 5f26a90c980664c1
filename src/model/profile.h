/*
 * The profile model: a call tree and a flat table, with sparse values by location and metric.
 *
 * While inputs are read, each process has its own ids and any locations. After
 * rf_unify_profile(), all processes have the same sorted metrics, regions and tree, and each
 * holds one range of the sorted locations.
 */
#ifndef RF_MODEL_PROFILE_H
#define RF_MODEL_PROFILE_H

#include "model/inputs.h"
#include "model/location.h"
#include "model/messages.h"
#include "model/metrics.h"
#include "model/rank_tables.h"
#include "model/samples.h"
#include "model/shared_metadata.h"
#include "model/trace_stats.h"

/* A run has the highest kind of any of its locations. */
typedef enum {
    RF_TREE_FLAT, /* no call paths were measured: every region is a root */
    RF_TREE_EXACT,
    RF_TREE_ESTIMATED,
} rf_tree_kind;

typedef enum {
    RF_OVERHEAD_NONE,
    RF_OVERHEAD_COMPENSATED, /* by the measuring tool */
    RF_OVERHEAD_RECORDED,
    RF_OVERHEAD_GIVEN,
    RF_OVERHEAD_CALIBRATION,
    RF_OVERHEAD_BASELINE,
} rf_overhead_method;

/* The correction that the values have had. Times are in seconds. */
typedef struct {
    rf_overhead_method method;
    double full;      /* the whole cost of measuring one call */
    double inside;    /* the part of that which falls inside the callee */
    double removed;   /* over all locations */
    double clamped;   /* what should have been removed, but exceeded the measured time */
    double throttled; /* the part of `removed` that is for calls which were not counted */
} rf_overhead;

/*
 * These flags say what a reader skipped in an undamaged file, which therefore holds more than the
 * profile.
 */
typedef enum {
    RF_UNREAD_SNAPSHOTS = 1 << 0, /* all but the last of a thread */
    RF_UNREAD_METADATA = 1 << 1,
    RF_UNREAD_TEXT = 1 << 2, /* anything else */
} rf_unread;

/* All zeros is an empty profile. */
typedef struct {
    rf_metrics metrics;
    rf_regions regions;
    rf_tree tree;
    rf_tree_kind tree_kind;
    rf_overhead overhead;

    rf_location *locations;
    size_t location_count;
    size_t location_capacity;
    size_t first_location; /* once unified: the number of locations[0] in the whole run */
    bool is_clustered;     /* the input gave each location's cluster */

    rf_messages messages; /* once unified: one range of the sorted rows */
    bool has_messages;    /* they were measured, even if there were none */

    /* See model/samples.h. Once unified: sorted and whole on the first process, empty elsewhere. */
    rf_table samples;

    rf_trace_stats trace_stats; /* the same on every process */
    rf_rank_tables by_rank;     /* on the first process */

    rf_inputs inputs;     /* once unified: all of them on the first process, none elsewhere */
    unsigned unread;      /* the rf_unread bits that this process's readers have set */
    rf_metadata metadata; /* of the whole run; the same on every process */
    rf_shared_metadata *shared_metadata; /* what locations point to until they are unified */
    const char *run_name;
    const char *origin; /* the commit that was measured; "" for none, NULL until it is known */
    rf_strings strings; /* for hosts, metadata and the names of counters */
} rf_profile;

void rf_profile_release(rf_profile *profile);

/*
 * Adds a complete location with no values, whose cells will hold `metrics` in that order.
 * It stays in place until the next is added. One rank and thread may be added again with other
 * metrics, here or on another process.
 */
rf_location *rf_profile_add_location(rf_profile *profile, int32_t rank, int32_t thread,
                                     const char *source, const uint32_t *metrics,
                                     size_t metric_count);

/* Sets a key for the whole run, in place of all that was recorded for it. */
void rf_profile_set_metadata(rf_profile *profile, rf_span key, rf_span value);

void rf_profile_raise_tree_kind(rf_profile *profile, rf_tree_kind kind);

/*
 * Returns whether this process's part of a unified profile is sorted and has valid ids. Tests and
 * debug builds call it.
 */
bool rf_profile_is_valid(const rf_profile *profile);

const char *rf_tree_kind_name(rf_tree_kind kind);
rf_tree_kind rf_tree_kind_from_name(const char *name);
const char *rf_overhead_method_name(rf_overhead_method method);
rf_overhead_method rf_overhead_method_from_name(const char *name);

#endif
