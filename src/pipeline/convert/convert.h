/* From a run's files to another format, perhaps cut down. */
#ifndef RF_PIPELINE_CONVERT_CONVERT_H
#define RF_PIPELINE_CONVERT_CONVERT_H

#include "pipeline/convert/cuts.h"
#include "pipeline/summarize.h"

/* All zeros keeps everything. Profiles can only be cut by rank. */
typedef struct {
    const rf_ranges *ranks;     /* the only ones to keep, or NULL */
    bool keeps_representatives; /* instead: the rank that stands for each cluster */
    const rf_window *window;    /* may be NULL */
    rf_call_filter calls;
} rf_cuts;

typedef struct {
    rf_input_request input;
    rf_output_request output;
    rf_cuts cuts;
    rf_analysis_request analysis; /* for a profile, and for finding representatives */
    const char *command;          /* to record; may be NULL */
    bool remove_inputs;           /* needs a format that can be read, and no cuts */
} rf_convert_request;

/* Whether the cuts remove anything from the ranks that they keep. */
bool rf_cuts_thin_events(const rf_cuts *cuts);

/* Collective. `format` must write traces. All processes get the account of the whole trace. */
bool rf_convert_trace(const rf_context *context, const rf_convert_request *request,
                      const rf_format *format, rf_account *account, rf_error *error);

/* Collective. `format` must write profiles; a trace is replayed first. */
bool rf_convert_profile(const rf_context *context, const rf_convert_request *request,
                        const rf_format *format, rf_error *error);

#endif
