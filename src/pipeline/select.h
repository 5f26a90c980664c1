/*
 * The stage that keeps only what the user asked for. It has three steps, in the order of this file.
 * All functions but the first two are collective.
 */
#ifndef RF_PIPELINE_SELECT_H
#define RF_PIPELINE_SELECT_H

#include "analysis/select/selection.h"
#include "pipeline/summarize.h"

typedef struct {
    const rf_context *context;
    const rf_discovery *discovery;
    const rf_metadata *options; /* may be NULL */
    const rf_ranges *ranks;     /* may be NULL */
    rf_selection selection;
    bool is_renamed;
} rf_select_stage;

/* Fails if the selection is not one for this input. The caller releases `self` in any case. */
bool rf_select_create(const rf_context *context, const rf_discovery *discovery,
                      rf_analysis_request request, rf_select_stage *self, rf_error *error);
void rf_select_release(rf_select_stage *self);

/*
 * These two rename before unification, so that a tree with a path for each iteration or address is
 * never built. New names that would mislead the analyses are left for rf_select_regroup().
 */
void rf_select_rename_trace(rf_select_stage *self, rf_trace *trace);
void rf_select_rename_profile(rf_select_stage *self, rf_profile *profile);

/* Fails if a time window has left a unified profile empty, which is no fault of the input. */
bool rf_select_check_window(const rf_select_stage *self, const rf_profile *profile,
                            rf_error *error);

/* Whether only some ranks, threads, times or call paths are asked for. */
bool rf_select_is_part(const rf_select_stage *self);

/* Keeps that part of a unified profile, and records the whole selection. Fails if it is empty. */
bool rf_select_part(const rf_select_stage *self, rf_profile *profile, rf_error *error);

/* Whether the last step has anything to do. */
bool rf_select_regroups(const rf_select_stage *self);

/* Moves values between regions, as --fold, --include, --exclude and any --rename left over ask. */
bool rf_select_regroup(const rf_select_stage *self, rf_profile *profile, rf_error *error);

#endif
