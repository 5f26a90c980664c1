/*
 * The stages of an analysis, in order:
 *
 *     discover, read, [for a trace: replay, match, clocks, waits], unify, correct, [predict],
 *     select, derive, statistics, cluster, diagnose, write
 *
 * Every stage is collective, and fails on all processes or on none.
 */
#include "pipeline/summarize.h"

#include "analysis/cluster/cluster.h"
#include "analysis/derive/derive.h"
#include "analysis/diagnose/diagnose.h"
#include "analysis/gpu/gpu_log.h"
#include "analysis/overhead/corrected_waits.h"
#include "analysis/predict/ideal_network.h"
#include "analysis/select/conclusions.h"
#include "analysis/stats/statistics.h"
#include "analysis/trace/window_analysis.h"
#include "analysis/unify/unify_profile.h"
#include "base/memory.h"
#include "formats/source_kind.h"
#include "input/load.h"
#include "input/stored_results.h"
#include "model/gpu_regions.h"
#include "pipeline/correct.h"
#include "pipeline/select.h"
#include "pipeline/write.h"

#include <assert.h>

typedef struct {
    const rf_context *context;
    const rf_discovery *discovery;
    rf_analysis_request request;
    rf_summary *summary;
    rf_predictor *predictor; /* has the trace, if the run is one whose waits were found */
    rf_prediction measured;  /* zeros, unless its times have been corrected for overhead */
    rf_select_stage select;
    rf_conclusions conclusions; /* of the regions as measured, if the selection regroups them */
} analysis;

/* The stages of a trace. */
static bool analyze_trace(analysis *self, rf_trace *trace, rf_profile *profile, rf_error *error)
{
    rf_trace_analysis *events = rf_trace_analysis_create(self->context, trace, self->request.waits,
                                                         self->request.ranks, profile);
    bool ok = rf_trace_analysis_settle_clocks(events, error) &&
              rf_trace_analysis_find_waits(events, error);

    rf_predictor_destroy(self->predictor);
    self->predictor = NULL;
    if (ok && !self->request.waits.skips_waits && rf_discovery_is_trace(self->discovery)) {
        self->predictor = rf_trace_analysis_make_predictor(events, error);
        ok = self->predictor != NULL;
    }
    rf_trace_analysis_finish(events, ok);
    if (self->predictor) {
        rf_predictor_keep_trace(self->predictor, trace);
    }
    return ok;
}

static bool consume_trace(void *state, rf_trace *trace, rf_profile *profile, rf_error *error)
{
    analysis *self = state;
    const rf_selection *selection = &self->select.selection;

    rf_select_rename_trace(&self->select, trace);
    return selection->has_window
               ? rf_window_analysis_run(self->context, trace, selection->window,
                                        self->request.waits, self->request.ranks, profile, error)
               : analyze_trace(self, trace, profile, error);
}

static bool read_files(analysis *self, rf_error *error)
{
    if (self->request.waits.clocks == RF_CLOCKS_REPAIR &&
        !rf_source_is_trace(self->discovery->chosen.items)) {
        rf_warn(self->context->log,
                "--clocks repair has no effect: only a trace has the events to move");
    }
    if (rf_gpu_log_has_options(self->request.waits.options) &&
        !rf_source_is_trace(self->discovery->chosen.items)) {
        return rf_fail(error,
                       "%s: --step and --collective need a trace's events; give them with the "
                       "trace, as to 'rankfold summarize'",
                       self->discovery->request.paths[0]);
    }
    return rf_load_profile(self->context, self->discovery, (rf_trace_consumer){consume_trace, self},
                           &self->summary->profile, error);
}

static bool unify(analysis *self, rf_error *error)
{
    rf_summary *summary = self->summary;

    rf_select_rename_profile(&self->select, &summary->profile);
    return rf_unify_profile(self->context->comm, &summary->profile, error) &&
           rf_select_check_window(&self->select, &summary->profile, error) &&
           rf_load_review_profile(self->context, self->discovery, &summary->profile,
                                  &summary->complete, error);
}

/* Takes the trace through its stages once more, with new times, into an empty profile. */
static bool analyze_changed(analysis *self, const rf_scenario *scenario, rf_event_cost cost,
                            rf_profile *changed, rf_prediction *prediction, rf_error *error)
{
    rf_context silent = {self->context->comm, NULL}; /* all warnings have been given */
    analysis again = {&silent, self->discovery, self->request};
    rf_trace trace;

    again.request.waits.clocks = RF_CLOCKS_KEEP;
    bool ok = rf_predictor_change_trace(self->predictor, &self->summary->profile.regions, scenario,
                                        cost, &trace, prediction, error) &&
              analyze_trace(&again, &trace, changed, error) &&
              rf_unify_profile(silent.comm, changed, error);

    self->predictor = again.predictor;
    rf_trace_release(&trace);
    return ok;
}

