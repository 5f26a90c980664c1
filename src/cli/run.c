#include "cli/commands.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"
#include "base/words.h"
#include "batch/read_job.h"
#include "batch/status.h"
#include "cli/console.h"
#include "cli/job_tags.h"
#include "io/path.h"
#include "report/render.h"

static const rf_option run_options[] = {
    {"dry-run", NULL, "print the plan, and write nothing", 'n'},
    {"force", NULL, "also replace outputs that this job did not make", 'f'},
    {"redo", NULL, "also do the steps that are up to date"},
    {"part", "K/N", "do only every Nth run, from number K (0 is the first), and no final step"},
    {"quiet", NULL, "print only the closing table, warnings and errors", 'q'},
    {NULL},
};

static bool parse(const rf_arguments *arguments, rf_attempt_request *request, rf_error *error)
{
    const char *part = rf_argument(arguments, "part");
    const char *slash = part ? strchr(part, '/') : NULL;
    int32_t number = 0;
    int32_t count = 0;

    if (part && (!slash || !rf_number_parse_index(rf_span_between(part, slash), &number) ||
                 !rf_number_parse_index(rf_span_of(slash + 1), &count) || number >= count)) {
        return rf_fail_usage(error, "--part cannot be '%s'; the parts of 4 are 0/4 to 3/4", part);
    }
    *request = (rf_attempt_request){
        .force = rf_argument(arguments, "force") != NULL,
        .redo = rf_argument(arguments, "redo") != NULL,
        .part = (size_t)number,
        .part_count = (size_t)count,
    };
    return true;
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    rf_attempt_request request;

    return parse(arguments, &request, error);
}

static void print_line(rf_buffer *line, FILE *out)
{
    rf_buffer safe = {0};

    rf_render_name(rf_buffer_text(line), 0, &safe);
    fprintf(out, "%s\n", rf_buffer_text(&safe));
    rf_buffer_release(&safe);
    rf_buffer_release(line);
}

static void print_task(const rf_plan *plan, const rf_task *task, bool is_up_to_date, FILE *out)
{
    rf_buffer line = {0};
    rf_words words = rf_plan_task_words(task, NULL);

    /* The index is the one step without a line, and has no command to type. */
    if (task->step->line == 0) {
        rf_buffer_print(&line, "  the index, %s/%s", plan->job->output, task->outputs.items[0]);
    } else {
        rf_buffer_print(&line, "  rankfold %s", task->step->command->name);
    }
    for (size_t i = 0; task->step->line > 0 && i < words.count; i++) {
        rf_buffer_append_text(&line, " ");
        rf_words_quote_for_shell(rf_job_name_input(plan->job, words.items[i]), &line);
    }
    if (task->step->printed) {
        char *path = rf_path_join(plan->job->output, task->outputs.items[task->outputs.count - 1]);

        rf_buffer_append_text(&line, " > ");
        rf_words_quote_for_shell(path, &line);
        free(path);
    }
    rf_buffer_append_text(&line, is_up_to_date ? "  # up to date" : "");
    print_line(&line, out);
    rf_words_release(&words);
}

static void print_slot(const rf_attempt *attempt, rf_slot slot, const uint64_t *is_up_to_date,
                       FILE *out)
{
    const rf_plan *plan = &attempt->plan;
    const rf_run_scan *scan = &attempt->scans[slot.load];
    rf_buffer line = {0};

    rf_buffer_print(&line, "%s: ", plan->runs.items[slot.load].name);
    if (scan->is_stray || scan->steps_left == 0) {
        rf_buffer_append_text(&line, scan->is_stray ? "no profile or trace" : "nothing to do");
        print_line(&line, out);
        return;
    }
    rf_buffer_print(&line, "%s on process %zu", rf_units_label_bytes(scan->demand.bytes).text,
                    slot.first_process);
    if (slot.process_count > 1) {
        rf_buffer_print(&line, " to %zu", slot.first_process + slot.process_count - 1);
    }
    print_line(&line, out);
    for (size_t i = rf_plan_first_task(plan, slot.load);
         i < rf_plan_first_task(plan, slot.load + 1); i++) {
        print_task(plan, &plan->tasks[i], is_up_to_date[i], out);
    }
}

