/* Moves a location's values and waits to the rows of another tree or table. */
#ifndef RF_ANALYSIS_SELECT_MOVES_H
#define RF_ANALYSIS_SELECT_MOVES_H

#include "model/profile.h"

typedef enum {
    RF_MOVE_WHOLE,     /* the row goes on as its target, perhaps together with others */
    RF_MOVE_TO_CALLER, /* the target gets its exclusive values and its callees */
    RF_MOVE_INTO_FOLD, /* the target gets only its exclusive values */
} rf_move_kind;

/* What becomes of one row. */
typedef struct {
    uint32_t target; /* RF_NONE if it is dropped */
    rf_move_kind kind;
    bool is_folded; /* its callees become a part of it */
} rf_move;

/*
 * `moves` is by the rows of `values`, and `aggregations` by its metrics. Rows with one target
 * combine in the order of their entries. The result is not sorted.
 */
void rf_moves_apply_to_values(const rf_move *moves, const rf_aggregation *aggregations,
                              rf_values *values);

/* `moves` is by node. A wait whose cause is dropped keeps the cause's rank. */
void rf_moves_apply_to_waits(const rf_move *moves, rf_waits *waits);

/*
 * Gives region r's row to new_regions[r]. The rows of regions that get RF_NONE join that of all the
 * other regions.
 */
void rf_moves_apply_to_timeline(const uint32_t *new_regions, rf_timeline *timeline);

#endif
