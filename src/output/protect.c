#include "output/protect.h"

#include "base/words.h"
#include "formats/caliper/caliper.h"
#include "formats/hpctoolkit/hpctoolkit.h"
#include "formats/nsys/nsys.h"
#include "formats/otf2/otf2_format.h"
#include "formats/tau/trace/tau_trace.h"
#include "io/path.h"

#include <sys/stat.h>

/* An output that exists. Files are compared by identity, which links and mounts do not change. */
typedef struct {
    const char *path;
    struct stat status;
} old_output;

static bool is_at(const old_output *output, const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_dev == output->status.st_dev &&
           status.st_ino == output->status.st_ino;
}

static bool is_or_holds(const old_output *output, const char *path)
{
    char *above = S_ISDIR(output->status.st_mode) ? realpath(path, NULL) : NULL;
    bool holds = is_at(output, path);

    for (char *slash; !holds && above && (slash = strrchr(above, '/'));) {
        *slash = '\0';
        holds = is_at(output, above);
    }
    free(above);
    return holds;
}

static bool check_file(const old_output *output, const char *input, rf_error *error)
{
    return !is_or_holds(output, input) ||
           rf_fail(error, "%s: writing it would destroy the input %s; choose another output",
                   output->path, input);
}

/* A plain file in the directory can be the output only by that name, or by a hard link. */
static bool check_directory(const old_output *output, const char *directory, rf_error *error)
{
    char *resolved = realpath(output->path, NULL);
    bool may_be_alias = !resolved || S_ISDIR(output->status.st_mode) || output->status.st_nlink > 1;
    rf_listing listing;
    rf_error ignored;
    bool ok = check_file(output, directory, error);

    rf_listing_read(&listing, directory, &ignored);
    for (size_t i = 0; ok && i < listing.count; i++) {
        if (may_be_alias || !listing.is_plain_file[i] ||
            strcmp(listing.names[i], rf_path_base(resolved)) == 0) {
            char *path = rf_path_join(directory, listing.names[i]);

            ok = check_file(output, path, error);
            free(path);
        }
    }
    rf_listing_release(&listing);
    free(resolved);
    return ok;
}

/* The files and directories that a reader finds by itself, so that discovery need not list them. */
static rf_words list_companions(const rf_source *source)
{
    const char *path = source->path;
    const char *dot = strrchr(rf_path_base(path), '.');
    int stem = (int)(dot ? (size_t)(dot - path) : strlen(path));
    int folder = (int)(rf_path_base(path) - path);
    rf_words found = {0};

    if (source->format == &rf_format_otf2) {
        rf_words_add(&found, "%.*s", stem, path);
        rf_words_add(&found, "%.*s.def", stem, path);
        rf_words_add(&found, "%.*s.marker", stem, path);
    } else if (source->format != &rf_format_tau_trace || source->claim.is_companion) {
        return found;
    } else if (source->claim.rank < 0) {
        rf_words_add(&found, "%.*s.edf", stem, path);
        if (!rf_path_exists(found.items[0])) {
            rf_words_add(&found, "%.*stau.edf", folder, path);
        }
    } else if (!source->was_listed) {
        rf_words_add(&found, "%.*sevents.%d.edf", folder, path, source->claim.rank);
    }
    return found;
}

/* All of a database is an input, even what only its viewer reads, and whichever file was named. */
static bool check_database(const old_output *output, const rf_source *source, rf_error *error)
{
    bool ok = true;

    for (const char *const *name = rf_hpctoolkit_parts; ok && *name; name++) {
        char *part = rf_path_beside(source->path, *name);

        ok = check_file(output, rf_path_is_within(output->path, part) ? output->path : part, error);
        free(part);
    }
    return ok;
}

/* The size spares a large run one look-up for each of its files. */
static bool check_source(const old_output *output, const rf_source *source, rf_error *error)
{
    bool may_clash =
        S_ISDIR(output->status.st_mode) || source->bytes == (uint64_t)output->status.st_size;
    rf_words companions = list_companions(source);
    bool ok = !may_clash || check_file(output, source->path, error);

    for (size_t i = 0; ok && i < companions.count; i++) {
        ok = check_directory(output, companions.items[i], error);
    }
    rf_words_release(&companions);
    return ok && (source->format != &rf_format_hpctoolkit || check_database(output, source, error));
}

