#include "pipeline/export/export.h"

#include "base/memory.h"
#include "base/units.h"
#include "formats/tau/ppk/ppk.h"
#include "formats/tau/profile/tau_profile.h"
#include "input/damage.h"
#include "input/unknown_files.h"
#include "io/path.h"
#include "pipeline/export/export_plan.h"
#include "pipeline/summarize.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const rf_context *context;
    rf_output_request output;
    rf_discovery discovery;
    rf_export_plan export_plan;
    rf_target *targets; /* by export file */
} exporter;

/* Collective. The values stay as they were measured. */
static bool pack_profiles(const exporter *self, const rf_export_file *export_file, const char *path,
                          rf_error *error)
{
    rf_analysis_request as_measured = {.correction.mode = RF_CORRECT_NOTHING};
    rf_discovery profiles = self->discovery;
    rf_summary summary = {0};

    profiles.chosen = (rf_source_list){rf_allocate(export_file->member_count, sizeof(rf_source)),
                                       export_file->member_count};
    for (size_t i = 0; i < export_file->member_count; i++) {
        profiles.chosen.items[i] = export_file->members[i].source;
        profiles.chosen.items[i].format = &rf_format_tau_profile;
    }
    bool ok = rf_analyze(self->context, &profiles, as_measured, &summary, error);

    if (ok) {
        rf_damage_mark(self->context->comm, &summary);
        ok =
            rf_comm_agree(self->context->comm,
                          rf_format_ppk.write_profile(self->context, &summary, path, error), error);
    }
    rf_summary_release(&summary);
    free(profiles.chosen.items);
    return ok;
}

/* Files that discovery skips are exported too, and so are inputs. */
static rf_source_list list_members(const rf_export_plan *export_plan)
{
    rf_source_list members = {0};

    for (size_t i = 0; i < export_plan->count; i++) {
        for (size_t j = 0; j < export_plan->items[i].member_count; j++) {
            rf_source_list_add(&members, export_plan->items[i].members[j].source);
        }
    }
    return members;
}

/* Collective. */
static bool write_export_plan(exporter *self, rf_error *error)
{
    rf_discovery inputs = self->discovery;
    bool ok = true;

    inputs.chosen = list_members(&self->export_plan);
    for (size_t i = 0; ok && i < self->export_plan.count; i++) {
        char *path = rf_path_join(self->output.path, self->export_plan.items[i].name);

        ok = rf_target_begin(self->context->comm, (rf_output_request){path, self->output.force},
                             RF_OUTPUT_FILE, &inputs, &self->targets[i], error);
        free(path);
    }
    free(inputs.chosen.items);
    for (size_t i = 0; ok && i < self->export_plan.count; i++) {
        const rf_export_file *export_file = &self->export_plan.items[i];
        const char *path = self->targets[i].temporary;

        rf_phase(self->context->log, export_file->name);
        ok = export_file->kind == RF_EXPORT_PPK
                 ? pack_profiles(self, export_file, path, error)
                 : rf_export_write(self->context, export_file, path, error);
    }
    rf_phase(self->context->log, "");
    return ok;
}

static void note_written(const exporter *self, const rf_export_file *export_file)
{
    char *path = rf_path_join(self->output.path, export_file->name);
    const rf_format *viewed = rf_unknown_files_viewer_format_of(export_file->name);
    struct stat status;
    uint64_t bytes = 0;

    for (size_t i = 0; i < export_file->member_count; i++) {
        bytes += export_file->members[i].source.bytes;
    }
    if (self->context->log && stat(path, &status) == 0) {
        rf_note(self->context->log, "wrote %s, %s, from %s file%s, %s", path,
                rf_units_label_bytes((double)status.st_size).text,
                rf_units_label_count((double)export_file->member_count).text,
                rf_plural(export_file->member_count), rf_units_label_bytes((double)bytes).text);
    }
    if (viewed && !export_file->members->source.format) {
        rf_note(self->context->log, "%s is for its viewer only: rankfold does not read %s", path,
                viewed->name);
    }
    free(path);
}

/* Collective. No export file gets its name until all are written. */
static bool write_all(exporter *self, rf_error *error)
{
    const rf_comm *comm = self->context->comm;
    bool is_new = rf_comm_is_root(comm) && mkdir(self->output.path, 0777) == 0;

    self->targets = rf_allocate_zeroed(self->export_plan.count, sizeof *self->targets);
    bool ok = write_export_plan(self, error);

    ok = rf_target_finish_all(comm, self->targets, self->export_plan.count, ok, error);
    for (size_t i = 0; ok && i < self->export_plan.count; i++) {
        note_written(self, &self->export_plan.items[i]);
    }
    if (!ok && is_new) {
        rmdir(self->output.path);
    }
    free(self->targets);
    return ok;
}

bool rf_export(const rf_context *context, rf_input_request input, rf_output_request output,
               rf_error *error)
{
    /* Discovery would speak of skipping files that are exported all the same. */
    rf_context silent = {context->comm, NULL};
    exporter self = {context, output};

    if (!output.path || !*output.path) {
        return rf_fail_usage(error, "no output was given; name it with -o");
    }
    bool ok = rf_discover(&silent, input, &self.discovery, error) &&
              rf_export_plan_create(context, &self.discovery, &self.export_plan, error) &&
              write_all(&self, error);

    rf_export_plan_release(&self.export_plan);
    rf_discovery_release(&self.discovery);
    return ok;
}
