#include "pipeline/convert/convert.h"

#include "analysis/replay/repair_warnings.h"
#include "base/memory.h"
#include "base/sort.h"
#include "formats/summary/summary_format.h"
#include "input/load.h"
#include "input/remove.h"
#include "model/gpu_regions.h"
#include "output/losses.h"
#include "pipeline/read_back.h"

/* A TAU record has 24 bytes and an OTF2 event about 13, so this errs towards too few events. */
enum { BYTES_PER_EVENT = 32 };

enum { RANGES_SHOWN = 32 };

/* What the steps of one conversion share. */
typedef struct {
    const rf_context *context;
    const rf_convert_request *request;
    const rf_format *format;
    rf_discovery discovery;
    rf_trace trace;
    rf_event_counts *event_counts;
    bool is_complete;
    rf_removal removal;
    rf_inputs inputs;
} conversion;

static bool filters_calls(const rf_filters *cuts)
{
    return rf_selection_merges_calls(&cuts->selection) || cuts->selection.under.count > 0 ||
           cuts->min_duration > 0 || cuts->drops_messages;
}

bool rf_cuts_thin_events(const rf_filters *cuts)
{
    return cuts->selection.has_window || filters_calls(cuts);
}

static int compare_ranks(const void *a, const void *b)
{
    return RF_COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

static rf_ranges representatives_of(const rf_summary *summary)
{
    int32_t *ranks = rf_allocate(summary->cluster_count, sizeof *ranks);
    rf_ranges set = {0};

    for (size_t i = 0; i < summary->cluster_count; i++) {
        ranks[i] = summary->location_table.locations[summary->clusters[i].representative].rank;
    }
    rf_sort(ranks, summary->cluster_count, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < summary->cluster_count; i++) {
        rf_ranges_add(&set, ranks[i], ranks[i]);
    }
    free(ranks);
    return set;
}

/* Collective. Analyses the run in silence: the conversion will meet the same damage. */
static bool find_representatives(const rf_context *context, const rf_convert_request *request,
                                 rf_ranges *ranks, rf_error *error)
{
    rf_context silent = {context->comm, NULL};
    rf_summary summary = {0};
    rf_buffer text = {0};
    rf_discovery discovery;
    rf_analysis_request analysis = request->analysis;

    analysis.options = NULL; /* the choice is made on the whole run */
    analysis.waits = (rf_wait_request){.skips_waits = true};
    rf_phase(context->log, "cluster");
    bool ok = rf_discover(&silent, request->input, &discovery, error) &&
              rf_analyze(&silent, &discovery, analysis, &summary, error) &&
              (summary.cluster_count > 0 ||
               rf_fail(error, "%s: has no whole rank to cluster; give --ranks as numbers",
                       request->input.paths[0]));

    rf_discovery_release(&discovery);
    if (ok) {
        *ranks = representatives_of(&summary);
        rf_ranges_print(ranks, RANGES_SHOWN, &text);
        rf_note(context->log, "representatives of %zu cluster%s: --ranks %s", summary.cluster_count,
                rf_plural(summary.cluster_count), rf_buffer_text(&text));
    }
    rf_buffer_release(&text);
    rf_summary_release(&summary);
    return ok;
}

/* Collective. */
static bool choose_locations(conversion *self, rf_error *error)
{
    const rf_filters *cuts = &self->request->cuts;
    rf_ranges found = {0};

    if (cuts->keeps_representatives &&
        !find_representatives(self->context, self->request, &found, error)) {
        return false;
    }
    const rf_ranges *ranks = cuts->keeps_representatives ? &found : cuts->ranks;
    size_t before = self->trace.location_count;

    rf_filter_record(&self->trace, self->request->analysis.options, ranks, &cuts->selection);
    if (!ranks && !cuts->selection.has_threads) {
        return true;
    }
    rf_filter_locations(&self->trace, ranks, &cuts->selection);
    rf_ranges_release(&found);
    if (self->trace.location_count == 0 && cuts->selection.has_threads) {
        return rf_fail(error, "the run has none of the threads asked for; 'rankfold show --view "
                              "locations' lists them");
    }
    if (self->trace.location_count == 0) {
        return rf_fail(error,
                       "the run has none of the ranks asked for; 'rankfold info' lists its ranks");
    }
    rf_note(self->context->log, "reading %zu of %zu location%s", self->trace.location_count, before,
            rf_plural(before));
    return true;
}

/* Without this, the messages and markers would remain as if they were the part asked for. */
static bool check_has_root(const conversion *self, rf_error *error)
{
    rf_patterns under = self->request->cuts.selection.under;

    return under.count == 0 || rf_patterns_fit_any(under, &self->trace.regions) ||
           rf_fail(error, "%s: no region fits --under '%s'; 'rankfold show --view flat' lists them",
                   self->request->input.paths[0], under.items[0]);
}

/* Collective. */
static bool repair_and_cut(conversion *self, rf_error *error)
{
    const rf_filters *cuts = &self->request->cuts;
    const rf_comm *comm = self->context->comm;
    const rf_selection *selection = &cuts->selection;
    bool cuts_by_time = selection->has_window || cuts->min_duration > 0;

    rf_repair_trace(&self->trace, self->format->holds_steps_back && !cuts_by_time,
                    self->format->holds_tasks && !rf_cuts_thin_events(cuts), self->event_counts);
    if (selection->renaming.count > 0) {
        rf_renaming_warn_of_unused(self->context, &selection->renaming, &self->trace.regions);
        rf_filter_names(&self->trace, &selection->renaming);
    }
    if (!check_has_root(self, error)) {
        return false;
    }
    if (filters_calls(cuts)) {
        rf_call_filter filter = {selection, cuts->min_duration, cuts->drops_messages};

        rf_filter_calls(&self->trace, filter, self->event_counts, self->context->log);
    }
    return (!selection->has_window ||
            rf_filter_time(comm, &self->trace, selection->window, self->event_counts, error)) &&
           (!self->format->draws_arrows || cuts->drops_messages ||
            rf_arrows_mark(comm, &self->trace, self->event_counts, error));
}

/* From the size of the input, so that a user can stop a long job whose output would be useless. */
static bool foresee_excess(const conversion *self)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < self->trace.location_count; i++) {
        bytes += self->trace.locations[i].bytes;
    }
    return !rf_cuts_thin_events(&self->request->cuts) &&
           bytes / BYTES_PER_EVENT > 4 * self->format->max_events_for_viewer &&
           rf_losses_warn_if_too_large(self->context->log, self->format, bytes / BYTES_PER_EVENT);
}

