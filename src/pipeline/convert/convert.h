/* From a run's files to another format, perhaps cut down. */
#ifndef RF_PIPELINE_CONVERT_CONVERT_H
#define RF_PIPELINE_CONVERT_CONVERT_H

#include "analysis/filter/filter.h"
#include "pipeline/summarize.h"

typedef struct {
    const rf_ranges *ranks;     /* the only ones to keep, or NULL */
    bool keeps_representatives; /* instead: the rank that stands for each cluster */
    rf_selection selection;
    double min_duration; /* seconds; this and the next are only for events */
    bool drops_messages;
} rf_filters;

typedef struct {
    rf_input_request input;
    rf_output_request output;
    rf_filters cuts;
    rf_analysis_request analysis; /* for a profile, and for finding representatives */
    const char *command;          /* to record; may be NULL */
    bool has_clock_mode;          /* the user chose that of `analysis` */
    bool remove_inputs;           /* needs a format that can be read, and no cuts */
} rf_convert_request;

/* Whether the cuts remove anything from the ranks that they keep. */
bool rf_cuts_thin_events(const rf_filters *cuts);

/*
 * Collective. Converts a trace to `format`, which must write traces. All processes get the event
 * counts of the whole trace.
 */
bool rf_convert_trace(const rf_context *context, const rf_convert_request *request,
                      const rf_format *format, rf_event_counts *event_counts, rf_error *error);

/* Collective. Converts a run to `format`, which must write profiles. A trace is replayed first. */
bool rf_convert_profile(const rf_context *context, const rf_convert_request *request,
                        const rf_format *format, rf_error *error);

#endif
