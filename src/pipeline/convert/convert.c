#include "pipeline/convert/convert.h"

#include "base/memory.h"
#include "base/sort.h"
#include "formats/summary/summary_format.h"
#include "pipeline/convert/losses.h"
#include "pipeline/convert/read_back.h"
#include "pipeline/load.h"
#include "pipeline/remove.h"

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
    rf_account *account;
    const char *reason_to_keep; /* the inputs */
    rf_inputs inputs;
} conversion;

static bool filters_calls(const rf_call_filter *filter)
{
    return filter->include.count > 0 || filter->exclude.count > 0 || filter->min_duration > 0 ||
           filter->drops_messages;
}

bool rf_cuts_thin_events(const rf_cuts *cuts)
{
    return cuts->window || filters_calls(&cuts->calls);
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
        ranks[i] = summary->census.locations[summary->clusters[i].representative].rank;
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
    rf_analysis_request analysis = request->analysis;

    analysis.waits = (rf_wait_request){.skips_waits = true};
    rf_phase(context->log, "cluster");
    bool ok = rf_analyze_input(&silent, request->input, analysis, &summary, error) &&
              (summary.cluster_count > 0 ||
               rf_fail(error, "%s: has no whole rank to cluster; give --ranks as numbers",
                       request->input.paths[0]));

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
static bool choose_ranks(conversion *self, rf_error *error)
{
    const rf_cuts *cuts = &self->request->cuts;
    rf_ranges found = {0};

    if (!cuts->ranks && !cuts->keeps_representatives) {
        return true;
    }
    if (!cuts->ranks && !find_representatives(self->context, self->request, &found, error)) {
        return false;
    }
    size_t before = self->trace.location_count;

    rf_cut_ranks(&self->trace, cuts->ranks ? cuts->ranks : &found);
    rf_ranges_release(&found);
    if (self->trace.location_count == 0) {
        return rf_fail(error,
                       "the run has none of the ranks asked for; 'rankfold info' lists its ranks");
    }
    rf_note(self->context->log, "reading %zu of %zu location%s", self->trace.location_count, before,
            rf_plural(before));
    return true;
}

/* Collective. */
static bool mend_and_cut(conversion *self, rf_error *error)
{
    const rf_cuts *cuts = &self->request->cuts;
    bool cuts_by_time = cuts->window || cuts->calls.min_duration > 0;

    rf_mend_trace(&self->trace, self->format->holds_steps_back && !cuts_by_time, self->account);
    if (filters_calls(&cuts->calls)) {
        rf_cut_calls(&self->trace, cuts->calls, self->account, self->context->log);
    }
    return !cuts->window ||
           rf_cut_time(self->context->comm, &self->trace, *cuts->window, self->account, error);
}

/* From the size of the input, so that a user can stop a long job whose output would be useless. */
static bool foresee_excess(const conversion *self)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < self->trace.location_count; i++) {
        bytes += self->trace.locations[i].bytes;
    }
    return !rf_cuts_thin_events(&self->request->cuts) &&
           bytes / BYTES_PER_EVENT > 4 * self->format->most_events_for_viewer &&
           rf_warn_if_too_large(self->context->log, self->format, bytes / BYTES_PER_EVENT);
}

/* Collective. */
static bool write_events(conversion *self, const char *path, rf_error *error)
{
    const rf_context *context = self->context;
    bool has_warned = foresee_excess(self);
    bool complete;

    rf_phase(context->log, "write");
    if (!rf_comm_agree(context->comm,
                       self->format->write_trace(context, &self->trace, path, self->account, error),
                       error) ||
        !rf_review_trace(context, &self->discovery, &self->trace, &complete, error)) {
        return false;
    }
    rf_sum_account(context->comm, &self->trace, self->account);
    rf_tally total = rf_account_total(self->account);

    if (rf_cuts_thin_events(&self->request->cuts) && total.removed == total.read + total.added) {
        return rf_fail(error, "the cuts leave no event; times count from the start of the trace, "
                              "and 'rankfold info' shows its length");
    }
    self->reason_to_keep = rf_reason_to_keep_trace(&self->discovery, complete, self->account);
    rf_report_losses(context->log, self->format, self->account);
    if (!has_warned) {
        rf_warn_if_too_large(context->log, self->format, total.written);
    }
    return true;
}

/* Collective. Takes over the trace's list of inputs. */
static bool prepare_removal(conversion *self, const char *temporary, rf_error *error)
{
    rf_inputs *inputs = &rf_trace_innermost(&self->trace)->inputs;

    if (!self->request->remove_inputs || self->reason_to_keep) {
        return true;
    }
    self->inputs = *inputs;
    *inputs = (rf_inputs){0};
    return rf_read_back_trace(self->context, self->format, temporary, self->account, error);
}

/* Collective. */
static bool remove_inputs(const conversion *self, rf_error *error)
{
    if (self->reason_to_keep) {
        rf_warn_inputs_kept(self->context->log, self->reason_to_keep);
        return true;
    }
    return rf_remove_inputs(self->context, &self->inputs, self->request->output.path, error);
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
                      const rf_format *format, rf_account *account, rf_error *error)
{
    conversion self = {context, request, format, .account = account};
    rf_target target;
    bool ok = rf_discover(context, request->input, &self.discovery, error) &&
              check_has_events(&self, error) &&
              rf_target_begin_format(context->comm, request->output, format, &self.discovery,
                                     &target, error);

    *account = (rf_account){0};
    if (ok) {
        ok = rf_load_trace(context, &self.discovery, &self.trace, error) &&
             rf_correct_clocks(context, &self.trace, request->analysis.waits.clocks, error) &&
             choose_ranks(&self, error) && mend_and_cut(&self, error) &&
             write_events(&self, target.temporary, error) &&
             prepare_removal(&self, target.temporary, error);
        rf_trace_release(&self.trace);
        ok = rf_target_finish(context->comm, &target, ok, error) &&
             (!request->remove_inputs || remove_inputs(&self, error));
        rf_phase(context->log, "");
    }
    rf_inputs_release(&self.inputs);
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
        return rf_summarize_and_remove(context, &whole, format, error);
    }
    whole.analysis.ranks = finds_ranks ? &found : request->cuts.ranks;
    bool ok = (!finds_ranks || find_representatives(context, request, &found, error)) &&
              rf_summarize(context, &whole, format, &summary, error);

    rf_summary_release(&summary);
    rf_ranges_release(&found);
    return ok;
}
