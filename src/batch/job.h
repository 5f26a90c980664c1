/* What a job file says. docs/jobs.md describes the file. */
#ifndef RF_BATCH_JOB_H
#define RF_BATCH_JOB_H

#include "base/words.h"
#include "command/command.h"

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

    /* The caller fills these in from the store before the job is planned. */
    rf_stand_in *stand_ins;
    size_t stand_in_count;
    size_t stand_in_capacity;

    rf_metadata slurm;
    const char *like; /* that setting as it was written, or NULL */
    rf_strings strings;
} rf_job;

/*
 * The names of the job's own files in the output directory. All but the first are appended to the
 * job's name.
 */
#define RF_JOB_STATE_DB ".rankfold-jobs"
#define RF_JOB_STATUS "-status.json"
#define RF_JOB_INDEX "-index.h5"
#define RF_JOB_LOGS "-logs"

void rf_job_release(rf_job *job);

/* These return the job's own copy of `text`. The second also frees `text`. */
const char *rf_job_keep(rf_job *job, const char *text);
const char *rf_job_adopt(rf_job *job, char *text);

/* Appends a step, whose address is valid until the next step is added. */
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

bool rf_job_has_placeholder(const char *text);

/* Puts in a run's name and path. The caller frees the result. */
char *rf_job_fill_placeholders(const char *text, const char *name, const char *path);

/* The words of a command line for these values. The caller releases them. */
rf_words rf_step_words(const rf_step_value *values, size_t count);

/* Checks that the command would accept these words. */
bool rf_job_check_words(const rf_command *command, const rf_words *words, rf_error *error);

#endif
