/* The main job: from a run's files to its summary. */
#ifndef RF_PIPELINE_SUMMARIZE_H
#define RF_PIPELINE_SUMMARIZE_H

#include "analysis/overhead.h"
#include "pipeline/replay_trace.h"
#include "pipeline/target.h"

#define RF_SET_OPTION "set"

/* All zeros is the default. */
typedef struct {
    rf_correction_request correction;
    const char *calibration;  /* for RF_CORRECT_BY_CALIBRATION: the profile that has the cost */
    const char *baseline_run; /* for RF_CORRECT_TO_BASELINE: the run that gives the time, or NULL */
    size_t cluster_count;     /* 0 to find it */
    const rf_ranges *ranks;   /* the only ones to keep, or NULL */
    const rf_metadata *options; /* each RF_SET_OPTION among them is a KEY=VALUE; may be NULL */
    rf_wait_request waits;
    const char *metric; /* the one that an output shows first, or NULL */
} rf_analysis_request;

typedef struct {
    rf_input_request input;
    rf_analysis_request analysis;
    rf_output_request output;
    const char *command;  /* to record; may be NULL */
    const char *run_name; /* NULL for that of the input */
    const char *origin;   /* NULL for the commit that the run recorded, or else HEAD */
} rf_summarize_request;

/* All four are collective, and fill an empty summary that the caller releases even on failure. */

/* Reads, unifies, corrects, computes the statistics, clusters and diagnoses. */
bool rf_analyze(const rf_context *context, const rf_discovery *discovery,
                rf_analysis_request request, rf_summary *summary, rf_error *error);

/* Discovers the files first. */
bool rf_analyze_input(const rf_context *context, rf_input_request input,
                      rf_analysis_request request, rf_summary *summary, rf_error *error);

/* Also writes the result, in a format that holds profiles, and then drops the tree's statistics. */
bool rf_analyze_and_write(const rf_context *context, const rf_summarize_request *request,
                          const rf_discovery *discovery, const rf_format *format, const char *path,
                          rf_summary *summary, rf_error *error);

/* The same, from the request's input to its output. */
bool rf_summarize(const rf_context *context, const rf_summarize_request *request,
                  const rf_format *format, rf_summary *summary, rf_error *error);

#endif
