/*
 * TAU's rows, flat ones and call paths alike, and how they become a location's values.
 * Every container of TAU profiles holds these rows.
 */
#ifndef RF_FORMATS_TAU_PROFILE_ROWS_H
#define RF_FORMATS_TAU_PROFILE_ROWS_H

#include "model/profile.h"

#define RF_TAU_HOST_KEY "Hostname"
#define RF_TAU_METRIC_KEY "Metric Name"

/*
 * Hatchet takes a file's first row for the root of all its paths, and reads it as whole numbers.
 * So rankfold writes that row rounded, with its exact numbers in the file's second attribute. Above
 * several roots it adds one more. The rows that only this root needs have a group of their own.
 */
#define RF_TAU_FIRST_ROW_KEY "rankfold first row"
#define RF_TAU_ADDED_ROOT ".rankfold root"
#define RF_TAU_ADDED_ROOT_GROUP "RANKFOLD_ROOT"

typedef struct rf_tau_rows rf_tau_rows;

rf_tau_rows *rf_tau_rows_create(rf_profile *profile);
void rf_tau_rows_destroy(rf_tau_rows *rows);

/* The id of the row with this name and these groups (joined by |), valid for all locations. */
uint32_t rf_tau_rows_define(rf_tau_rows *rows, rf_span name, rf_span groups);

/* False for the groups of samples and other rows that repeat time. */
bool rf_tau_groups_are_additive(rf_span groups);

/* Starts a location. */
void rf_tau_rows_begin(rf_tau_rows *rows, size_t metric_count);

/*
 * Returns the row's cells in this location, which start as zeros. They are valid until the next
 * call.
 */
double *rf_tau_rows_cells(rf_tau_rows *rows, uint32_t row);

/* Gives `location`, whose metadata is complete, its values and the facts that the metadata holds.
 */
void rf_tau_rows_finish(rf_tau_rows *rows, rf_location *location);

/*
 * Which of these TAU metrics is wall time, or `count` if none is. That one is read as RF_TIME,
 * and its microseconds are divided by RF_TAU_TICKS_PER_SECOND.
 */
size_t rf_tau_choose_time(const char *const *names, size_t count);
#define RF_TAU_TICKS_PER_SECOND 1e6

/* The unit of any other TAU metric. */
const char *rf_tau_metric_unit(const char *name);

/* A user event, from the sums that TAU keeps. `name` must belong to the profile. */
rf_counter rf_tau_counter(const char *name, double count, double min, double max, double mean,
                          double sum_of_squares);

#endif
