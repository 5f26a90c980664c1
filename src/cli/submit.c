#include "cli/commands.h"

#include "base/memory.h"
#include "batch/read_job.h"
#include "batch/script.h"
#include "cli/job_tags.h"
#include "io/file.h"
#include "io/process.h"

#include <unistd.h>

static const rf_option submit_options[] = {
    {"print", NULL, "show the script, and submit nothing"},
    {"after", "JOBID", "start once that job has ended, however it ended"},
    {"after-ok", "JOBID", "start once that job has succeeded, and never if it fails"},
    {"force", NULL, "also replace outputs that this job did not make", 'f'},
    {NULL},
};

static bool is_job_list(const char *text)
{
    return rf_is_digit(text[0]) && text[strspn(text, "0123456789_:")] == '\0';
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        rf_setting option = arguments->options.items[i];

        if (rf_span_starts_with(rf_span_of(option.key), "after") && !is_job_list(option.value)) {
            return rf_fail_usage(error,
                                 "--%s cannot be '%s'; give a job's number, or 12:13 for two",
                                 option.key, option.value);
        }
        if (!rf_allocation_check_setting(option, error)) {
            return false;
        }
    }
    return true;
}

/* Whether Slurm set the variable for the present job or step, as opposed to the site or the user.
 */
static bool describes_present_job(rf_span name)
{
    static const char *const settings[] = {
        "SLURM_CONF",    "SLURM_CONF_SERVER", "SLURM_CLUSTERS",    "SLURM_JWT",
        "SLURM_ACCOUNT", "SLURM_HINT",        "SLURM_TIME_FORMAT",
    };

    for (size_t i = 0; i < RF_COUNT_OF(settings); i++) {
        if (rf_span_is(name, settings[i])) {
            return false;
        }
    }
    return rf_span_starts_with(name, "SLURM_") || rf_span_starts_with(name, "PMI_") ||
           (rf_span_starts_with(name, "PMIX_") && !rf_span_starts_with(name, "PMIX_MCA_"));
}

/* sbatch hands its environment to the new job, whose srun would take it for its own options. */
static void forget_present_job(void)
{
    rf_words names = {0};

    for (char **each = environ; getenv("SLURM_JOB_ID") && *each; each++) {
        rf_span name = {*each, strcspn(*each, "=")};

        if (describes_present_job(name)) {
            rf_words_take(&names, rf_span_copy(name));
        }
    }
    for (size_t i = 0; i < names.count; i++) {
        unsetenv(names.items[i]);
    }
    rf_words_release(&names);
}

/* Its complaints go straight to the user. */
static bool spawn_sbatch(const char *const *words, const rf_file *input, const rf_file *output,
                         rf_error *error)
{
    rf_error cause;
    pid_t child =
        rf_process_start(&(rf_process_request){words, .input = input, .output = output}, &cause);

    if (child == 0) {
        return rf_fail(error, "cannot start sbatch; submit on a login node, or use --print");
    }
    return rf_process_wait(child) ||
           rf_fail(error, "sbatch refused the job; --print shows the script that it was given");
}

/* The answer is the line "ID" or "ID;CLUSTER", which a site's banner may come before. */
static char *read_job_id(const rf_file *answer, rf_error *error)
{
    char text[4096];
    ssize_t length = pread(answer->descriptor, text, sizeof text - 1, 0);
    char *id = NULL;

    text[RF_MAX(length, 0)] = '\0';
    rf_span rest = rf_span_of(text);

    for (rf_span line; rf_span_next_line(&rest, &line);) {
        rf_span_skip(&line, "Submitted batch job ");
        size_t digits = strspn(line.start, "0123456789");

        if (digits > 0 && (digits == line.length || line.start[digits] == ';')) {
            free(id);
            id = rf_span_copy((rf_span){line.start, digits});
        }
    }
    if (!id) {
        rf_error_set(error, RF_FAILED, "sbatch named no job; 'squeue --me' shows if it took one");
    }
    return id;
}

