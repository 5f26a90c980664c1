#include "pipeline/remove.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/sync.h"
#include "base/units.h"
#include "formats/tau_trace/tau_trace.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    rf_strings directories; /* that were looked at for files that still need a companion */
    rf_map still_needed;    /* directory and rank */
    size_t removed;
    size_t kept;
    double bytes;
} remover;

bool rf_sync_output(const rf_comm *comm, const char *temporary, rf_error *error)
{
    /* Each host has its own part of a shared file to write through. */
    bool takes_part = rf_comm_is_first(comm) || !rf_path_is_directory(temporary);

    return rf_comm_agree(comm, !takes_part || rf_sync_content(temporary, error), error);
}

const char *rf_reason_to_keep(const rf_discovery *discovery, bool complete)
{
    if (discovery->archives.count > 0) {
        return "an archive may hold more than was read";
    }
    return complete ? NULL : "some of them are damaged";
}

void rf_warn_inputs_kept(rf_log *log, const char *reason)
{
    rf_warn(log, "kept the inputs in spite of --remove-inputs: %s", reason);
}

/* NULL if the input is of no format. */
static const rf_format *format_named(const char *name)
{
    const rf_format *const *format = rf_formats;

    while (*format && strcmp((*format)->name, name) != 0) {
        format++;
    }
    return *format;
}

static rf_claim claim_of(const char *format_name, const char *path)
{
    const rf_format *format = format_named(format_name);

    return format && format->claim_name ? format->claim_name(path) : (rf_claim){0};
}

static bool note_remaining_files(remover *self, const char *format, uint32_t directory,
                                 rf_error *error)
{
    const char *name = self->directories.items[directory].start;
    rf_listing listing;

    if (!rf_listing_read(&listing, name, error)) {
        return false;
    }
    for (size_t i = 0; i < listing.count; i++) {
        char *path = rf_path_join(name, listing.names[i]);
        rf_claim claim = claim_of(format, path);

        if (claim.preference != RF_UNCLAIMED && !claim.is_companion) {
            rf_map_put(&self->still_needed, rf_map_pair(directory, (uint32_t)claim.rank), 0);
        }
        free(path);
    }
    rf_listing_release(&listing);
    return true;
}

static bool remove_file(remover *self, const rf_input *input, rf_error *error)
{
    if (unlink(input->path) != 0) {
        return errno == ENOENT ||
               rf_fail_system(error, input->path, "remove this input (the output is whole)");
    }
    self->removed++;
    self->bytes += (double)RF_MAX(input->bytes, 0);
    return true;
}

static bool is_shared_companion(const rf_input *input)
{
    return format_named(input->format) == &rf_format_tau_trace &&
           claim_of(input->format, input->path).is_companion;
}

/* A rank's threads share their table of names, and the user may have named only some of them. */
static bool remove_companion(remover *self, const rf_input *input, rf_error *error)
{
    char *name = rf_path_directory(input->path);
    size_t known = self->directories.count;
    uint32_t directory = rf_strings_add(&self->directories, rf_span_of(name));
    uint32_t rank = (uint32_t)claim_of(input->format, input->path).rank;

    free(name);
    if (directory == known && !note_remaining_files(self, input->format, directory, error)) {
        return false;
    }
    if (rf_map_get(&self->still_needed, rf_map_pair(directory, rank)) != RF_NONE) {
        self->kept++;
        return true;
    }
    return remove_file(self, input, error);
}

/* A format's own folder is one it claims, or one named like an input, as OTF2 has it. */
static void remove_empty_folders(const rf_inputs *inputs)
{
    rf_strings stems = {0};
    rf_strings tried = {0};

    for (size_t i = 0; i < inputs->count; i++) {
        const char *dot = strrchr(rf_path_base(inputs->items[i].path), '.');

        if (dot) {
            rf_strings_add(&stems, rf_span_between(inputs->items[i].path, dot));
        }
    }
    for (size_t i = 0; i < inputs->count; i++) {
        const rf_format *format = format_named(inputs->items[i].format);
        char *folder = rf_path_directory(inputs->items[i].path);
        size_t known = tried.count;
        bool is_claimed = rf_format_owns_folder_of(format, inputs->items[i].path);

        if (rf_strings_add(&tried, rf_span_of(folder)) == known &&
            (is_claimed || rf_strings_find(&stems, rf_span_of(folder)) != RF_NONE)) {
            rmdir(folder);
        }
        free(folder);
    }
    rf_strings_release(&stems);
    rf_strings_release(&tried);
}

static bool remove_all(rf_log *log, const rf_inputs *inputs, rf_error *error)
{
    remover self = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = is_shared_companion(&inputs->items[i]) || remove_file(&self, &inputs->items[i], error);
    }
    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = !is_shared_companion(&inputs->items[i]) ||
             remove_companion(&self, &inputs->items[i], error);
    }
    remove_empty_folders(inputs);
    rf_note(log, "removed %s input file%s, %s", rf_label_count((double)self.removed).text,
            rf_plural(self.removed), rf_label_bytes(self.bytes).text);
    if (self.kept > 0) {
        rf_note(log, "kept %zu file%s of names that other traces still need", self.kept,
                rf_plural(self.kept));
    }
    rf_strings_release(&self.directories);
    rf_map_release(&self.still_needed);
    return ok;
}

bool rf_remove_inputs(const rf_context *context, const rf_inputs *inputs, const char *output,
                      rf_error *error)
{
    bool ok = true;

    rf_phase(context->log, "remove inputs");
    if (rf_comm_is_first(context->comm)) {
        ok = rf_sync_name(output, error) && remove_all(context->log, inputs, error);
    }
    /* Not an agreement: after a signal now, running the command again would find no inputs. */
    return rf_comm_follow_first(context->comm, ok, error);
}
