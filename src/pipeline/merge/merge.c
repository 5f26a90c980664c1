#include "pipeline/merge/merge.h"

#include "analysis/unify/unify.h"
#include "base/units.h"
#include "formats/source_kind.h"
#include "formats/tau/merge/write.h"
#include "formats/tau/trace/tau_trace.h"
#include "input/damage.h"
#include "input/lost_files.h"
#include "input/remove.h"
#include "io/path.h"
#include "pipeline/merge/clocks.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRACE_EXTENSION ".trc"

typedef struct {
    const rf_context *context;
    const rf_merge_request *request;
    rf_discovery discovery;

    char *trace_path;
    char *edf_path;
    char *new_directory; /* on the first process, if it made one */
    rf_target trace;
    rf_target edf;
    rf_target copies; /* of the inputs, with corrected clocks */

    rf_merge_plan plan;
    rf_inputs inputs;
    rf_removal removal;
    bool will_remove;
} merger;

char *rf_merge_name_edf(const char *trace)
{
    if (!rf_span_ends_with(rf_span_of(trace), TRACE_EXTENSION)) {
        return NULL;
    }
    return rf_text_format("%.*s.edf", (int)(strlen(trace) - strlen(TRACE_EXTENSION)), trace);
}

bool rf_merge_check_name(const char *output, rf_error *error)
{
    char *edf = rf_merge_name_edf(output);
    bool is_of_rank =
        edf && (rf_tau_claim_name(output).rank >= 0 || rf_tau_claim_name(edf).rank >= 0);

    free(edf);
    return !is_of_rank ||
           rf_fail_usage(error, "%s: would be taken for one rank's file; name it tau.trc", output);
}

static bool name_outputs(merger *self, rf_error *error)
{
    const char *path = self->request->output.path;

    if (!path || !*path) {
        return rf_fail_usage(error, "no output was given; name it with -o");
    }
    self->trace_path = rf_span_ends_with(rf_span_of(path), TRACE_EXTENSION)
                           ? rf_text_copy(path)
                           : rf_path_join(path, "tau" TRACE_EXTENSION);
    self->edf_path = rf_merge_name_edf(self->trace_path);
    return rf_merge_check_name(path, error);
}

static bool check_format(const rf_discovery *discovery, rf_error *error)
{
    for (rf_sources files = {0}; rf_source_list_next_format(&discovery->chosen, &files);) {
        if (files.items->format != &rf_format_tau_trace) {
            return rf_fail(error, "%s: is %s, and merge takes only TAU traces; see 'rankfold %s'",
                           files.items->path, files.items->format->name,
                           rf_source_is_trace(files.items) ? "convert" : "summarize");
        }
    }
    return true;
}

/* Whatever keeps the directory from being made is reported when the output is begun. */
static void make_directory(merger *self)
{
    char *directory = rf_path_directory(self->trace_path);

    if (rf_comm_is_root(self->context->comm) && mkdir(directory, 0777) == 0) {
        self->new_directory = directory;
    } else {
        free(directory);
    }
}

static bool begin_output(const merger *self, const char *path, rf_target *target, rf_error *error)
{
    return rf_target_begin(self->context->comm,
                           (rf_output_request){path, self->request->output.force}, RF_OUTPUT_FILE,
                           &self->discovery, target, error);
}

static bool make_plan(merger *self, rf_error *error)
{
    const rf_context *context = self->context;
    const rf_source_list *chosen = &self->discovery.chosen;
    bool complete;

    if (!rf_merge_clocks_retime(context, &self->discovery, self->request->clocks, self->trace_path,
                                &self->copies, error)) {
        return false;
    }
    rf_phase(context->log, "scan");
    if (!rf_tau_merge_plan_make(context, (rf_sources){chosen->items, chosen->count},
                                self->copies.temporary, &self->plan, &self->inputs, error)) {
        return false;
    }
    rf_lost_files_report_receivers(context->comm, chosen, self->plan.addressed_ranks,
                                   &self->inputs);
    rf_discovery_finish_inputs(&self->discovery, &self->inputs);
    rf_unify_inputs(context->comm, &self->inputs);
    if (!rf_damage_review(context, &self->inputs, self->request->input.strict,
                          self->plan.record_count > 0, &complete, error)) {
        return false;
    }
    if (self->copies.temporary) {
        rf_remove_forbid(&self->removal, "the output has corrected times, not the measured ones");
    }
    self->will_remove = self->request->remove_inputs &&
                        rf_remove_is_allowed(context->comm, &self->removal, complete);
    if (self->plan.record_count == 0) {
        return rf_fail(error, "%s: names no .trc file; name the run's directory",
                       chosen->items->path);
    }
    return true;
}

