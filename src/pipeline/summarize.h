/* The main job: from a run's files to its summary. */
#ifndef RF_PIPELINE_SUMMARIZE_H
#define RF_PIPELINE_SUMMARIZE_H

#include "analysis/overhead/overhead.h"
#include "analysis/trace/trace_analysis.h"
#include "model/summary_parts.h"
#include "output/target.h"
#include "pipeline/what_if.h"

#define RF_SET_OPTION "set"

typedef enum {
    RF_ANALYZE_ALL,         /* The first process gets the statistics of the whole tree. */
    RF_ANALYZE_FOR_WRITING, /* Each process keeps the statistics of a range of the tree. */
    RF_ANALYZE_NOTHING,     /* The profile is only read and unified. */
} rf_analysis_extent;

/* All zeros is the default. */
typedef struct {
    rf_analysis_extent extent;
    rf_correction_request correction;
    const char *calibration;  /* for RF_CORRECT_BY_CALIBRATION: the profile that has the cost */
    const char *baseline_run; /* for RF_CORRECT_TO_BASELINE: the run that gives the time, or NULL */
    size_t cluster_count;     /* 0 to find it */
    const rf_ranges *ranks;   /* the only ones to keep, or NULL */
    const rf_metadata *options; /* of the command, for RF_SET_OPTION and selections; may be NULL */
    rf_wait_request waits;
    const char *metric;  /* the one that an output shows first, or NULL */
    rf_what_if *what_if; /* for a trace, or NULL. The summary is then that of the predicted run. */

    /*
     * With this, rf_analyze() takes the results that a summary has stored, and of the rest only
     * `parts`. A member above that changes results must be listed in changes_results().
     */
    bool accepts_stored_results;
    rf_summary_parts parts;
} rf_analysis_request;

/* The request for a run's values as they were measured, without any results. */
#define RF_READ_ONLY \
    ((rf_analysis_request){.extent = RF_ANALYZE_NOTHING, .waits.skips_waits = true})

typedef struct {
    rf_input_request input;
    rf_analysis_request analysis;
    rf_output_request output;
    const char *command;  /* to record; may be NULL */
    const char *run_name; /* NULL for that of the input */
    const char *origin;   /* NULL for the commit that the run recorded, or else HEAD */
} rf_summarize_request;

/*
 * Collective. Runs the stages from reading to the diagnosis on files that rf_discover() has found.
 * It fills an empty summary, which the caller releases even on failure.
 */
bool rf_analyze(const rf_context *context, const rf_discovery *discovery,
                rf_analysis_request request, rf_summary *summary, rf_error *error);

/*
 * Collective. Runs all stages, from finding the request's input to putting its output in place, in
 * a format that holds profiles. It fills `summary` likewise, but for the tree's statistics.
 */
bool rf_summarize(const rf_context *context, const rf_summarize_request *request,
                  const rf_format *format, rf_summary *summary, rf_error *error);

#endif
