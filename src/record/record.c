#include "record/record.h"

#include "base/launcher.h"
#include "base/limits.h"
#include "base/memory.h"
#include "input/recording.h"
#include "io/git.h"
#include "io/path.h"
#include "io/process.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* What all runs of this process share. */
typedef struct {
    const rf_record_request *request;
    rf_log *log;
    rf_launcher task;
    char host[HOST_NAME_MAX + 1];
    char *commit; /* NULL outside a work tree, or without git */
} recorder;

typedef struct {
    char *directory;
    int32_t threads; /* 0 to leave OMP_NUM_THREADS alone */
    int32_t repeat;  /* from 1, or 0 */
    rf_metadata settings;
    rf_strings strings;
} run;

static void note_text(run *self, const char *key, const char *value)
{
    if (value && *value) {
        rf_metadata_add(&self->settings, key, rf_strings_keep_text(&self->strings, value));
    }
}

static void note_number(run *self, const char *key, int number)
{
    char text[16];

    snprintf(text, sizeof text, "%d", number);
    note_text(self, key, text);
}

static void describe(const recorder *self, run *current)
{
    const rf_metadata *given = self->request->settings;

    note_text(current, "tool", self->request->tool->name);
    note_number(current, "rank", self->task.rank);
    if (self->task.count > 1 && !self->request->tool->is_called_many_times) {
        note_number(current, RF_WORLD_SIZE_KEY, self->task.count);
    }
    note_text(current, "host", self->host);
    note_text(current, "commit", self->commit);
    if (current->threads > 0) {
        note_number(current, "threads", current->threads);
    } else {
        note_text(current, "threads", getenv("OMP_NUM_THREADS"));
    }
    if (current->repeat > 0) {
        note_number(current, "repeat", current->repeat);
    }
    for (size_t i = 0; i < given->count; i++) {
        rf_metadata_add(&current->settings, given->items[i].key, given->items[i].value);
    }
}

static bool save_configuration(const rf_tool *tool, const run *current, int32_t rank,
                               rf_error *error)
{
    char *path = rf_recording_path(current->directory, tool->name, rank);
    bool ok = rf_recording_write(path, &current->settings, error);

    free(path);
    return ok;
}

static char *output_path(const rf_tool *tool, const char *directory, int32_t rank)
{
    return rf_text_format("%s/%s.%d.%s", directory, tool->name, rank, tool->output_format);
}

/* The caller calls globfree(). */
static glob_t find_outputs(const rf_tool *tool, const char *directory, int32_t rank)
{
    char *names = tool->own_files
                      ? tool->own_files(rank)
                      : rf_text_format("%s.%d.%s", tool->name, rank, tool->output_format);
    char *escaped = rf_path_escape_wildcards(directory);
    char *pattern = rf_path_join(escaped, names);
    glob_t found = {0};

    glob(pattern, GLOB_BRACE, NULL, &found);
    free(pattern);
    free(escaped);
    free(names);
    return found;
}

static bool has_outputs(const rf_tool *tool, const char *directory, int32_t rank)
{
    glob_t found = find_outputs(tool, directory, rank);
    bool has_any = found.gl_pathc > 0;

    globfree(&found);
    return has_any;
}

/* False if the rank had no recording. */
static bool remove_recording(const rf_tool *tool, const char *directory, int32_t rank)
{
    char *configuration = rf_recording_path(directory, tool->name, rank);
    glob_t found = find_outputs(tool, directory, rank);
    bool was_there = remove(configuration) == 0;

    for (size_t i = 0; i < found.gl_pathc; i++) {
        rf_error ignored;

        rf_path_remove(found.gl_pathv[i], &ignored);
    }
    globfree(&found);
    free(configuration);
    return was_there;
}

static bool make_room(const recorder *self, const char *directory, rf_error *error)
{
    const rf_tool *tool = self->request->tool;

    if (!self->request->force) {
        return !has_outputs(tool, directory, self->task.rank) ||
               rf_fail(error, "%s: holds a %s recording of rank %d; give another -o, or --force",
                       directory, tool->name, self->task.rank);
    }
    remove_recording(tool, directory, self->task.rank);
    /* An earlier run may have had more ranks. */
    for (int32_t rank = self->task.count;
         self->task.rank == 0 && rank > 0 && remove_recording(tool, directory, rank); rank++) {
    }
    return true;
}