/* The options may be NULL. Returns the job's number, which the caller frees, or NULL. */
static char *call_sbatch(rf_span script, char *option, char *other_option, rf_error *error)
{
    const char *const words[] = {"sbatch", "--parsable", option, other_option, NULL};
    rf_file input = {0};
    rf_file output = {0};
    bool ok = rf_file_open_scratch(&input, error) && rf_file_open_scratch(&output, error) &&
              rf_file_write(&input, 0, script.start, script.length, error) &&
              spawn_sbatch(words, &input, &output, error);
    char *id = ok ? read_job_id(&output, error) : NULL;

    rf_file_close(&input);
    rf_file_close(&output);
    return id;
}

/* It comes whatever became of the array's tasks, unless they were never to start. */
static char *submit_closing_task(const rf_allocation *allocation, rf_span script,
                                 const char *array_id, rf_error *error)
{
    const char *after_ok = rf_allocation_get(allocation, "after-ok");
    char *task = rf_text_format("--array=%zu", allocation->parts);
    char *dependency = rf_text_format("--dependency=afterany:%s%s%s", array_id,
                                      after_ok ? ",afterok:" : "", after_ok ? after_ok : "");
    char *id = call_sbatch(script, task, dependency, error);

    if (!id) {
        rf_error_set(error, RF_FAILED,
                     "%s; the array %s stands, so submit the job without --array once it has ended",
                     error->message, array_id);
    }
    free(task);
    free(dependency);
    return id;
}

/* Prints the number of the job that ends last, for the next --after. */
static bool submit(const rf_call *call, const rf_allocation *allocation, rf_span script,
                   rf_error *error)
{
    forget_present_job();
    char *id = call_sbatch(script, NULL, NULL, error);

    if (id && allocation->parts > 0) {
        char *array_id = id;

        rf_note(call->context.log, "submitted the array %s of %zu job%s", array_id,
                allocation->parts, rf_plural(allocation->parts));
        id = submit_closing_task(allocation, script, array_id, error);
        free(array_id);
    }
    if (!id) {
        return false;
    }
    rf_note(call->context.log,
            "submitted job %s with %zu task%s; its log will be in this directory", id,
            allocation->size.tasks, rf_plural(allocation->size.tasks));
    fprintf(call->out, "%s\n", id);
    free(id);
    return true;
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_job job = {0};
    rf_checkout files = {0};
    rf_allocation allocation = {0};
    rf_buffer script = {0};
    bool ok =
        rf_job_read(call, &job, error) &&
        rf_job_tags_resolve(call->context.comm, &job, &files, error) &&
        (rf_argument(call->arguments, "like") || rf_job_tags_resolve_like(&job, &files, error)) &&
        rf_allocation_make(call, &job, &allocation, error) &&
        rf_script_write(&job, &allocation, &script, error);

    if (ok && rf_argument(call->arguments, "print")) {
        fputs(rf_buffer_text(&script), call->out);
    } else if (ok) {
        ok = submit(call, &allocation, rf_buffer_span(&script), error);
    }
    rf_buffer_release(&script);
    rf_allocation_release(&allocation);
    rf_checkout_release(&files);
    rf_job_release(&job);
    return ok;
}

const rf_command rf_command_submit = {
    .name = "submit",
    .operands = "JOB.yml",
    .summary = "size a job file's work and hand it to Slurm",
    .details =
        "Estimates tasks, memory and time from the runs, calls sbatch, and prints the job's\n"
        "number. The job requeues itself at its time limit, and finds its runs when it starts.\n"
        "The options from --partition on are also keys of the job file's 'slurm' section.\n",
    .examples =
        "rankfold submit sweep.yml --partition batch --account chem\n"
        "rankfold submit sweep.yml --array 20 --print\n"
        "rankfold submit sweep.yml --after \"$(sbatch --parsable app.sh)\" --like old/run\n",
    .option_groups =
        (const rf_option *const[]){submit_options, rf_job_options, rf_slurm_options, NULL},
    .min_operands = 1,
    .never_starts_mpi = true,
    .is_no_step = true,
    .check = check,
    .run = run,
};