static bool read_back(const merger *self, uint64_t checksum, rf_error *error)
{
    const rf_comm *comm = self->context->comm;

    rf_phase(self->context->log, "read back");
    if (!rf_remove_sync_output(comm, self->trace.temporary, error) ||
        !rf_remove_sync_output(comm, self->edf.temporary, error)) {
        return false;
    }
    bool ok =
        rf_tau_merge_check_records(&self->plan, self->trace.temporary, checksum, error) &&
        (!rf_comm_is_root(comm) || rf_tau_merge_check_edf(&self->plan, self->edf.temporary, error));

    return rf_comm_agree(comm, ok, error);
}

static bool write_outputs(const merger *self, rf_error *error)
{
    const rf_context *context = self->context;
    uint64_t checksum = 0;

    rf_phase(context->log, "merge");
    bool ok = rf_tau_merge_write_records(context, &self->plan, self->trace.temporary,
                                         self->will_remove ? &checksum : NULL, error) &&
              (!rf_comm_is_root(context->comm) ||
               rf_tau_merge_write_edf(&self->plan, self->edf.temporary, error));

    return rf_comm_agree(context->comm, ok, error) &&
           (!self->will_remove || read_back(self, checksum, error));
}

/* The trace comes last, so that it never lies there without its names. */
static bool finish_outputs(merger *self, bool ok, rf_error *error)
{
    rf_target both[] = {self->edf, self->trace};

    self->edf = self->trace = (rf_target){0};
    ok = rf_target_finish_all(self->context->comm, both, RF_COUNT_OF(both), ok, error);
    if (!ok && self->new_directory) {
        rmdir(self->new_directory);
    }
    return ok;
}

static void report(const merger *self)
{
    const rf_merge_plan *plan = &self->plan;
    rf_log *log = self->context->log;

    if (plan->backward_steps > 0) {
        rf_warn(log, "timestamps that step back, kept in the order of their file: %s",
                rf_units_label_count((double)plan->backward_steps).text);
    }
    if (plan->undefined_records > 0) {
        rf_warn(log, "records with no definition, kept as " RF_EDF_UNDEFINED ": %s",
                rf_units_label_count((double)plan->undefined_records).text);
    }
    rf_note(log, "merged %s records of %s location%s into %s, %s",
            rf_units_label_count((double)plan->record_count).text,
            rf_units_label_count((double)plan->location_count).text,
            rf_plural(plan->location_count), self->trace_path,
            rf_units_label_bytes((double)(plan->record_count * sizeof(rf_tau_record))).text);
}

static bool merge(const rf_context *context, const rf_merge_request *request, rf_error *error)
{
    merger self = {context, request};
    bool ok = name_outputs(&self, error) &&
              rf_discover(context, request->input, &self.discovery, error) &&
              check_format(&self.discovery, error);

    if (ok && request->remove_inputs) {
        rf_remove_begin(context->comm, &self.discovery, request->output.path, &self.removal);
    }
    if (ok) {
        make_directory(&self);
        ok = begin_output(&self, self.trace_path, &self.trace, error) &&
             begin_output(&self, self.edf_path, &self.edf, error) && make_plan(&self, error) &&
             write_outputs(&self, error);
        rf_merge_clocks_drop_copies(context->comm, &self.copies);
        ok = finish_outputs(&self, ok, error);
    }
    if (ok) {
        report(&self);
        ok = !request->remove_inputs ||
             rf_remove_finish(context, &self.removal, &self.inputs, self.trace_path, error);
        rf_phase(context->log, "");
    }
    if (!ok) {
        rf_archives_rename_error(&self.discovery.archives, error);
    }
    rf_inputs_release(&self.inputs);
    rf_remove_release(&self.removal);
    rf_tau_merge_plan_release(&self.plan);
    rf_discovery_release(&self.discovery);
    free(self.new_directory);
    free(self.trace_path);
    free(self.edf_path);
    return ok;
}

bool rf_merge(const rf_context *context, const rf_merge_request *request, rf_error *error)
{
    bool is_finished = false;

    return (!request->remove_inputs ||
            rf_remove_resume(context, request->input.paths[0], request->output.path, &is_finished,
                             error)) &&
           (is_finished || merge(context, request, error));
}