static bool correct(analysis *self, rf_error *error)
{
    rf_profile *profile = &self->summary->profile;
    const rf_overhead *overhead = &profile->overhead;

    if (!rf_correct_overhead(self->context, self->request, profile, error)) {
        return false;
    }
    if (self->select.selection.has_window && profile->trace_stats.has_waits && overhead->full > 0) {
        rf_warn(self->context->log,
                "the waits stay as measured, since --time leaves no whole trace to replay");
        return true;
    }
    if (!self->predictor || !(overhead->full > 0)) {
        rf_corrected_waits_warn_if_stale(self->context->log, profile,
                                         self->request.correction.mode);
        return true;
    }
    rf_event_cost cost = {overhead->inside, overhead->full - overhead->inside};
    rf_profile retimed = {0};
    rf_prediction prediction;
    bool ok = analyze_changed(self, &(rf_scenario){0}, cost, &retimed, &prediction, error);

    if (ok) {
        rf_corrected_waits_adopt(profile, &retimed);
        self->measured = prediction;
    }
    rf_profile_release(&retimed);
    return ok;
}

static bool predict(analysis *self, rf_error *error)
{
    rf_what_if *what_if = self->request.what_if;
    rf_profile *profile = &self->summary->profile;
    rf_profile changed = {0};

    if (!what_if) {
        return true;
    }
    if (rf_gpu_regions_hide_waits(&profile->regions)) {
        return rf_fail(
            error,
            "%s: a prediction replays MPI and OpenMP, and cannot follow how this run's GPUs or "
            "Gloo make its calls wait; the findings of 'rankfold show' give bounds",
            self->discovery->request.paths[0]);
    }
    if (rf_comm_any(self->context->comm,
                    rf_rank_tables_count(&profile->by_rank, RF_TABLE_GPU) > 0)) {
        rf_warn(self->context->log, "the prediction ignores the GPUs: a call that waits for one "
                                    "keeps its length, and a faster kernel gains nothing");
    }
    rf_phase(self->context->log, "predict");
    bool ok = rf_what_if_find_regions(self->context, profile, self->discovery->request.paths[0],
                                      what_if, error) &&
              analyze_changed(self, &what_if->scenario, (rf_event_cost){0}, &changed,
                              &what_if->result, error);

    if (self->measured.runtime > 0) {
        what_if->result.runtime = self->measured.runtime;
        what_if->result.unmodelled = self->measured.unmodelled;
    }
    rf_profile_release(profile);
    *profile = changed;
    return ok;
}

static void apply_settings(const rf_metadata *options, rf_profile *profile)
{
    for (size_t i = 0; options && i < options->count; i++) {
        rf_span value = rf_span_of(options->items[i].value);
        rf_span key;

        if (strcmp(options->items[i].key, RF_SET_OPTION) == 0 &&
            rf_span_next_field(&value, "=", &key)) {
            rf_profile_set_metadata(profile, key, value);
        }
    }
}

static bool select_and_label(analysis *self, rf_error *error)
{
    rf_summary *summary = self->summary;

    if (!rf_select_part(&self->select, &summary->profile, error)) {
        return false;
    }
    apply_settings(self->request.options, &summary->profile);
    return true;
}

/* Leaves a range of the tree's statistics on each process. */
static bool compute_statistics(analysis *self, rf_error *error)
{
    (void)error;
    rf_statistics_compute(self->context->comm, self->summary);
    return true;
}

static bool cluster(analysis *self, rf_error *error)
{
    (void)error;
    rf_cluster_locations(self->context, self->summary, self->request.cluster_count);
    return true;
}

/* A replay predicts the whole run, so it says nothing about a part. */
static bool conclude(analysis *self, rf_error *error)
{
    bool is_part = rf_select_is_part(&self->select);
    rf_predictor *predictor = is_part ? NULL : self->predictor;

    rf_diagnose(self->context->comm, self->summary, predictor);
    rf_conclusions_drop_unfounded(self->summary);
    if (!is_part) {
        rf_ideal_network_rate(predictor, &self->summary->profile.trace_stats,
                              &self->summary->diagnosis.efficiency);
    }
    return rf_comm_agree(self->context->comm, !predictor || rf_predictor_check(predictor, error),
                         error);
}

