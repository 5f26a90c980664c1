#include "input/remove.h"

#include "base/memory.h"
#include "formats/tau/trace/tau_trace.h"
#include "input/deletion.h"
#include "input/fingerprint.h"
#include "io/fsync.h"
#include "io/path.h"

#include <time.h>

bool rf_remove_resume(const rf_context *context, const char *input, const char *output,
                      bool *is_finished, rf_error *error)
{
    *is_finished = false;
    bool ok = !rf_comm_is_root(context->comm) || !output ||
              rf_deletion_resume(context->log, input, output, is_finished, error);

    *is_finished = rf_comm_any(context->comm, *is_finished);
    return rf_comm_follow_root(context->comm, ok, error);
}

/* Calls `visit` for each TAU trace and table of names beside `path`, once for each directory. */
static void visit_tau_files(rf_strings *directories, const char *path,
                            void (*visit)(void *state, const char *path, rf_claim claim),
                            void *state)
{
    char *directory = rf_path_directory(path);
    size_t known = directories->count;
    rf_listing listing = {0};
    rf_error ignored;

    if (rf_strings_add(directories, rf_span_of(directory)) == known) {
        rf_listing_read(&listing, directory, &ignored);
    }
    for (size_t i = 0; i < listing.count; i++) {
        char *other = rf_path_beside(path, listing.names[i]);
        rf_claim claim = rf_format_tau_trace.claim_name(other);

        if (claim.preference != RF_UNCLAIMED) {
            visit(state, other, claim);
        }
        free(other);
    }
    rf_listing_release(&listing);
    free(directory);
}

/* A trace finds its table of names by itself, so that one need not be among those discovered. */
static void stamp_companion(void *stamps, const char *path, rf_claim claim)
{
    if (claim.is_companion) {
        rf_fingerprint_list(path, NULL, stamps);
    }
}

/* A write within the clock tick of the last one would leave a file's times as they are. */
static void outlast_newest_stamp(const rf_file_list *stamps)
{
    const uint64_t second = 1000000000;
    uint64_t newest = 0;
    struct timespec now;

    for (size_t i = 0; i < stamps->names.count; i++) {
        newest = RF_MAX(newest, stamps->items[i].stamp.changed);
    }
    uint64_t tick = newest % second == 0 ? second - 1 : second / 50;

    clock_gettime(CLOCK_REALTIME, &now);
    if ((uint64_t)now.tv_sec * second + (uint64_t)now.tv_nsec < newest + tick) {
        nanosleep(&(struct timespec){.tv_nsec = (long)tick}, NULL);
    }
}

void rf_remove_begin(const rf_comm *comm, const rf_discovery *discovery, const char *output,
                     rf_removal *removal)
{
    rf_strings directories = {0};

    *removal = (rf_removal){discovery, output};
    if (discovery->archives.count > 0) {
        rf_remove_forbid(removal, "an archive may hold more than was read");
        return;
    }
    for (size_t i = 0; rf_comm_is_root(comm) && i < discovery->chosen.count; i++) {
        const rf_source *source = &discovery->chosen.items[i];

        rf_fingerprint_list(source->path, NULL, &removal->stamps);
        if (source->format == &rf_format_tau_trace) {
            visit_tau_files(&directories, source->path, stamp_companion, &removal->stamps);
        }
    }
    outlast_newest_stamp(&removal->stamps);
    rf_strings_release(&directories);
    rf_comm_any(comm, false); /* No process may read before the stamps are taken. */
}

void rf_remove_forbid(rf_removal *removal, const char *format, ...)
{
    va_list arguments;

    rf_buffer_append_text(&removal->reasons, removal->reasons.length > 0 ? "; " : "");
    va_start(arguments, format);
    rf_buffer_vprint(&removal->reasons, format, arguments);
    va_end(arguments);
}

bool rf_remove_is_allowed(const rf_comm *comm, rf_removal *removal, bool complete)
{
    if (!complete) {
        rf_remove_forbid(removal, "some of them are damaged, or were set aside");
    }
    return !rf_comm_any(comm, rf_comm_is_root(comm) && removal->reasons.length > 0);
}

bool rf_remove_sync_output(const rf_comm *comm, const char *temporary, rf_error *error)
{
    /* Each host has its own part of a shared file to write through. */
    bool takes_part = rf_comm_is_root(comm) || !rf_path_is_directory(temporary);

    return rf_comm_agree(comm, !takes_part || rf_sync_content(temporary, error), error);
}

/* One changed file keeps them all: the rest alone would be no run. */
static void check_unchanged(rf_removal *removal, const rf_inputs *inputs)
{
    for (size_t i = 0; removal->reasons.length == 0 && i < inputs->count; i++) {
        const rf_input *input = &inputs->items[i];
        const rf_listed_file *before = rf_file_list_find(&removal->stamps, input->path);
        rf_file_stamp now;

        if (input->state != RF_INPUT_OK) {
            rf_remove_forbid(removal, "%s was not read whole", input->path);
        } else if (!before || !rf_file_stamp_take(input->path, &now) ||
                   memcmp(&now, &before->stamp, sizeof now) != 0) {
            rf_remove_forbid(removal, "%s has changed since it was read", input->path);
        }
    }
}

