#include "pipeline/merge/merge.h"

#include "base/path.h"
#include "base/units.h"
#include "formats/tau_merge/write.h"
#include "formats/tau_trace/tau_trace.h"
#include "parallel/unify.h"
#include "pipeline/damage.h"
#include "pipeline/merge/clocks.h"
#include "pipeline/remove.h"

#include <errno.h>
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
    const char *reason_to_keep;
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
    for (rf_sources files = {0}; rf_next_format(&discovery->chosen, &files);) {
        if (files.items->format != &rf_format_tau_trace) {
            return rf_fail(error, "%s: is %s, and merge takes only TAU traces; see 'rankfold %s'",
                           files.items->path, files.items->format->name,
                           files.items->format->open_trace ? "convert" : "summarize");
        }
    }
    return true;
}

/* Whatever keeps the directory from being made is reported when the output is begun. */
static void make_directory(merger *self)
{
    char *directory = rf_path_directory(self->trace_path);

    if (rf_comm_is_first(self->context->comm) && mkdir(directory, 0777) == 0) {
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

/* A merged input finds its .edf file by itself, so that one need not be among those discovered. */
static bool check_spares_edf_files(const merger *self, rf_error *error)
{
    bool may_clash = rf_comm_is_first(self->context->comm) && rf_path_exists(self->edf_path);
    bool ok = true;

    for (size_t i = 0; may_clash && ok && i < self->plan.files.count; i++) {
        const rf_tau_file *file = &self->plan.files.items[i];

        if (file->is_merged && rf_path_is_within(file->edf_path, self->edf_path)) {
            ok = rf_fail(error, "%s: the input %s needs it; choose another output", self->edf_path,
                         file->path);
        }
    }
    return rf_comm_agree(self->context->comm, ok, error);
}

static bool make_plan(merger *self, rf_error *error)
{
    const rf_context *context = self->context;
    const rf_source_list *chosen = &self->discovery.chosen;
    bool complete;

    if (!rf_retime_tau_files(context, &self->discovery, self->request->clocks, self->trace_path,
                             &self->copies, error)) {
        return false;
    }
    rf_phase(context->log, "scan");
    if (!rf_merge_plan_make(context, (rf_sources){chosen->items, chosen->count},
                            self->copies.temporary, &self->plan, &self->inputs, error)) {
        return false;
    }
    rf_archives_rename_inputs(&self->discovery.archives, &self->inputs);
    rf_gather_inputs(context->comm, &self->inputs);
    if (!rf_review_damage(context, &self->inputs, self->request->input.strict,
                          self->plan.record_count > 0, &complete, error)) {
        return false;
    }
    self->reason_to_keep = rf_reason_to_keep(&self->discovery, complete);
    self->will_remove = self->request->remove_inputs && !self->reason_to_keep;
    if (self->plan.record_count == 0) {
        return rf_fail(error, "%s: names no .trc file; name the run's directory",
                       chosen->items->path);
    }
    return check_spares_edf_files(self, error);
}

static bool read_back(const merger *self, uint64_t checksum, rf_error *error)
{
    const rf_comm *comm = self->context->comm;

    rf_phase(self->context->log, "read back");
    if (!rf_sync_output(comm, self->trace.temporary, error) ||
        !rf_sync_output(comm, self->edf.temporary, error)) {
        return false;
    }
    bool ok =
        rf_merge_check_records(&self->plan, self->trace.temporary, checksum, error) &&
        (!rf_comm_is_first(comm) || rf_merge_check_edf(&self->plan, self->edf.temporary, error));

    return rf_comm_agree(comm, ok, error);
}

static bool write_outputs(const merger *self, rf_error *error)
{
    const rf_context *context = self->context;
    uint64_t checksum = 0;

    rf_phase(context->log, "merge");
    bool ok = (!rf_comm_is_first(context->comm) ||
               rf_merge_write_edf(&self->plan, self->edf.temporary, error)) &&
              rf_merge_write_records(context->log, &self->plan, self->trace.temporary,
                                     self->will_remove ? &checksum : NULL, error);

    return rf_comm_agree(context->comm, ok, error) &&
           (!self->will_remove || read_back(self, checksum, error));
}

/* The old trace goes first and the new one comes last: no kill can pair it with the wrong names. */
static bool finish_outputs(merger *self, bool ok, rf_error *error)
{
    const rf_comm *comm = self->context->comm;

    if (ok && self->request->output.force && rf_comm_is_first(comm) &&
        unlink(self->trace_path) != 0 && errno != ENOENT) {
        ok = rf_fail_system(error, self->trace_path, "replace");
    }
    ok = rf_target_finish(comm, &self->edf, ok, error);
    bool has_edf = ok;

    ok = rf_target_finish(comm, &self->trace, ok, error);
    if (!ok && has_edf && rf_comm_is_first(comm)) {
        unlink(self->edf_path);
    }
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
                rf_label_count((double)plan->backward_steps).text);
    }
    if (plan->undefined_records > 0) {
        rf_warn(log, "records with no definition, kept as " RF_EDF_UNDEFINED ": %s",
                rf_label_count((double)plan->undefined_records).text);
    }
    rf_note(log, "merged %s records of %s location%s into %s, %s",
            rf_label_count((double)plan->record_count).text,
            rf_label_count((double)plan->location_count).text, rf_plural(plan->location_count),
            self->trace_path,
            rf_label_bytes((double)(plan->record_count * sizeof(rf_tau_record))).text);
    if (self->request->remove_inputs && !self->will_remove) {
        rf_warn_inputs_kept(log, self->reason_to_keep);
    }
}

bool rf_merge(const rf_context *context, const rf_merge_request *request, rf_error *error)
{
    merger self = {context, request};
    bool ok = name_outputs(&self, error) &&
              rf_discover(context, request->input, &self.discovery, error) &&
              check_format(&self.discovery, error);

    if (ok) {
        make_directory(&self);
        ok = begin_output(&self, self.trace_path, &self.trace, error) &&
             begin_output(&self, self.edf_path, &self.edf, error) && make_plan(&self, error) &&
             write_outputs(&self, error);
        rf_drop_tau_copies(context->comm, &self.copies);
        ok = finish_outputs(&self, ok, error);
    }
    if (ok) {
        report(&self);
        ok = !self.will_remove || rf_remove_inputs(context, &self.inputs, self.trace_path, error);
        rf_phase(context->log, "");
    }
    if (!ok) {
        rf_archives_rename_error(&self.discovery.archives, error);
    }
    rf_inputs_release(&self.inputs);
    rf_merge_plan_release(&self.plan);
    rf_discovery_release(&self.discovery);
    free(self.new_directory);
    free(self.trace_path);
    free(self.edf_path);
    return ok;
}
