/* What a job file says. docs/jobs.md describes the file. */
#ifndef RF_PIPELINE_JOB_JOB_H
#define RF_PIPELINE_JOB_JOB_H

#include "base/words.h"
#include "pipeline/command.h"

/* One operand or option of a step, with its placeholders still in it. */
typedef struct {
    const char *key;  /* the option's name; NULL for an operand */
    const char *text; /* NULL for a switch */
    rf_value_role role;
    size_t line;
} rf_step_value;

typedef struct {
    const rf_command *command;
    rf_step_value *values;
    size_t value_count;
    size_t value_capacity;
    const char *printed; /* the file for its standard output; NULL for its log */
    size_t line;
} rf_step;

/* A file that stands in for a result in the store. */
typedef struct {
    const char *word;     /* the tag, or range of tags, as the job has it */
    const char *tag;      /* of this result alone */
    const char *identity; /* the same whenever the tag means the same result */
    const char *path;
} rf_stand_in;

/* All zeros is an empty job. Its strings are in `strings`. */
typedef struct {
    const char *path;
    const char *name;      /* of the file, without its extension */
    const char *directory; /* of the file */

    const char *input_directory; /* where the patterns start from */
    rf_words inputs;
    rf_words excludes;
    const char *output; /* as seen from the working directory */

    /* Those for each run come first, then the index if there is one, then `finally`. */
    rf_step *steps;
    size_t step_count;
    size_t step_capacity;
    size_t run_step_count;

    /* Whoever knows the store fills these in before the job is planned. */
    rf_stand_in *stand_ins;
    size_t stand_in_count;
    size_t stand_in_capacity;

    rf_metadata slurm;
    const char *like; /* that setting as it was written, or NULL */
    rf_strings strings;
} rf_job;

/* What the job itself keeps in the output directory. All but the first follow the job's name. */
#define RF_JOB_LEDGER ".rankfold-jobs"
#define RF_JOB_STATUS "-status.json"
#define RF_JOB_INDEX "-index.h5"
#define RF_JOB_LOGS "-logs"

void rf_job_release(rf_job *job);

/* The job's own copy of `text`. The second also frees it. */
const char *rf_job_keep(rf_job *job, const char *text);
const char *rf_job_adopt(rf_job *job, char *text);

/* It stays in place until the next is added. */
rf_step *rf_job_add_step(rf_job *job, const rf_command *command, size_t line);
void rf_step_add(rf_step *step, rf_step_value value);

/* The first value of an option, or NULL. */
const rf_step_value *rf_step_find(const rf_step *step, const char *key);

bool rf_step_has(const rf_step *step, rf_value_role role);

/* The stand-in for `word` that follows `last`, or the first if that is NULL. NULL at the end. */
const rf_stand_in *rf_job_next_stand_in(const rf_job *job, const char *word,
                                        const rf_stand_in *last);

/* The stand-in that is this file, or NULL. */
const rf_stand_in *rf_job_stand_in_at(const rf_job *job, const char *path);

/* How the user would name a file: by its tag if it is a stand-in. */
const char *rf_job_name_input(const rf_job *job, const char *path);

#define RF_PLACE_OF_NAME "{run}"
#define RF_PLACE_OF_PATH "{input}"

bool rf_has_placeholder(const char *text);

/* Puts in a run's name and path. The caller frees the result. */
char *rf_fill_placeholders(const char *text, const char *name, const char *path);

/* The words of a command line for these values. The caller releases them. */
rf_words rf_step_words(const rf_step_value *values, size_t count);

/* Whether the command would accept them. */
bool rf_check_words(const rf_command *command, const rf_words *words, rf_error *error);

#endif
