#include "batch/script.h"

#include "base/memory.h"
#include "base/units.h"
#include "base/words.h"
#include "io/path.h"

#include <ctype.h>
#include <unistd.h>

#define DEFAULT_LAUNCHER "srun --mpi=pmix"

/* Slurm may send the signal up to a minute early, and the steps need a moment to stop. */
enum { SECONDS_OF_WARNING = 60 };

static void print_name(const rf_job *job, rf_buffer *out)
{
    rf_buffer_append_text(out, "rankfold-");
    for (const char *at = job->name; *at; at++) {
        rf_buffer_append(out, isalnum((unsigned char)*at) || strchr("._", *at) ? at : "-", 1);
    }
}

static void print_each(const rf_allocation *allocation, const char *key, const char *prefix,
                       rf_buffer *out)
{
    for (size_t i = 0; i < allocation->settings.count; i++) {
        if (strcmp(allocation->settings.items[i].key, key) == 0) {
            rf_buffer_print(out, "%s%s\n", prefix, allocation->settings.items[i].value);
        }
    }
}

/* sbatch takes only one of --mem, --mem-per-cpu and --mem-per-gpu. */
static bool sets_memory(rf_setting setting)
{
    rf_span rest = rf_span_of(setting.value);

    for (rf_span word; strcmp(setting.key, "sbatch") == 0 && rf_span_next_word(&rest, &word);) {
        word.length = RF_MIN(word.length, strcspn(word.start, "="));
        if (rf_span_is(word, "--mem") || rf_span_starts_with(word, "--mem-per-")) {
            return true;
        }
    }
    return strcmp(setting.key, "memory") == 0 || strcmp(setting.key, "mem") == 0;
}

/* The last setting that gives the memory, or NULL. */
static const rf_setting *find_memory(const rf_allocation *allocation)
{
    for (size_t i = allocation->settings.count; i-- > 0;) {
        if (sets_memory(allocation->settings.items[i])) {
            return &allocation->settings.items[i];
        }
    }
    return NULL;
}

/* A line for sbatch is passed on as it is, so no other setting can replace it. */
static bool check_memory(const rf_allocation *allocation, rf_error *error)
{
    const rf_setting *last = find_memory(allocation);

    for (const rf_setting *each = allocation->settings.items; last && each < last; each++) {
        if (strcmp(each->key, "sbatch") == 0 && strcmp(last->key, "sbatch") != 0 &&
            sets_memory(*each)) {
            return rf_fail_usage(error,
                                 "sbatch '%s' and %s '%s' both set the memory; give one only",
                                 each->value, last->key, last->value);
        }
    }
    return true;
}

static void print_memory(const rf_allocation *allocation, rf_buffer *out)
{
    const rf_setting *memory = find_memory(allocation);

    if (!memory) {
        rf_buffer_print(out, "#SBATCH --mem-per-cpu=%zuM\n", allocation->size.megabytes);
    } else if (strcmp(memory->key, "sbatch") != 0) {
        rf_buffer_print(out, "#SBATCH --%s=%s\n",
                        strcmp(memory->key, "mem") == 0 ? "mem" : "mem-per-cpu", memory->value);
    }
}

static void print_size(const rf_allocation *allocation, rf_buffer *out)
{
    const char *time = rf_allocation_get(allocation, "time");
    size_t seconds = 60 * allocation->size.minutes;

    if (time) {
        rf_allocation_parse_time_limit(time, &seconds);
    }
    rf_buffer_print(out, "#SBATCH --ntasks=%zu\n", allocation->size.tasks);
    print_memory(allocation, out);
    rf_buffer_print(out, "#SBATCH --time=%02zu:%02zu:%02zu\n", seconds / 3600, seconds / 60 % 60,
                    seconds % 60);
    rf_buffer_print(out, "#SBATCH --signal=B:USR1@%zu\n", RF_MIN(SECONDS_OF_WARNING, seconds / 10));
}

static void print_dependency(const rf_allocation *allocation, rf_buffer *out)
{
    const char *after = rf_allocation_get(allocation, "after");
    const char *after_ok = rf_allocation_get(allocation, "after-ok");

    if (!after && !after_ok) {
        return;
    }
    rf_buffer_append_text(out, "#SBATCH --dependency=");
    if (after) {
        rf_buffer_print(out, "afterany:%s%s", after, after_ok ? "," : "\n");
    }
    if (after_ok) {
        rf_buffer_print(out, "afterok:%s\n#SBATCH --kill-on-invalid-dep=yes\n", after_ok);
    }
}