/* Whether a file is a measurement even if it is not read. Others may be earlier outputs. */
static bool is_measurement(const rf_source *source)
{
    static const char *const names_of_tools[] = {
        "profile.cubex",  "scout.cubex",       "summary.cubex",    "trace.cubex", "traces.otf2",
        "tauprofile.xml", "tauprofile.xml.gz", "profile.cubex.gz", NULL,
    };
    const rf_format *format = source->format;

    if (format == &rf_format_caliper || format == &rf_format_hpctoolkit ||
        format == &rf_format_nsys ||
        (format && rf_text_is_among(rf_path_base(source->path), names_of_tools))) {
        return true;
    }
    return format && source->claim.rank >= 0 && format->claim_name &&
           format->claim_name(source->path).preference != RF_UNCLAIMED;
}

bool rf_protect_inputs(const char *output, const rf_discovery *inputs, rf_error *error)
{
    old_output old = {output};
    bool ok = true;

    if (stat(output, &old.status) != 0) {
        return true;
    }
    for (size_t i = 0; ok && i < inputs->request.path_count; i++) {
        ok = check_file(&old, inputs->request.paths[i], error);
    }
    for (size_t i = 0; ok && i < inputs->chosen.count; i++) {
        ok = check_source(&old, &inputs->chosen.items[i], error);
    }
    for (size_t i = 0; ok && i < inputs->configurations.count; i++) {
        ok = check_source(&old, &inputs->configurations.items[i], error);
    }
    for (size_t i = 0; ok && i < inputs->skipped.count; i++) {
        const rf_source *source = &inputs->skipped.items[i];

        ok = !is_measurement(source) || check_source(&old, source, error);
    }
    for (size_t i = 0; ok && i < inputs->archives.count; i++) {
        ok = check_file(&old, inputs->archives.items[i].path, error);
    }
    return ok;
}

/* Whatever is wrong with the input is reported when the command reads it. */
static bool check_run(const old_output *output, const char *path, rf_error *error)
{
    if (rf_archive_has_name(path)) {
        return check_file(output, path, error);
    }
    rf_comm *alone = rf_comm_create_single();
    rf_discovery discovery;
    rf_error ignored;
    bool ok = !rf_discover(&(rf_context){alone, NULL}, (rf_input_request){&path, 1}, &discovery,
                           &ignored) ||
              rf_protect_inputs(output->path, &discovery, error);

    rf_discovery_release(&discovery);
    rf_comm_destroy(alone);
    return ok && check_file(output, path, error);
}

bool rf_protect_runs(const rf_comm *comm, const char *output, const char *const *runs, size_t count,
                     rf_error *error)
{
    old_output old = {output};
    bool is_at_risk = rf_comm_is_root(comm) && stat(output, &old.status) == 0;
    bool ok = true;

    for (size_t i = 0; is_at_risk && ok && i < count; i++) {
        ok = check_run(&old, runs[i], error);
    }
    return rf_comm_follow_root(comm, ok, error);
}

/* `run` and `record` only add to their output directory. */
bool rf_protect_options_and_run(const rf_command *command, const rf_call *call, rf_error *error)
{
    const rf_metadata *options = &call->arguments->options;
    const char *output = rf_argument(call->arguments, "output");
    bool may_replace = output && !command->is_no_step && !command->never_starts_mpi;

    for (size_t i = 0; may_replace && i < options->count; i++) {
        const rf_setting *given = &options->items[i];
        const rf_option *option = rf_command_find_option(command, given->key, error);
        bool is_input = option && (option->role == RF_VALUE_INPUT_PATH ||
                                   option->role == RF_VALUE_TIME_OR_INPUT_PATH);

        if (is_input && !rf_protect_runs(call->context.comm, output, &given->value, 1, error)) {
            return false;
        }
    }
    return command->run(call, error);
}
