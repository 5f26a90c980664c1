#include "batch/status.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "io/json.h"
#include "io/output.h"
#include "io/path.h"

#include <math.h>

rf_outcome rf_status_run_outcome(const rf_attempt *attempt, size_t run)
{
    const rf_plan *plan = &attempt->plan;
    rf_outcome sum = {0};

    for (size_t i = rf_plan_first_task(plan, run); i < rf_plan_first_task(plan, run + 1); i++) {
        const rf_outcome *step = &attempt->outcomes[i];
        bool names_step = step->state >= RF_STEP_REGRESSION && plan->job->run_step_count > 1;

        if (step->state > sum.state) {
            rf_outcome_set(&sum, step->state, "%s%s%s",
                           names_step ? plan->tasks[i].step->command->name : "",
                           names_step ? ": " : "", rf_outcome_reason(step));
        }
        sum.was_run |= step->was_run;
        sum.processes = RF_MAX(sum.processes, step->processes);
        sum.seconds += step->seconds;
    }
    return sum;
}

static void count_runs(const rf_attempt *attempt, size_t *counts)
{
    for (size_t run = 0; run < attempt->plan.runs.count; run++) {
        rf_outcome outcome = rf_status_run_outcome(attempt, run);

        counts[outcome.state]++;
        free(outcome.reason);
    }
}

/* In the order that people read them; the first four are shown even as 0. */
static const rf_step_state shown_states[] = {RF_STEP_DONE,   RF_STEP_PARTIAL,    RF_STEP_SKIPPED,
                                             RF_STEP_FAILED, RF_STEP_REGRESSION, RF_STEP_PENDING};
enum { ALWAYS_SHOWN = 4 };

void rf_status_print_run_counts(const rf_attempt *attempt, rf_buffer *out)
{
    size_t counts[RF_STEP_STATE_COUNT] = {0};

    count_runs(attempt, counts);
    rf_buffer_print(out, "%zu run%s", attempt->slot_count, rf_plural(attempt->slot_count));
    for (size_t i = 0; attempt->plan.job->run_step_count > 0 && i < RF_COUNT_OF(shown_states);
         i++) {
        if (i < ALWAYS_SHOWN || counts[shown_states[i]] > 0) {
            rf_buffer_print(out, "%s %zu %s", i > 0 ? "," : ":", counts[shown_states[i]],
                            rf_step_state_name(shown_states[i]));
        }
    }
}

static void put_row(rf_table *table, const char *name, const rf_outcome *outcome)
{
    if (outcome->state != RF_STEP_ELSEWHERE) {
        rf_table_put_text(table, name);
        rf_table_put_text(table, rf_step_state_name(outcome->state));
        rf_table_put_real(table, outcome->was_run ? outcome->seconds : NAN);
        rf_table_put_text(table, rf_outcome_reason(outcome));
    }
}

rf_table rf_status_table(const rf_attempt *attempt)
{
    static const rf_column columns[] = {
        {"run", RF_COLUMN_TEXT},
        {"state", RF_COLUMN_TEXT},
        {"time", RF_COLUMN_REAL, "s"},
        {"reason", RF_COLUMN_TEXT},
    };
    const rf_plan *plan = &attempt->plan;
    rf_table table = rf_table_create("status", columns, RF_COUNT_OF(columns));

    for (size_t run = 0; run < plan->runs.count; run++) {
        rf_outcome outcome = rf_status_run_outcome(attempt, run);

        put_row(&table, plan->runs.items[run].name, &outcome);
        free(outcome.reason);
    }
    for (size_t i = rf_plan_first_task(plan, plan->runs.count); i < plan->task_count; i++) {
        char *name = rf_text_format("(%s)", plan->tasks[i].outputs.items[0]);

        put_row(&table, name, &attempt->outcomes[i]);
        free(name);
    }
    return table;
}

/* The step that had run the longest when the stop came, or NULL. */
static const rf_task *longest_stopped(const rf_attempt *attempt)
{
    const rf_task *longest = NULL;
    double seconds = -1;

    for (size_t i = 0; attempt->outcomes && i < attempt->plan.task_count; i++) {
        const rf_outcome *outcome = &attempt->outcomes[i];

        if (outcome->state == RF_STEP_PENDING && outcome->was_run && outcome->seconds > seconds) {
            longest = &attempt->plan.tasks[i];
            seconds = outcome->seconds;
        }
    }
    return longest;
}

bool rf_status_fail_without_progress(const rf_attempt *attempt, rf_error *error)
{
    const rf_task *task = longest_stopped(attempt);
    rf_buffer need = {0};

    if (task) {
        const rf_outcome *outcome = &attempt->outcomes[task - attempt->plan.tasks];

        rf_buffer_print(&need, "%s needs more than %s on %zu process%s", task->outputs.items[0],
                        rf_units_label_seconds(outcome->seconds).text, outcome->processes,
                        outcome->processes == 1 ? "" : "es");
    } else {
        rf_buffer_append_text(&need, "it needs longer than that to begin one");
    }
    if (task && task->run != RF_NONE) {
        const rf_demand *demand = &attempt->scans[task->run].demand;
        rf_size size = rf_sizing_size_job(demand, 1, 1, 1, 0);

        rf_buffer_print(&need, ", and its %s call for at least %zu task%s and %zu minutes",
                        rf_units_label_bytes(demand->bytes).text, size.tasks, rf_plural(size.tasks),
                        size.minutes);
    }
    rf_error_set(error, RF_FAILED,
                 "stopped after %s with no step finished, so a requeue would not help: %s; give "
                 "the job more time or more processes",
                 rf_units_label_seconds(rf_clock_seconds() - attempt->started).text,
                 rf_buffer_text(&need));
    rf_buffer_release(&need);
    return false;
}

