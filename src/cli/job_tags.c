#include "cli/job_tags.h"

#include "base/memory.h"
#include "cli/tagged.h"
#include "io/path.h"

typedef struct {
    const rf_job *job;
    rf_checkout *files;
    rf_strings words; /* that were looked up */
    rf_buffer packed; /* the word, tag and path of each result */
    rf_error *error;
} resolver;

/* A file of the same name wins, as on the command line. */
static bool is_tag(const char *directory, const char *word, rf_tag *tag)
{
    char *path = rf_path_from(directory, word);
    bool is_one =
        !rf_job_has_placeholder(word) && rf_tags_parse(word, tag) && !rf_path_exists(path);

    free(path);
    return is_one;
}

static void pack_result(resolver *self, const char *word, rf_tag tag, size_t number,
                        const char *path)
{
    char *alone = rf_text_format("%zu@%c%s", number, tag.is_pending ? 'p' : 'i',
                                 tag.revision ? strchr(word, ':') : "");

    rf_pack_text(&self->packed, word);
    rf_pack_text(&self->packed, alone);
    rf_pack_text(&self->packed, path);
    free(alone);
}

static bool resolve(resolver *self, const char *directory, const char *word, bool is_removed)
{
    size_t known = self->words.count;
    size_t first = self->files->paths.count;
    rf_tag tag;

    if (!is_tag(directory, word, &tag)) {
        return true;
    }
    if (is_removed) {
        return rf_tagged_fail_removal(word, self->error);
    }
    if (rf_strings_add(&self->words, rf_span_of(word)) < known) {
        return true;
    }
    bool ok = rf_checkout_word(self->files, word, self->error);

    for (size_t i = first; ok && i < self->files->paths.count; i++) {
        pack_result(self, word, tag, tag.first + (i - first), self->files->paths.items[i]);
    }
    return ok;
}

static bool resolve_patterns(resolver *self, const rf_words *patterns, bool are_removed)
{
    rf_error *error = self->error;

    for (size_t i = 0; i < patterns->count; i++) {
        if (!resolve(self, self->job->input_directory, patterns->items[i], are_removed)) {
            rf_error_set(error, error->status, "%s: %s", self->job->path, error->message);
            return false;
        }
    }
    return true;
}

static bool resolve_step(resolver *self, const rf_step *step, bool removes_inputs)
{
    rf_error *error = self->error;

    for (size_t i = 0; i < step->value_count; i++) {
        const rf_step_value *value = &step->values[i];

        if (value->role == RF_VALUE_INPUT_PATH &&
            !resolve(self, self->job->directory, value->text, removes_inputs && !value->key)) {
            rf_error_set(error, error->status, "%s: line %zu: %s", self->job->path, value->line,
                         error->message);
            return false;
        }
    }
    return true;
}

static bool resolve_all(resolver *self)
{
    const rf_job *job = self->job;
    bool removes_any = false;

    for (size_t i = 0; i < job->step_count; i++) {
        bool removes_inputs = rf_step_find(&job->steps[i], "remove-inputs") != NULL;

        removes_any |= removes_inputs;
        if (!resolve_step(self, &job->steps[i], removes_inputs)) {
            return false;
        }
    }
    return resolve_patterns(self, &job->inputs, removes_any) &&
           resolve_patterns(self, &job->excludes, false);
}

static void unpack_stand_ins(rf_span packed, rf_job *job)
{
    while (packed.length > 0) {
        RF_RESERVE(job->stand_ins, job->stand_in_capacity, job->stand_in_count + 1);
        rf_stand_in *stand_in = &job->stand_ins[job->stand_in_count++];

        stand_in->word = rf_job_keep(job, rf_unpack_text(&packed));
        stand_in->tag = rf_job_keep(job, rf_unpack_text(&packed));
        stand_in->path = rf_job_keep(job, rf_unpack_text(&packed));
        stand_in->identity = rf_checkout_short_name(stand_in->path);
    }
}

bool rf_job_tags_resolve(const rf_comm *comm, rf_job *job, rf_checkout *files, rf_error *error)
{
    resolver self = {.job = job, .files = files, .error = error};
    bool ok = !rf_comm_is_root(comm) || resolve_all(&self);

    /* Not an agreement: a stop is for the runner to report. */
    ok = rf_comm_follow_root(comm, ok, error);
    if (ok) {
        rf_comm_broadcast_buffer(comm, 0, &self.packed);
        unpack_stand_ins(rf_buffer_span(&self.packed), job);
    }
    rf_strings_release(&self.words);
    rf_buffer_release(&self.packed);
    return ok;
}

bool rf_job_tags_resolve_like(rf_job *job, rf_checkout *files, rf_error *error)
{
    const rf_words *paths = &files->paths;
    rf_tag tag;

    if (!job->like || !is_tag(job->directory, job->like, &tag)) {
        return true;
    }
    if (!rf_checkout_word(files, job->like, error)) {
        return false;
    }
    rf_metadata_add(&job->slurm, "like", paths->items[paths->count - 1]);
    return true;
}
