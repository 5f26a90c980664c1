#include "batch/runs.h"

#include "base/memory.h"
#include "base/sort.h"
#include "batch/state_db.h"
#include "io/path.h"

#include <glob.h>

#define WILDCARDS "*?[{"

typedef struct {
    const rf_job *job;
    rf_log *log;
    char *output;    /* with links resolved; NULL if it does not exist yet */
    rf_strings seen; /* paths that are taken or excluded */
    rf_buffer found;
} finder;

static int compare_paths(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* A pattern that is itself the name of a file, or has no wildcard, stands for that path alone. */
static bool is_literal(const rf_job *job, const char *pattern)
{
    char *path = rf_path_from(job->input_directory, pattern);
    bool is_path = !strpbrk(pattern, WILDCARDS) || rf_path_exists(path);

    free(path);
    return is_path;
}

static rf_words expand(const rf_job *job, const char *pattern)
{
    rf_words paths = {0};
    glob_t matches = {0};

    for (const rf_stand_in *each = NULL; (each = rf_job_next_stand_in(job, pattern, each));) {
        rf_words_take(&paths, rf_text_copy(each->path));
    }
    if (paths.count > 0) {
        return paths;
    }
    if (is_literal(job, pattern)) {
        rf_words_take(&paths, rf_path_from(job->input_directory, pattern));
        return paths;
    }
    char *directory = rf_path_escape_wildcards(job->input_directory);
    char *whole = rf_path_from(directory, pattern);
    bool wants_directories = rf_span_ends_with(rf_span_of(pattern), "/");

    glob(whole, GLOB_NOSORT | GLOB_BRACE, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        if (!wants_directories || rf_path_is_directory(matches.gl_pathv[i])) {
            rf_words_take(&paths, rf_path_from(".", matches.gl_pathv[i]));
        }
    }
    rf_sort(paths.items, paths.count, sizeof *paths.items, compare_paths);
    globfree(&matches);
    free(whole);
    free(directory);
    return paths;
}

/* How much of each match comes before the part that has the first wildcard. */
static size_t fixed_length(const rf_job *job, const char *pattern)
{
    char *start = rf_span_copy((rf_span){pattern, strcspn(pattern, WILDCARDS)});
    char *sample = rf_path_beside(start, "*");
    char *path = rf_path_from(job->input_directory, sample);
    size_t length = strlen(path) - 1;

    free(path);
    free(sample);
    free(start);
    return length;
}

/* `resolved` has no links in it. */
static const char *name_in_output(const finder *self, const char *resolved)
{
    rf_span rest = rf_span_of(resolved);

    if (!self->output || !rf_span_skip(&rest, self->output)) {
        return "";
    }
    return rest.length == 0 ? "." : rf_span_skip(&rest, "/") ? rest.start : "";
}

static bool is_own_file(const finder *self, const char *path, const char *in_output)
{
    rf_span ending = rf_span_of(in_output);

    if (rf_path_is_within(path, self->job->path) || rf_span_is(ending, ".")) {
        return true;
    }
    if (ending.length == 0) {
        return false;
    }
    if (rf_span_skip(&ending, self->job->name) &&
        (rf_span_is(ending, RF_JOB_STATUS) || rf_span_is(ending, RF_JOB_LOGS))) {
        return true;
    }
    rf_state_db_entry entry = rf_state_db_read(self->job, in_output);
    bool is_own = entry.job && strcmp(entry.job, self->job->name) == 0;

    rf_state_db_entry_release(&entry);
    return is_own;
}

/* `name` is NULL for a path that the job file spells out. */
static void add_match(finder *self, const char *path, const char *name, bool may_be_stray)
{
    char *resolved = realpath(path, NULL);
    const char *in_output = resolved ? name_in_output(self, resolved) : "";

    if (rf_strings_find(&self->seen, rf_span_of(path)) == RF_NONE &&
        (!name || !is_own_file(self, path, in_output))) {
        bool is_nameless = resolved && rf_path_base(path)[strspn(rf_path_base(path), ".")] == '\0';

        rf_strings_add(&self->seen, rf_span_of(path));
        rf_pack_text(&self->found, name ? name : rf_path_base(is_nameless ? resolved : path));
        rf_pack_text(&self->found, path);
        rf_pack_text(&self->found, in_output);
        rf_pack_integer(&self->found, may_be_stray);
    }
    free(resolved);
}

static void add_pattern(finder *self, const char *pattern)
{
    rf_words paths = expand(self->job, pattern);
    bool has_wildcard = !is_literal(self->job, pattern);
    size_t fixed = fixed_length(self->job, pattern);
    bool has_directory = false;

    for (size_t i = 0; i < paths.count && !has_directory; i++) {
        has_directory = rf_path_is_directory(paths.items[i]) &&
                        !rf_path_is_within(paths.items[i], self->job->output);
    }
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        const rf_stand_in *stand_in = rf_job_stand_in_at(self->job, path);

        if (stand_in) {
            add_match(self, path, stand_in->tag, false);
        } else if (!has_wildcard) {
            add_match(self, path, NULL, false);
        } else if (strlen(path) > fixed && !rf_path_has_part(path + fixed, "..")) {
            add_match(self, path, path + fixed, has_directory && !rf_path_is_directory(path));
        }
    }
    if (paths.count == 0 && self->job->inputs.count > 1) {
        rf_warn(self->log, "%s: nothing matches %s", self->job->path, pattern);
    }
    rf_words_release(&paths);
}

static void look(finder *self)
{
    const rf_job *job = self->job;

    self->output = realpath(job->output, NULL);
    for (size_t i = 0; i < job->excludes.count; i++) {
        rf_words paths = expand(job, job->excludes.items[i]);

        for (size_t k = 0; k < paths.count; k++) {
            rf_strings_add(&self->seen, rf_span_of(paths.items[k]));
        }
        rf_words_release(&paths);
    }
    for (size_t i = 0; i < job->inputs.count; i++) {
        add_pattern(self, job->inputs.items[i]);
    }
    rf_strings_release(&self->seen);
    free(self->output);
}

static const char *unpack_kept(rf_span *packed, rf_strings *strings)
{
    uint32_t id = rf_strings_add(strings, rf_span_of(rf_unpack_text(packed)));

    return strings->items[id].start;
}

void rf_runs_find(const rf_context *context, const rf_job *job, rf_runs *runs)
{
    finder self = {job, context->log};

    if (rf_comm_is_root(context->comm)) {
        look(&self);
    }
    rf_comm_broadcast_buffer(context->comm, 0, &self.found);
    for (rf_span rest = rf_buffer_span(&self.found); rest.length > 0;) {
        RF_RESERVE(runs->items, runs->capacity, runs->count + 1);
        rf_run *run = &runs->items[runs->count++];

        run->name = unpack_kept(&rest, &runs->strings);
        run->path = unpack_kept(&rest, &runs->strings);
        run->in_output = unpack_kept(&rest, &runs->strings);
        run->may_be_stray = rf_unpack_integer(&rest);
    }
    rf_buffer_release(&self.found);
}

void rf_runs_release(rf_runs *runs)
{
    free(runs->items);
    rf_strings_release(&runs->strings);
    *runs = (rf_runs){0};
}
