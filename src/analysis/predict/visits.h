/* How long each visit to a balanced region took on each location, and how long on average. */
#ifndef RF_ANALYSIS_PREDICT_VISITS_H
#define RF_ANALYSIS_PREDICT_VISITS_H

#include "analysis/predict/graph.h"

/* Workers that are in a region only by their fork visit it once a fork, so they even out apart. */
typedef enum {
    RF_VISITORS_CALLERS,
    RF_VISITORS_WORKERS,
    RF_VISITORS_NONE, /* a cut location, which stays as it is */
} rf_visitors;

typedef struct {
    uint64_t first; /* among `ticks` */
    uint64_t count;
    uint64_t total;
    rf_visitors group;
} rf_visit_list;

/* Of one region. */
typedef struct {
    rf_paged ticks;       /* each at least 1 */
    rf_visit_list *lists; /* by own location */
    size_t list_count;

    /* By group. There are no `means` if its members differ in their number of visits. */
    rf_paged means[RF_VISITORS_NONE];
    double mean_totals[RF_VISITORS_NONE];
} rf_visits;

rf_visits rf_visits_create(const rf_graph *graph);
void rf_visits_release(rf_visits *visits);
bool rf_visits_check(const rf_visits *visits, rf_error *error);

/* `own` counts from this process's first location. They are added one after the other. */
void rf_visits_add(rf_visits *visits, size_t own, uint64_t ticks);

/* Collective, once all are added. */
void rf_visits_find_means(rf_visits *visits, const rf_comm *comm);

/* All zeros is the start of a location. */
typedef struct {
    uint64_t next;
    uint64_t left; /* ticks of the visit before that one */
    double ratio;
} rf_visit_cursor;

/* What the next `ticks` in the region must be multiplied by to balance it. */
double rf_visits_ratio(rf_visits *visits, size_t own, rf_visit_cursor *cursor, uint64_t ticks);

#endif