/* Collective. */
static bool write_events(conversion *self, const char *path, rf_error *error)
{
    const rf_context *context = self->context;
    bool has_warned = foresee_excess(self);

    rf_phase(context->log, "write");
    if (!rf_comm_agree(
            context->comm,
            self->format->write_trace(context, &self->trace, path, self->event_counts, error),
            error) ||
        !rf_load_review_trace(context, &self->discovery, &self->trace, &self->is_complete, error)) {
        return false;
    }
    rf_losses_sum(context->comm, &self->trace, self->event_counts);
    rf_event_tally total = rf_event_counts_total(self->event_counts);

    if (rf_cuts_thin_events(&self->request->cuts) && total.removed == total.read + total.added) {
        return rf_fail(error, "the cuts leave no event; times count from the start of the trace, "
                              "and 'rankfold info' shows its length");
    }
    rf_repair_warnings_give(context, &self->trace, self->event_counts->repairs);
    rf_losses_report(context->log, self->format, self->event_counts);
    if (!has_warned) {
        rf_losses_warn_if_too_large(context->log, self->format, total.written);
    }
    return true;
}

/* Collective. Takes over the trace's list of inputs. */
static bool prepare_removal(conversion *self, const char *temporary, rf_error *error)
{
    rf_trace *input = rf_trace_innermost(&self->trace);

    if (!self->request->remove_inputs ||
        !rf_remove_is_allowed(self->context->comm, &self->removal, self->is_complete)) {
        return true;
    }
    self->inputs = input->inputs;
    input->inputs = (rf_inputs){0};
    return rf_read_back_trace(self->context, &self->removal, input, self->format, temporary,
                              self->event_counts, error);
}

/* No tool aligns the hosts of a GPU run as it records, and a timeline is of no use until then. */
static rf_clock_mode clock_mode_of(const conversion *self)
{
    const rf_trace *trace = &self->trace;
    bool has_ranks = trace->location_count > 0 &&
                     trace->locations[0].rank != trace->locations[trace->location_count - 1].rank;

    return !self->request->has_clock_mode && self->format->draws_arrows && has_ranks &&
                   rf_gpu_regions_hide_waits(&trace->regions)
               ? RF_CLOCKS_AUTO
               : self->request->analysis.waits.clocks;
}

static bool check_has_events(const conversion *self, rf_error *error)
{
    return rf_discovery_is_trace(&self->discovery) ||
           rf_fail(error,
                   "%s: is not one trace, and %s holds events, which a profile lacks; name a "
                   "trace, or choose a profile format with --to",
                   self->request->input.paths[0], self->format->name);
}

bool rf_convert_trace(const rf_context *context, const rf_convert_request *request,
                      const rf_format *format, rf_event_counts *event_counts, rf_error *error)
{
    conversion self = {context, request, format, .event_counts = event_counts};
    rf_target target;
    bool ok = rf_discover(context, request->input, &self.discovery, error) &&
              check_has_events(&self, error) &&
              rf_target_begin_format(context->comm, request->output, format, &self.discovery,
                                     &target, error);

    *event_counts = (rf_event_counts){0};
    if (ok && request->remove_inputs) {
        rf_remove_begin(context->comm, &self.discovery, request->output.path, &self.removal);
    }
    if (ok) {
        ok = rf_load_trace(context, &self.discovery, &self.trace, error) &&
             rf_trace_analysis_retime(context, &self.trace, clock_mode_of(&self), error) &&
             choose_locations(&self, error) && repair_and_cut(&self, error) &&
             write_events(&self, target.temporary, error) &&
             prepare_removal(&self, target.temporary, error);
        rf_trace_release(&self.trace);
        ok = rf_target_finish(context->comm, &target, ok, error) &&
             (!request->remove_inputs ||
              rf_remove_finish(context, &self.removal, &self.inputs, request->output.path, error));
        rf_phase(context->log, "");
    }
    rf_inputs_release(&self.inputs);
    rf_remove_release(&self.removal);
    rf_discovery_release(&self.discovery);
    return ok;
}

bool rf_convert_profile(const rf_context *context, const rf_convert_request *request,
                        const rf_format *format, rf_error *error)
{
    rf_summarize_request whole = {request->input, request->analysis, request->output,
                                  request->command};
    rf_summary summary = {0};
    rf_ranges found = {0};
    bool finds_ranks = request->cuts.keeps_representatives;

    whole.analysis.waits.skips_waits |= format != &rf_format_summary;
    if (request->remove_inputs) {
        return rf_read_back_summarize_and_remove(context, &whole, format, error);
    }
    whole.analysis.ranks = finds_ranks ? &found : request->cuts.ranks;
    bool ok = (!finds_ranks || find_representatives(context, request, &found, error)) &&
              rf_summarize(context, &whole, format, &summary, error);

    rf_summary_release(&summary);
    rf_ranges_release(&found);
    return ok;
}