typedef struct {
    rf_strings paths; /* of all inputs */
    rf_strings directories;
    rf_map still_needed; /* the directory and rank of each TAU trace that stays */
    rf_strings stems;    /* the inputs' paths without their extensions */
} planner;

static void note_remaining_trace(void *state, const char *path, rf_claim claim)
{
    planner *self = state;

    if (!claim.is_companion && rf_strings_find(&self->paths, rf_span_of(path)) == RF_NONE) {
        rf_map_put(&self->still_needed,
                   rf_map_pair((uint32_t)self->directories.count - 1, (uint32_t)claim.rank), 0);
    }
}

/* A rank's threads share their table of names, and the user may have named only some of them. */
static bool is_still_needed(planner *self, const rf_input *input)
{
    rf_claim claim = rf_format_tau_trace.claim_name(input->path);

    if (strcmp(input->format, rf_format_tau_trace.name) != 0 || !claim.is_companion) {
        return false;
    }
    visit_tau_files(&self->directories, input->path, note_remaining_trace, self);
    char *name = rf_path_directory(input->path);
    uint32_t directory = rf_strings_find(&self->directories, rf_span_of(name));

    free(name);
    return rf_map_get(&self->still_needed, rf_map_pair(directory, (uint32_t)claim.rank)) != RF_NONE;
}

/* A format's own folder is one it claims, or one named like an input, as OTF2 has it. */
static bool lies_in_own_folder(const planner *self, const rf_input *input)
{
    rf_error ignored;
    const rf_format *format = rf_format_find(input->format, rf_format_can_read, "", &ignored);
    char *folder = rf_path_directory(input->path);
    bool is_own = rf_format_owns_folder_of(format, input->path) ||
                  rf_strings_find(&self->stems, rf_span_of(folder)) != RF_NONE;

    free(folder);
    return is_own;
}

static void plan_deletion(rf_log *log, const rf_removal *removal, const rf_inputs *inputs,
                          rf_deletion *deletion)
{
    rf_input_request request = removal->discovery->request;
    planner self = {0};
    rf_strings named = {0};
    size_t kept = 0;

    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->items[i].path;
        const char *dot = strrchr(rf_path_base(path), '.');

        rf_strings_add(&self.paths, rf_span_of(path));
        rf_strings_add(&self.stems, dot ? rf_span_between(path, dot) : rf_span_of(path));
    }
    for (size_t i = 0; i < request.path_count; i++) {
        rf_strings_add(&named, rf_span_of(request.paths[i]));
    }
    /* The files that the user named go last, as a job finds its run by them. */
    for (size_t i = 0; i < 2 * inputs->count; i++) {
        const rf_input *input = &inputs->items[i % inputs->count];

        if ((rf_strings_find(&named, rf_span_of(input->path)) == RF_NONE) != (i < inputs->count)) {
            continue;
        }
        if (is_still_needed(&self, input)) {
            kept++;
        } else {
            rf_deletion_add(deletion, input->path,
                            rf_file_list_find(&removal->stamps, input->path)->stamp,
                            lies_in_own_folder(&self, input));
        }
    }
    if (kept > 0) {
        rf_note(log, "kept %zu file%s of names that other traces still need", kept,
                rf_plural(kept));
    }
    rf_strings_release(&named);
    rf_strings_release(&self.paths);
    rf_strings_release(&self.directories);
    rf_strings_release(&self.stems);
    rf_map_release(&self.still_needed);
}

static bool remove_or_warn(rf_log *log, rf_removal *removal, const rf_inputs *inputs,
                           const char *written, rf_error *error)
{
    rf_deletion deletion = {0};

    check_unchanged(removal, inputs);
    if (removal->reasons.length > 0) {
        rf_warn(log, "kept the inputs in spite of --remove-inputs: %s",
                rf_buffer_text(&removal->reasons));
        return true;
    }
    plan_deletion(log, removal, inputs, &deletion);
    bool ok = rf_deletion_run(log, &deletion, removal->output, written, error);

    rf_deletion_release(&deletion);
    return ok;
}

bool rf_remove_finish(const rf_context *context, rf_removal *removal, const rf_inputs *inputs,
                      const char *written, rf_error *error)
{
    rf_phase(context->log, "remove inputs");
    bool ok = !rf_comm_is_root(context->comm) ||
              remove_or_warn(context->log, removal, inputs, written, error);

    /* Not an agreement: after a signal now, running the command again would find no inputs. */
    return rf_comm_follow_root(context->comm, ok, error);
}

void rf_remove_release(rf_removal *removal)
{
    rf_file_list_release(&removal->stamps);
    rf_buffer_release(&removal->reasons);
    *removal = (rf_removal){0};
}