static void note_ending(run *current, const rf_ending *ending)
{
    note_number(current, "exit_status", ending->exit_status);
    if (ending->signal) {
        note_number(current, "signal", ending->signal);
    }
}

static bool is_taken(const rf_tool *tool, const char *directory, int32_t number)
{
    char *path = output_path(tool, directory, number);
    bool exists = rf_path_exists(path);

    free(path);
    return exists;
}

/* By halving, since each of a large build's calls would otherwise try all earlier numbers. */
static int32_t count_calls(const rf_tool *tool, const char *directory)
{
    int32_t count = 0;

    for (int32_t step = RF_MAX_RANKS / 2; step > 0; step /= 2) {
        count += is_taken(tool, directory, count + step - 1) ? step : 0;
    }
    return count;
}

/* Takes the next free number. link() lets only one of a parallel build's calls have it. */
static bool keep_call(const rf_tool *tool, const rf_take *take, run *current, rf_error *error)
{
    for (int32_t number = count_calls(tool, take->directory); rf_tool_has_content(take->product);
         number++) {
        char *path = output_path(tool, take->directory, number);
        bool is_mine = link(take->product, path) == 0;
        bool ok = is_mine || errno == EEXIST || rf_fail_system(error, path, "create");

        free(path);
        if (!ok || is_mine) {
            note_number(current, "rank", number);
            return ok && save_configuration(tool, current, number, error);
        }
    }
    return true;
}

static bool keep_rank(const rf_tool *tool, const rf_take *take, run *current, rf_error *error)
{
    bool ok = true;

    if (tool->output_format) {
        char *path = output_path(tool, take->directory, take->rank);

        note_text(current, "output", rf_path_base(path));
        ok = !rf_path_exists(take->product) || rename(take->product, path) == 0 ||
             rf_fail_system(error, path, "create");
        free(path);
    }
    return ok && save_configuration(tool, current, take->rank, error) &&
           (has_outputs(tool, take->directory, take->rank) ||
            (tool->is_merged_on_rank_0 && take->rank > 0 && tool->is_merged_on_rank_0(take)) ||
            rf_fail(error, "%s measured nothing on rank %d; %s", tool->name, take->rank,
                    tool->remedy));
}

static bool measure(const recorder *self, const rf_take *take, run *current, rf_ending *ending,
                    rf_error *error)
{
    const rf_tool *tool = self->request->tool;
    rf_child child = {0};

    if (current->threads > 0) {
        rf_words_add(&child.environment, "OMP_NUM_THREADS=%d", current->threads);
    }
    /* Written first as well, so that a rank that is killed leaves a trace. */
    bool ok =
        (tool->is_called_many_times || save_configuration(tool, current, self->task.rank, error)) &&
        tool->run(take, &child, ending, error);

    rf_child_release(&child);
    if (!ok) {
        if (!tool->is_called_many_times) {
            remove_recording(tool, take->directory, self->task.rank);
        }
        return false;
    }
    note_ending(current, ending);
    bool is_empty = rf_path_exists(take->product) && !rf_tool_has_content(take->product);

    if (is_empty && tool->takes_samples) {
        rf_warn(self->log, "%s took no samples on rank %d; the run was too short", tool->name,
                self->task.rank);
    } else if (is_empty) {
        /* A tool that counts always has something to say, unless it could not start. */
        remove(take->product);
    }
    return (tool->is_called_many_times ? keep_call : keep_rank)(tool, take, current, error);
}

static bool record_run(const recorder *self, run *current, rf_ending *ending, rf_error *error)
{
    const rf_record_request *request = self->request;

    if (!rf_path_make_directories(current->directory, error)) {
        return false;
    }
    char *directory = realpath(current->directory, NULL);

    if (!directory) {
        return rf_fail_system(error, current->directory, "open");
    }
    char *scratch = rf_text_format("%s/" RF_OUTPUT_MARK "XXXXXX", directory);
    bool ok = mkdtemp(scratch) || rf_fail_system(error, current->directory, "write in");

    if (ok) {
        const char *extension = request->tool->output_format;
        char *product = rf_text_format("%s/product.%s", scratch, extension ? extension : "none");
        rf_take take = {request->command, request->options, self->task.rank, self->task.is_launched,
                        directory,        scratch,          product};
        rf_error ignored;

        describe(self, current);
        ok = measure(self, &take, current, ending, error);
        rf_path_remove(scratch, &ignored);
        free(product);
    }
    free(scratch);
    free(directory);
    return ok;
}

