#include "pipeline/export/export.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/units.h"
#include "formats/ppk/ppk.h"
#include "formats/tau_profile/tau_profile.h"
#include "pipeline/export/parcels.h"
#include "pipeline/summarize.h"
#include "pipeline/unknown_files.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const rf_context *context;
    rf_output_request output;
    rf_discovery discovery;
    rf_parcels parcels;
    rf_target *targets; /* by parcel */
} exporter;

/* Collective. The values stay as they were measured. */
static bool pack_profiles(const exporter *self, const rf_parcel *parcel, const char *path,
                          rf_error *error)
{
    rf_analysis_request as_measured = {.correction.mode = RF_CORRECT_NOTHING};
    rf_discovery profiles = self->discovery;
    rf_summary summary = {0};

    profiles.chosen = (rf_source_list){rf_allocate(parcel->member_count, sizeof(rf_source)),
                                       parcel->member_count};
    for (size_t i = 0; i < parcel->member_count; i++) {
        profiles.chosen.items[i] = parcel->members[i].source;
        profiles.chosen.items[i].format = &rf_format_tau_profile;
    }
    bool ok =
        rf_analyze(self->context, &profiles, as_measured, &summary, error) &&
        rf_comm_agree(self->context->comm,
                      rf_format_ppk.write_profile(self->context, &summary, path, error), error);

    rf_summary_release(&summary);
    free(profiles.chosen.items);
    return ok;
}

/* Collective. */
static bool write_parcels(exporter *self, rf_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < self->parcels.count; i++) {
        char *path = rf_path_join(self->output.path, self->parcels.items[i].name);

        ok = rf_target_begin(self->context->comm, (rf_output_request){path, self->output.force},
                             RF_OUTPUT_FILE, &self->discovery, &self->targets[i], error);
        free(path);
    }
    for (size_t i = 0; ok && i < self->parcels.count; i++) {
        const rf_parcel *parcel = &self->parcels.items[i];
        const char *path = self->targets[i].temporary;

        rf_phase(self->context->log, parcel->name);
        ok = parcel->kind == RF_PARCEL_PPK ? pack_profiles(self, parcel, path, error)
                                           : rf_parcel_write(self->context, parcel, path, error);
    }
    rf_phase(self->context->log, "");
    return ok;
}

static void note_written(const exporter *self, const rf_parcel *parcel)
{
    char *path = rf_path_join(self->output.path, parcel->name);
    const rf_format *viewed = rf_viewer_format_of(parcel->name);
    struct stat status;
    uint64_t bytes = 0;

    for (size_t i = 0; i < parcel->member_count; i++) {
        bytes += parcel->members[i].source.bytes;
    }
    if (self->context->log && stat(path, &status) == 0) {
        rf_note(self->context->log, "wrote %s, %s, from %s file%s, %s", path,
                rf_label_bytes((double)status.st_size).text,
                rf_label_count((double)parcel->member_count).text, rf_plural(parcel->member_count),
                rf_label_bytes((double)bytes).text);
    }
    if (viewed && !parcel->members->source.format) {
        rf_note(self->context->log, "%s is for its viewer only: rankfold does not read %s", path,
                viewed->name);
    }
    free(path);
}

/* Collective. No parcel gets its name until all are written. */
static bool write_all(exporter *self, rf_error *error)
{
    const rf_comm *comm = self->context->comm;
    bool is_new = rf_comm_is_first(comm) && mkdir(self->output.path, 0777) == 0;

    self->targets = rf_allocate_zeroed(self->parcels.count, sizeof *self->targets);
    bool ok = write_parcels(self, error);

    for (size_t i = 0; i < self->parcels.count; i++) {
        ok = rf_target_finish(comm, &self->targets[i], ok, error);
        if (ok) {
            note_written(self, &self->parcels.items[i]);
        }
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
              rf_parcels_plan(context, &self.discovery, &self.parcels, error) &&
              write_all(&self, error);

    rf_parcels_release(&self.parcels);
    rf_discovery_release(&self.discovery);
    return ok;
}