static void print_directives(const rf_job *job, const rf_allocation *allocation, rf_buffer *out)
{
    static const char *const passed_on[] = {"partition", "account", "qos", "nodes"};
    const char *array = rf_allocation_get(allocation, "array");

    rf_buffer_append_text(out, "#SBATCH --job-name=");
    print_name(job, out);
    rf_buffer_print(out, "\n#SBATCH --output=%%x-%s.out\n", array ? "%A_%a" : "%j");
    for (size_t i = 0; i < RF_COUNT_OF(passed_on); i++) {
        const char *value = rf_allocation_get(allocation, passed_on[i]);

        if (value) {
            rf_buffer_print(out, "#SBATCH --%s=%s\n", passed_on[i], value);
        }
    }
    print_size(allocation, out);
    if (array) {
        rf_buffer_print(out, "#SBATCH --array=0-%zu%s\n", allocation->parts - 1,
                        array + strcspn(array, "%"));
    }
    print_dependency(allocation, out);
    rf_buffer_append_text(out, "#SBATCH --requeue\n#SBATCH --open-mode=append\n");
    print_each(allocation, "sbatch", "#SBATCH ", out);
}

static void print_word(const char *word, rf_buffer *out)
{
    rf_buffer_append_text(out, " ");
    rf_words_quote_for_shell(word, out);
}

static void print_command(const rf_job *job, const rf_allocation *allocation, const char *program,
                          rf_buffer *out)
{
    const char *launcher = rf_allocation_get(allocation, "launcher");

    rf_buffer_append_text(out, launcher ? launcher : DEFAULT_LAUNCHER);
    print_word(program, out);
    print_word("run", out);
    for (size_t i = 0; i < allocation->settings.count; i++) {
        rf_setting setting = allocation->settings.items[i];

        if (strcmp(setting.key, "inputs") == 0 || strcmp(setting.key, "output") == 0) {
            rf_buffer_print(out, " --%s", setting.key);
            print_word(setting.value, out);
        }
    }
    rf_buffer_append_text(out, rf_allocation_get(allocation, "force") ? " --force" : "");
    rf_buffer_append_text(out, allocation->parts > 0 ? " \"${part[@]}\"" : "");
    rf_buffer_append_text(out, job->path[0] == '-' ? " --" : "");
    print_word(job->path, out);
}

static void print_part(size_t parts, rf_buffer *out)
{
    rf_buffer_print(out,
                    "# Task %zu writes the index and does the final steps. It is submitted apart:\n"
                    "#   sbatch --array=%zu --dependency=afterany:ARRAY_ID THIS_SCRIPT\n"
                    "part=()\n"
                    "if ((SLURM_ARRAY_TASK_ID < %zu)); then\n"
                    "    part=(--part \"$SLURM_ARRAY_TASK_ID/%zu\")\n"
                    "fi\n\n",
                    parts, parts, parts, parts);
}

/* The end of the script, from the end of the launcher's line. It takes the job's id. */
static const char wait_and_requeue[] =
    " &\n"
    "launcher=$!\n"
    "\n"
    "finish() {\n"
    "    wait $launcher\n"
    "    status=$?\n"
    "    if ((status == 75)); then # some steps were finished, and some are left\n"
    "        scontrol requeue \"%s\"\n"
    "    fi\n"
    "    exit $status\n"
    "}\n"
    "# Slurm warns this shell of the time limit, and the launcher passes the warning on.\n"
    "trap 'kill -USR1 $launcher; finish' USR1\n"
    "finish\n";

static void print_body(const rf_job *job, const rf_allocation *allocation, const char *directory,
                       const char *program, rf_buffer *out)
{
    rf_buffer_append_text(
        out, "# A job that submits this one passes on its own, and srun refuses two kinds.\n"
             "unset SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU\n");
    print_each(allocation, "setup", "", out);
    rf_buffer_append_text(out, "cd");
    print_word(directory, out);
    rf_buffer_append_text(out, " || exit\n\n");
    if (allocation->parts > 0) {
        print_part(allocation->parts, out);
    }
    print_command(job, allocation, program, out);
    /* A job that is no array may have inherited these variables from one that is. */
    rf_buffer_print(out, wait_and_requeue,
                    allocation->parts > 0 ? "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
                                          : "$SLURM_JOB_ID");
}

bool rf_script_write(const rf_job *job, const rf_allocation *allocation, rf_buffer *out,
                     rf_error *error)
{
    if (!check_memory(allocation, error)) {
        return false;
    }
    char *directory = getcwd(NULL, 0);

    if (!directory) {
        return rf_fail_system(error, "the working directory", "find");
    }
    char *program = rf_path_own_program();

    rf_buffer_append_text(out, "#!/bin/bash\n");
    print_directives(job, allocation, out);
    if (allocation->run_count > 0) {
        rf_buffer_print(out, "# Sized for %zu run%s with %s in all.\n", allocation->run_count,
                        rf_plural(allocation->run_count),
                        rf_units_label_bytes(allocation->bytes).text);
    }
    rf_buffer_append_text(out, "\n");
    print_body(job, allocation, directory, program, out);
    free(program);
    free(directory);
    return true;
}
