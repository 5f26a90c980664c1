/*
 * The tables of a summary, each with the struct that holds one of its rows. docs/summary.md says
 * what the columns mean. A new column goes last in summary_schema.c, and is optional.
 */
#ifndef RF_MODEL_SUMMARY_SCHEMA_H
#define RF_MODEL_SUMMARY_SCHEMA_H

#include "model/schema.h"
#include "model/summary.h"

/*
 * A summary's stored results are used only if it records this number. Raise it whenever the same
 * values would give other statistics, clusters or findings than in the last release, or a table of
 * results gains a column.
 */
enum { RF_ANALYSIS_REVISION = 1 };

typedef struct {
    rf_metric metric;
    const char *aggregation;
} rf_metric_record;

typedef struct {
    rf_location_facts facts;
    const char *kind;
} rf_location_record;

typedef struct {
    rf_region region;
    bool mostly_overhead;
    bool uncertain;
    const char *role;
} rf_region_record;

typedef struct {
    const char *name;
    rf_node node;
    int64_t depth;
    bool additive;
    uint64_t path_id;
} rf_node_record;

typedef struct {
    rf_cluster cluster;
    const char *ranks;
} rf_cluster_record;

typedef struct {
    uint64_t cluster;
    rf_feature feature;
    const char *name;
    const char *kind;
} rf_feature_record;

typedef struct {
    rf_counter counter;
    int64_t location;
} rf_counter_record;

typedef struct {
    rf_input input;
    const char *state;
} rf_input_record;

typedef struct {
    rf_setting setting;
    int64_t location; /* -1 for the whole run */
} rf_setting_record;

typedef struct {
    const char *kind;
    int64_t location;
    rf_wait wait;
    int64_t cause_location;
} rf_wait_record;

typedef struct {
    const char *kind;
    rf_wait_site site;
} rf_wait_site_record;

typedef struct {
    const char *kind;
    double seconds;
} rf_wait_total_record;

typedef struct {
    double least;
    double most;
    uint64_t count;
    uint64_t bytes;
} rf_message_size_record;

typedef struct {
    const char *method;
    rf_clock_facts clocks;
    rf_match_counts matches;
} rf_clocks_record;

typedef struct {
    const char *remedy;
    rf_gain gain;
} rf_gain_record;

extern const rf_schema rf_metrics_schema;
extern const rf_schema rf_locations_schema;
extern const rf_schema rf_regions_schema;
extern const rf_schema rf_tree_schema;
extern const rf_schema rf_clusters_schema;
extern const rf_schema rf_features_schema;
extern const rf_schema rf_counters_schema;
extern const rf_schema rf_inputs_schema;
extern const rf_schema rf_metadata_schema;
extern const rf_schema rf_waits_schema;
extern const rf_schema rf_wait_sites_schema;
extern const rf_schema rf_wait_totals_schema;
extern const rf_schema rf_delays_schema; /* rf_wait_record, without a cause */
extern const rf_schema rf_message_sizes_schema;
extern const rf_schema rf_clocks_schema;
extern const rf_schema rf_gains_schema;

/* The records of these are the model's own structs. */
extern const rf_schema rf_messages_schema;      /* rf_traffic */
extern const rf_schema rf_critical_path_schema; /* rf_critical_node */
extern const rf_schema rf_root_causes_schema;   /* rf_root_cause */
extern const rf_schema rf_efficiency_schema;    /* rf_efficiency */
extern const rf_schema rf_findings_schema;      /* rf_finding */

/* Further columns of both /regions and /tree, from rf_row_sums. */
extern const rf_schema rf_row_sums_schema;

/* Each member of rf_distribution is stored there twice, as inclusive_NAME and exclusive_NAME by
 * metric.
 */
extern const rf_schema rf_distribution_schema;

/* Both return false if the record names an aggregation or a kind that does not exist. */
bool rf_metric_record_resolve(rf_metric_record *record);
bool rf_location_record_resolve(rf_location_record *record);

#endif
