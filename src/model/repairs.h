/* What had to be repaired where a location's calls do not nest, and how much time that concerns. */
#ifndef RF_MODEL_REPAIRS_H
#define RF_MODEL_REPAIRS_H

#include "model/regions.h"

typedef enum {
    RF_IGNORED_LEAVES,  /* of a region that was not open */
    RF_CLOSED_BY_OUTER, /* calls that ended when an outer one did */
    RF_CLOSED_AT_END,   /* calls still open at the location's last event */
    RF_NEGATIVE_CALLS,  /* that ended before they began, and count as lasting no time */
    RF_OVERLAPPED,      /* calls on a GPU stream that start only when the one before ends */
} rf_repair;

enum { RF_REPAIR_COUNT = RF_OVERLAPPED + 1 };

/* A phrase such as "calls closed at the last event". */
const char *rf_repair_name(rf_repair repair);

/* The repairs of one kind, and the region whose time they make most uncertain. */
typedef struct {
    uint64_t count;
    uint64_t ticks; /* the uncertain time; 0 if no region has enough to warn about */
    uint32_t region;
    int32_t rank;
} rf_repair_tally;

/*
 * Adds the counts, and keeps the region with more uncertain time. On a tie it keeps that of
 * `total`.
 */
void rf_repair_tally_add(rf_repair_tally *total, rf_repair_tally other);

/* The repairs of one location. All zeros is an empty log. */
typedef struct {
    uint64_t counts[RF_REPAIR_COUNT];
    rf_map by_region;
    struct rf_region_repairs *regions;
    size_t capacity;
} rf_repair_log;

void rf_repair_log_release(rf_repair_log *log);

/* Notes a repair that leaves the region's time from `start` to `end` in doubt. */
void rf_repair_log_add(rf_repair_log *log, rf_repair repair, uint32_t region, uint64_t start,
                       uint64_t end);

/*
 * Adds the log to `totals`, by kind, and releases it. Uncertain time below a hundredth of the
 * location's `elapsed` ticks is ignored, since tools cause that much when they start and stop.
 */
void rf_repair_log_finish(rf_repair_log *log, const rf_regions *regions, int32_t rank,
                          uint64_t elapsed, rf_repair_tally totals[RF_REPAIR_COUNT]);

#endif