/* Regrouped regions may hide MPI in the program's own, so the conclusions are drawn before. */
static bool regroup(analysis *self, rf_error *error)
{
    if (!rf_select_regroups(&self->select)) {
        return true;
    }
    if (!compute_statistics(self, error) || !conclude(self, error)) {
        return false;
    }
    self->conclusions = rf_conclusions_take(self->summary);
    return rf_select_regroup(&self->select, &self->summary->profile, error);
}

static bool derive(analysis *self, rf_error *error)
{
    rf_summary *summary = self->summary;

    if (!rf_derive(self->context, self->request.options, &summary->profile, error)) {
        return rf_fail_usage(error, "%s: %s", self->discovery->request.paths[0], error->message);
    }
    return rf_summary_find_metric(summary, self->request.metric, &summary->shown_metric, error);
}

static bool diagnose(analysis *self, rf_error *error)
{
    if (!rf_select_regroups(&self->select)) {
        return conclude(self, error);
    }
    rf_diagnose(self->context->comm, self->summary, NULL);
    rf_conclusions_restore(&self->conclusions, self->summary);
    return true;
}

static const struct {
    const char *phase; /* The log shows this name; NULL continues the phase before. */
    bool (*run)(analysis *self, rf_error *error);
} stages[] = {
    /* clang-format off */
    {"read", read_files},
    {"unify", unify},
    {"correct", correct},
    {NULL, predict},
    {NULL, select_and_label},
    {NULL, regroup},
    {NULL, derive},
    {"statistics", compute_statistics},
    {"cluster", cluster},
    {"diagnose", diagnose},
    /* clang-format on */
};

static bool run_stages(analysis *self, rf_error *error)
{
    for (size_t i = 0; i < RF_COUNT_OF(stages); i++) {
        if (stages[i].phase) {
            rf_phase(self->context->log, stages[i].phase);
        }
        if (!stages[i].run(self, error)) {
            rf_archives_rename_error(&self->discovery->archives, error);
            return false;
        }
        /* A profile makes no promises until it is unified. */
        assert(stages[i].run == read_files || rf_profile_is_valid(&self->summary->profile));
        if (stages[i].run == unify && self->request.extent == RF_ANALYZE_NOTHING) {
            return true;
        }
    }
    rf_phase(self->context->log, "");
    return true;
}

static bool changes_results(rf_analysis_request request)
{
    return request.correction.mode != RF_CORRECT_AUTO || request.ranks ||
           rf_selection_is_among(request.options) || rf_derive_is_asked(request.options) ||
           (request.cluster_count > 0 && request.parts & RF_PART_CLUSTERS) ||
           request.waits.clocks == RF_CLOCKS_REPAIR ||
           rf_gpu_log_has_options(request.waits.options) ||
           (request.options && rf_metadata_last(request.options, RF_SET_OPTION));
}

bool rf_analyze(const rf_context *context, const rf_discovery *discovery,
                rf_analysis_request request, rf_summary *summary, rf_error *error)
{
    analysis self = {context, discovery, request, summary};
    bool is_loaded = false;

    if (request.accepts_stored_results && request.extent == RF_ANALYZE_ALL &&
        !changes_results(request) &&
        !rf_stored_results_load(context, discovery, request.parts, summary, &is_loaded, error)) {
        return false;
    }
    if (is_loaded) {
        return rf_summary_find_metric(summary, request.metric, &summary->shown_metric, error);
    }
    bool ok = rf_select_create(context, discovery, request, &self.select, error) &&
              run_stages(&self, error);

    rf_select_release(&self.select);
    rf_conclusions_release(&self.conclusions);
    rf_predictor_destroy(self.predictor);
    if (ok && request.extent == RF_ANALYZE_ALL) {
        rf_statistics_gather_tree(context->comm, summary);
    }
    return ok;
}

bool rf_summarize(const rf_context *context, const rf_summarize_request *request,
                  const rf_format *format, rf_summary *summary, rf_error *error)
{
    rf_discovery discovery;
    rf_target target;
    bool ok =
        rf_discover(context, request->input, &discovery, error) &&
        rf_target_begin_format(context->comm, request->output, format, &discovery, &target, error);

    if (ok) {
        rf_analysis_request for_writing = request->analysis;

        for_writing.extent = RF_ANALYZE_FOR_WRITING;
        ok = rf_analyze(context, &discovery, for_writing, summary, error) &&
             rf_write_results(context, request, format, target.temporary, summary, error);
        ok = rf_target_finish(context->comm, &target, ok, error);
        rf_phase(context->log, "");
    }
    rf_discovery_release(&discovery);
    return ok;
}
