/* What some of a trace's threads and GPU streams were doing, in steps of time. */
#ifndef RF_MODEL_RANK_TIMELINE_H
#define RF_MODEL_RANK_TIMELINE_H

#include "model/schema.h"

/* The budget. A cell is one step of one row, and a row is one location. */
enum {
    RF_RANK_TIMELINE_MAX_ROWS = 512,
    RF_RANK_TIMELINE_MAX_STEPS = 1024,
    RF_RANK_TIMELINE_MAX_CELLS = 1 << 18,
};

/* Neighbouring cells of a row that are alike. */
typedef struct {
    int32_t rank;
    int32_t thread;
    int32_t first_step;
    int32_t step_count;
    uint32_t region; /* RF_NONE outside all regions */
    int32_t waiting; /* the percentage of each step that was spent waiting */
} rf_timeline_segment;

typedef struct {
    double step_seconds; /* step 0 starts with the trace */
    int32_t step_count;
} rf_timeline_axis;

/* The segments cover each row from its first step to its last, in the order of the locations. */
typedef struct rf_rank_timeline {
    rf_timeline_axis axis;
    rf_timeline_segment *segments;
    size_t segment_count;
} rf_rank_timeline;

extern const rf_schema rf_rank_timeline_schema;      /* of rf_timeline_segment */
extern const rf_schema rf_rank_timeline_axis_schema; /* of rf_timeline_axis */

/* These two accept NULL. A region whose new id is RF_NONE must not be in the timeline. */
void rf_rank_timeline_destroy(rf_rank_timeline *timeline);
void rf_rank_timeline_renumber(rf_rank_timeline *timeline, const uint32_t *new_regions);

#endif
