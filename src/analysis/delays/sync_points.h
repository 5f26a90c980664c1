/* When one location last synchronised with each of the others, as its entries are gone through. */
#ifndef RF_ANALYSIS_DELAYS_SYNC_POINTS_H
#define RF_ANALYSIS_DELAYS_SYNC_POINTS_H

#include "analysis/delays/time_history.h"
#include "model/trace.h"

/* Where an interval starts. All zeros is the location's start. */
typedef struct {
    uint64_t moment;
    uint64_t waited;     /* ticks, in all waits before it */
    uint32_t wait_count; /* of those */
    uint32_t node;       /* of its call */
    int64_t tail;        /* what that call adds to the interval, less what the history has of it */
} rf_sync_point;

enum { RF_RECENT_GROUPS = 32 };

/* The caller sets `trace` and zeroes the rest. */
typedef struct {
    const rf_trace *trace;
    rf_map members; /* by communicator and rank, once that communicator was asked about */

    rf_sync_point all_ranks;
    rf_sync_point join; /* the end of the last outermost team */
    rf_sync_point lock; /* where the outermost of the locks that are held was taken */

    rf_map places; /* of those with one location, and with one team */
    rf_sync_point *points;
    size_t capacity;

    struct {
        uint32_t communicator;
        rf_sync_point point;
    } groups[RF_RECENT_GROUPS]; /* the latest first */
    size_t group_count;
} rf_sync_points;

void rf_sync_points_release(rf_sync_points *self);

/* Before each location. */
void rf_sync_points_clear(rf_sync_points *self);

void rf_sync_points_set_pair(rf_sync_points *self, uint32_t location, rf_sync_point point);
void rf_sync_points_set_team(rf_sync_points *self, uint32_t team, rf_sync_point point);

/* An unknown communicator counts as all ranks. */
void rf_sync_points_set_group(rf_sync_points *self, uint32_t communicator, rf_sync_point point);

/* The last of the pair's own and of those in groups that hold its rank. */
rf_sync_point rf_sync_points_with_location(rf_sync_points *self, uint32_t location);
rf_sync_point rf_sync_points_with_team(const rf_sync_points *self, uint32_t team);

/* Now and then makes the history forget the moments at which no interval can start any more. */
void rf_sync_points_prune(rf_sync_points *self, rf_time_history *history);

#endif