static bool launch_run(const rf_record_request *request, const run *current, rf_ending *ending,
                       rf_error *error)
{
    rf_child child = {0};

    rf_words_add_all(&child.words, (const char *const *)request->launch->items);
    if (current->threads > 0) {
        rf_words_add(&child.words, "--threads=%d", current->threads);
    }
    if (current->repeat > 0) {
        rf_words_add(&child.words, "--repeat-number=%d", current->repeat);
    }
    rf_words_add(&child.words, "--");
    rf_words_add_all(&child.words, request->command);
    bool ok = rf_child_run(&child, ending, error);

    rf_child_release(&child);
    return ok;
}

static size_t count_runs(const rf_record_request *request)
{
    return RF_MAX(request->thread_count, 1) * (size_t)RF_MAX(request->repeats, 1);
}

/* Repeats are the outer loop, so that a machine's drift does not look like scaling. */
static run plan_run(const rf_record_request *request, size_t number)
{
    size_t settings = RF_MAX(request->thread_count, 1);
    run planned = {.threads = request->thread_count > 0 ? request->threads[number % settings] : 0,
                   .repeat = request->repeats > 0 ? (int32_t)(number / settings) + 1
                                                  : request->repeat_number};
    rf_buffer path = {0};

    rf_buffer_append_text(&path, request->directory);
    if (planned.threads > 0) {
        rf_buffer_print(&path, "/threads-%d", planned.threads);
    }
    if (planned.repeat > 0) {
        rf_buffer_print(&path, "%srepeat-%d", planned.threads > 0 ? "-" : "/", planned.repeat);
    }
    planned.directory = rf_buffer_take_text(&path);
    return planned;
}

static void release_run(run *done)
{
    free(done->directory);
    rf_metadata_release(&done->settings);
    rf_strings_release(&done->strings);
}

/* Whatever would stop a later run is found before the first. */
static bool prepare(const recorder *self, rf_error *error)
{
    const rf_record_request *request = self->request;
    const rf_tool *tool = request->tool;

    if (tool->program && !rf_process_check_program(tool->program, error)) {
        return rf_fail(error, "%s is not on PATH; install %s, or load its module", tool->program,
                       tool->package);
    }
    bool ok = rf_process_check_program(request->command[0], error);

    for (size_t i = 0; ok && !tool->is_called_many_times && i < count_runs(request); i++) {
        run planned = plan_run(request, i);

        ok = make_room(self, planned.directory, error);
        release_run(&planned);
    }
    return ok;
}

bool rf_record(const rf_record_request *request, rf_log *log, rf_ending *ending, rf_error *error)
{
    recorder self = {request, log, rf_launcher_find()};
    size_t count = count_runs(request);

    *ending = (rf_ending){0};
    bool ok = request->launch || prepare(&self, error);

    gethostname(self.host, sizeof self.host - 1);
    if (ok && !request->launch && !*rf_metadata_get(request->settings, "commit")) {
        self.commit = rf_git_commit(".", "HEAD");
    }
    for (size_t i = 0; ok && i < count && ending->exit_status == 0 && !ending->was_asked_to_stop;
         i++) {
        run current = plan_run(request, i);

        if (count > 1 && self.task.rank == 0) {
            rf_note(log, "run %zu of %zu: %s", i + 1, count, current.directory);
        }
        ok = request->launch ? launch_run(request, &current, ending, error)
                             : record_run(&self, &current, ending, error);
        if (i > 0 && ending->exit_status != 0 && self.task.is_launched) {
            rf_warn(log, "an MPI program can start only once under one launcher; for a series, "
                         "give the launcher to --launcher");
        }
        release_run(&current);
    }
    free(self.commit);
    return ok;
}
