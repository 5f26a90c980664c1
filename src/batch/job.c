#include "batch/job.h"

#include "base/memory.h"

void rf_job_release(rf_job *job)
{
    for (size_t i = 0; i < job->step_count; i++) {
        free(job->steps[i].values);
    }
    free(job->steps);
    free(job->stand_ins);
    rf_words_release(&job->inputs);
    rf_words_release(&job->excludes);
    rf_metadata_release(&job->slurm);
    rf_strings_release(&job->strings);
    *job = (rf_job){0};
}

const char *rf_job_keep(rf_job *job, const char *text)
{
    uint32_t id = rf_strings_add(&job->strings, rf_span_of(text));

    return job->strings.items[id].start;
}

const char *rf_job_adopt(rf_job *job, char *text)
{
    const char *kept = rf_job_keep(job, text);

    free(text);
    return kept;
}

rf_step *rf_job_add_step(rf_job *job, const rf_command *command, size_t line)
{
    RF_RESERVE(job->steps, job->step_capacity, job->step_count + 1);
    job->steps[job->step_count] = (rf_step){.command = command, .line = line};
    return &job->steps[job->step_count++];
}

void rf_step_add(rf_step *step, rf_step_value value)
{
    RF_RESERVE(step->values, step->value_capacity, step->value_count + 1);
    step->values[step->value_count++] = value;
}

const rf_step_value *rf_step_find(const rf_step *step, const char *key)
{
    for (size_t i = 0; i < step->value_count; i++) {
        if (step->values[i].key && strcmp(step->values[i].key, key) == 0) {
            return &step->values[i];
        }
    }
    return NULL;
}

bool rf_step_has(const rf_step *step, rf_value_role role)
{
    for (size_t i = 0; i < step->value_count; i++) {
        if (step->values[i].role == role) {
            return true;
        }
    }
    return false;
}

const rf_stand_in *rf_job_next_stand_in(const rf_job *job, const char *word,
                                        const rf_stand_in *last)
{
    for (size_t i = last ? (size_t)(last - job->stand_ins) + 1 : 0; i < job->stand_in_count; i++) {
        if (strcmp(job->stand_ins[i].word, word) == 0) {
            return &job->stand_ins[i];
        }
    }
    return NULL;
}

const rf_stand_in *rf_job_stand_in_at(const rf_job *job, const char *path)
{
    for (size_t i = 0; i < job->stand_in_count; i++) {
        if (strcmp(job->stand_ins[i].path, path) == 0) {
            return &job->stand_ins[i];
        }
    }
    return NULL;
}

const char *rf_job_name_input(const rf_job *job, const char *path)
{
    const rf_stand_in *stand_in = rf_job_stand_in_at(job, path);

    return stand_in ? stand_in->tag : path;
}

bool rf_job_has_placeholder(const char *text)
{
    return text && (strstr(text, RF_PLACE_OF_NAME) || strstr(text, RF_PLACE_OF_PATH));
}

char *rf_job_fill_placeholders(const char *text, const char *name, const char *path)
{
    rf_buffer filled = {0};

    for (rf_span rest = rf_span_of(text); rest.length > 0;) {
        if (rf_span_skip(&rest, RF_PLACE_OF_NAME)) {
            rf_buffer_append_text(&filled, name);
        } else if (rf_span_skip(&rest, RF_PLACE_OF_PATH)) {
            rf_buffer_append_text(&filled, path);
        } else {
            rf_buffer_append(&filled, rest.start++, 1);
            rest.length--;
        }
    }
    return rf_buffer_take_text(&filled);
}

rf_words rf_step_words(const rf_step_value *values, size_t count)
{
    rf_words words = {0};
    bool needs_divider = false;

    for (size_t i = 0; i < count; i++) {
        if (!values[i].key) {
            needs_divider |= values[i].text[0] == '-';
            continue;
        }
        rf_words_add(&words, "--%s", values[i].key);
        if (values[i].text) {
            rf_words_take(&words, rf_text_copy(values[i].text));
        }
    }
    if (needs_divider) {
        rf_words_add(&words, "--");
    }
    for (size_t i = 0; i < count; i++) {
        if (!values[i].key) {
            rf_words_take(&words, rf_text_copy(values[i].text));
        }
    }
    return words;
}

bool rf_job_check_words(const rf_command *command, const rf_words *words, rf_error *error)
{
    rf_arguments arguments;
    bool ok = rf_arguments_parse(&arguments, command, (const char *const *)words->items,
                                 words->count, error);

    rf_arguments_release(&arguments);
    return ok;
}