/* Collective. */
static void print_plan(const rf_attempt *attempt, FILE *out)
{
    const rf_plan *plan = &attempt->plan;
    size_t first_final = rf_plan_first_task(plan, plan->runs.count);
    uint64_t *is_up_to_date = rf_allocate(plan->task_count, sizeof *is_up_to_date);

    for (size_t i = 0; i < plan->task_count; i++) {
        is_up_to_date[i] = attempt->outcomes[i].has_output;
    }
    rf_comm_sum(attempt->comm, is_up_to_date, plan->task_count);
    for (size_t i = 0; out && i < attempt->slot_count; i++) {
        print_slot(attempt, attempt->slots[i], is_up_to_date, out);
    }
    for (size_t i = first_final; out && attempt->request.part_count == 0 && i < plan->task_count;
         i++) {
        fputs(i == first_final ? "finally, unless up to date:\n" : "", out);
        print_task(plan, &plan->tasks[i], false, out);
    }
    free(is_up_to_date);
}

static void print_status(const rf_attempt *attempt, FILE *out)
{
    rf_table table = rf_status_table(attempt);
    rf_buffer line = {0};

    rf_render(&table, RF_STYLE_TEXT, 0, out);
    rf_table_release(&table);
    rf_status_print_run_counts(attempt, &line);
    rf_buffer_print(&line, "; the results are in %s", attempt->plan.job->output);
    fputc('\n', out);
    print_line(&line, out);
}

/* Collective. The first process judges for all, as only it knows whether the status was written. */
static bool conclude(const rf_attempt *attempt, FILE *out, rf_error *error)
{
    bool ok = true;

    if (out) {
        ok = rf_status_judge_attempt(attempt, error);
        print_status(attempt, out);
        ok = rf_status_write(attempt, ok ? RF_OK : error->status, error) && ok;
    }
    return rf_comm_follow_root(attempt->comm, ok, error);
}

static bool run(const rf_call *call, rf_error *error)
{
    bool is_dry = rf_argument(call->arguments, "dry-run") != NULL;
    rf_console console;
    rf_job job = {0};
    rf_checkout files = {0};
    rf_attempt attempt = {
        .comm = call->context.comm, .log = &console.log, .commands = call->commands};

    rf_console_start(&console, rf_argument(call->arguments, "quiet") != NULL);
    bool ok = parse(call->arguments, &attempt.request, error) && rf_job_read(call, &job, error) &&
              rf_job_tags_resolve(attempt.comm, &job, &files, error) &&
              rf_attempt_prepare(&attempt, &job, error) &&
              (is_dry || rf_attempt_work(&attempt, error));

    if (ok && is_dry) {
        print_plan(&attempt, call->out);
    } else if (ok) {
        ok = conclude(&attempt, call->out, error);
    } else if (error->status == RF_STOPPED && attempt.plan.job) {
        rf_status_fail_without_progress(&attempt, error);
    }
    rf_attempt_release(&attempt);
    rf_checkout_release(&files);
    rf_job_release(&job);
    return ok;
}

const rf_command rf_command_run = {
    .name = "run",
    .operands = "JOB.yml",
    .summary = "do a job file's steps for each of many runs, or what is left of them",
    .details = "Small runs go side by side, and a large one gets many processes. A bad run does\n"
               "not stop the rest. Run it again to do only what is missing or outdated.\n"
               "A job file, whose paths start from its own directory:\n\n"
               "  inputs: [runs/*]          # each match is one run\n"
               "  output: out\n"
               "  steps:                    # any command; the keys are its long options\n"
               "    - summarize: {output: \"{run}.h5\"}\n"
               "    - show: {input: \"{run}.h5\", view: flat, format: csv}\n"
               "  finally:                  # once, over all runs\n"
               "    - scaling: {input: \"{run}.h5\"}\n",
    .examples = "rankfold run sweep.yml --dry-run\n"
                "mpirun -n 64 rankfold run sweep.yml\n"
                "rankfold run jobs/summarize.yml --inputs 'scratch/*/traces' -o out\n",
    .option_groups = (const rf_option *const[]){run_options, rf_job_options, NULL},
    .min_operands = 1,
    .is_no_step = true,
    .check = check,
    .run = run,
};
