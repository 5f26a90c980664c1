/* The metrics of a container that gives all of a row's numbers together. */
#ifndef RF_FORMATS_TAU_PROFILE_COLUMNS_H
#define RF_FORMATS_TAU_PROFILE_COLUMNS_H

#include "model/profile.h"

/* A row is its calls and child calls, then an exclusive and an inclusive value for each metric. */
#define RF_TAU_ROW_WIDTH(metric_count) (2 + 2 * (size_t)(metric_count))

/* All zeros is no columns. */
typedef struct {
    uint32_t *ids; /* for rf_profile_add_location(): time first, as it splits an estimated tree */
    size_t count;
    size_t time; /* its place in the file, or `count` */
} rf_tau_columns;

/* Replaces `columns`. False if a metric is named twice. */
bool rf_tau_columns_define(rf_tau_columns *columns, rf_profile *profile, const char *const *names,
                           size_t count);
void rf_tau_columns_release(rf_tau_columns *columns);

/* Adds a row's numbers to its cells. */
void rf_tau_columns_store(const rf_tau_columns *columns, const double *numbers, double *cells);

#endif