bool rf_status_judge_attempt(const rf_attempt *attempt, rf_error *error)
{
    size_t counts[RF_STEP_STATE_COUNT] = {0};
    size_t finished = 0;

    for (size_t i = 0; i < attempt->plan.task_count; i++) {
        const rf_outcome *outcome = &attempt->outcomes[i];

        counts[outcome->state]++;
        /* A step without inputs is done every time, so it is no progress. */
        finished += outcome->was_run && outcome->has_output &&
                    rf_step_has(attempt->plan.tasks[i].step, RF_VALUE_INPUT_PATH);
    }
    size_t failed = counts[RF_STEP_FAILED];
    size_t regressions = counts[RF_STEP_REGRESSION];

    if (counts[RF_STEP_PENDING] > 0 && finished == 0) {
        return rf_status_fail_without_progress(attempt, error);
    }
    if (counts[RF_STEP_PENDING] > 0) {
        rf_error_set(error, RF_STOPPED,
                     "stopped by a signal after %zu step%s; run the job again for the rest",
                     finished, rf_plural(finished));
        return false;
    }
    if (failed > 0) {
        return rf_fail(error, "%zu step%s failed; mend what the table names and run the job again",
                       failed, rf_plural(failed));
    }
    if (regressions > 0) {
        rf_error_set(error, RF_REGRESSION, "%zu step%s found a regression", regressions,
                     rf_plural(regressions));
    }
    return regressions == 0;
}

static void add_outcome(json_t *object, const rf_outcome *outcome)
{
    json_object_set_new(object, "state", json_string(rf_step_state_name(outcome->state)));
    json_object_set_new(object, "reason", rf_json_repaired_text(rf_outcome_reason(outcome)));
    json_object_set_new(object, "seconds", json_real(outcome->seconds));
    json_object_set_new(object, "processes", json_integer((json_int_t)outcome->processes));
}

static json_t *json_steps(const rf_attempt *attempt, size_t first, size_t end)
{
    json_t *steps = json_array();

    for (size_t i = first; i < end && attempt->outcomes[i].state != RF_STEP_ELSEWHERE; i++) {
        const rf_task *task = &attempt->plan.tasks[i];
        json_t *step = json_pack("{ss so}", "command", task->step->command->name, "output",
                                 rf_json_repaired_text(task->outputs.items[0]));

        add_outcome(step, &attempt->outcomes[i]);
        json_array_append_new(steps, step);
    }
    return steps;
}

static json_t *json_runs(const rf_attempt *attempt)
{
    const rf_plan *plan = &attempt->plan;
    json_t *runs = json_array();

    for (size_t i = 0; i < plan->runs.count; i++) {
        rf_outcome outcome = rf_status_run_outcome(attempt, i);

        if (outcome.state != RF_STEP_ELSEWHERE) {
            json_t *run = json_pack(
                "{so so}", "run", rf_json_repaired_text(plan->runs.items[i].name), "input",
                rf_json_repaired_text(rf_job_name_input(plan->job, plan->runs.items[i].path)));

            add_outcome(run, &outcome);
            json_object_set_new(
                run, "steps",
                json_steps(attempt, rf_plan_first_task(plan, i), rf_plan_first_task(plan, i + 1)));
            json_array_append_new(runs, run);
        }
        free(outcome.reason);
    }
    return runs;
}

static json_t *json_status(const rf_attempt *attempt, rf_status status)
{
    const rf_plan *plan = &attempt->plan;
    size_t counts[RF_STEP_STATE_COUNT] = {0};
    json_t *totals = json_object();

    count_runs(attempt, counts);
    for (size_t i = 0; i < RF_COUNT_OF(shown_states); i++) {
        json_object_set_new(totals, rf_step_state_name(shown_states[i]),
                            json_integer((json_int_t)counts[shown_states[i]]));
    }
    return json_pack(
        "{ss si so so so}", "job", plan->job->name, "exit_status", (int)status, "counts", totals,
        "runs", json_runs(attempt), "finally",
        json_steps(attempt, rf_plan_first_task(plan, plan->runs.count), plan->task_count));
}

static char *status_name(const rf_attempt *attempt)
{
    const char *job = attempt->plan.job->name;

    if (attempt->request.part_count == 0) {
        return rf_text_format("%s" RF_JOB_STATUS, job);
    }
    return rf_text_format("%s" RF_JOB_LOGS "/part-%zu" RF_JOB_STATUS, job, attempt->request.part);
}

bool rf_status_write(const rf_attempt *attempt, rf_status status, rf_error *error)
{
    char *name = status_name(attempt);
    char *path = rf_path_join(attempt->plan.job->output, name);
    json_t *root = json_status(attempt, status);

    rf_locks_wait(&attempt->locks, name);
    rf_output_clear_leftovers(path);
    bool ok = rf_path_make_parents(path, error) &&
              rf_json_save(path, root, JSON_INDENT(2) | JSON_REAL_PRECISION(6), error);

    rf_locks_drop(&attempt->locks);
    json_decref(root);
    free(path);
    free(name);
    return ok;
}
