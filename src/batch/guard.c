#include "batch/guard.h"

#include "base/memory.h"
#include "batch/index.h"
#include "batch/scan.h"
#include "formats/summary/records.h"
#include "io/path.h"
#include "model/summary_schema.h"

#define REMEDY "delete it, or give --force"

rf_guard rf_guard_create(const rf_attempt *attempt, const rf_task *task, const bool *left_out)
{
    const rf_job *job = attempt->plan.job;
    rf_guard guard = {attempt, task, left_out};

    /* The index names its runs itself. */
    if (rf_index_is_step(task->step)) {
        return guard;
    }
    guard.manifest = rf_manifest_make(attempt, task, left_out);
    guard.output = rf_path_join(job->output, task->outputs.items[0]);
    if (rf_path_exists(guard.output)) {
        guard.change = rf_manifest_compare(job, task, &guard.manifest);
    } else {
        free(guard.output);
        guard.output = NULL;
    }
    return guard;
}

void rf_guard_release(rf_guard *guard)
{
    rf_file_list_release(&guard->manifest);
    free(guard->output);
    *guard = (rf_guard){0};
}

static bool removes_inputs(const rf_job *job)
{
    for (size_t i = 0; i < job->step_count; i++) {
        if (rf_step_find(&job->steps[i], "remove-inputs")) {
            return true;
        }
    }
    return false;
}

bool rf_guard_keeps_outputs(const rf_guard *guard, rf_log *log, rf_outcome *outcome)
{
    const rf_job *job = guard->attempt->plan.job;
    rf_attempt_request request = guard->attempt->request;
    const rf_input_change *change = &guard->change;
    /* A job that is requeued with --force must not take its own removal for a reason to redo. */
    bool is_expected = guard->task->run != RF_NONE && removes_inputs(job);

    if (change->lost == 0 || !change->holds_all || request.redo ||
        (request.force && !is_expected)) {
        return false;
    }
    rf_state_db_entry entry = rf_state_db_read(job, guard->task->outputs.items[0]);
    bool has_remark = entry.state == RF_STEP_PARTIAL || entry.state == RF_STEP_REGRESSION;

    rf_outcome_set(outcome, has_remark ? entry.state : RF_STEP_SKIPPED, "%s%s%s",
                   is_expected ? "up to date" : "kept, as it was made from more inputs",
                   has_remark ? "; " : "", has_remark ? entry.reason : "");
    outcome->has_output = true;
    rf_state_db_entry_release(&entry);
    if (!is_expected) {
        rf_warn(log,
                "%s: kept, as a new one would lack %zu of its inputs, such as %s; to make it "
                "again, " REMEDY,
                guard->output, change->lost, change->example);
    }
    return true;
}

/* Whether the output is a summary that lists no more files than would be read now. */
static bool summary_had_no_more(const rf_guard *guard)
{
    rf_h5_reader *file = rf_h5_open(guard->output);
    rf_records rows = rf_records_open_all(file, &rf_inputs_schema);
    rf_input_record record;
    size_t count = 0;
    rf_error ignored;

    while (rf_records_next(&rows, &record)) {
        count += record.input.bytes >= 0;
    }
    bool is_known = rf_h5_check(file, &ignored);

    rf_h5_close(file);
    return is_known && count <= guard->change.read_now;
}

/* Whether a final step's entry matches all but the runs that have just been worked on. */
static bool has_only_new_runs(const rf_guard *guard, const rf_state_db_entry *entry)
{
    const rf_plan *plan = &guard->attempt->plan;
    bool *left_out = rf_allocate(plan->runs.count, sizeof *left_out);

    for (size_t run = 0; run < plan->runs.count; run++) {
        left_out[run] = (guard->left_out && guard->left_out[run]) ||
                        (plan->job->run_step_count > 0 &&
                         guard->attempt->outcomes[rf_plan_first_task(plan, run)].was_run);
    }
    bool matches = entry->task_hash == rf_scan_task_hash(guard->attempt, guard->task, left_out);

    free(left_out);
    return matches;
}

static bool reads_only_outputs(const rf_task *task)
{
    for (size_t i = 0; i < task->value_count; i++) {
        if (task->values[i].source->role == RF_VALUE_INPUT_PATH &&
            task->values[i].writer == RF_NONE) {
            return false;
        }
    }
    return true;
}

static bool has_run_before(const rf_job *job)
{
    char *path = rf_text_format("%s/%s" RF_JOB_STATUS, job->output, job->name);
    bool exists = rf_path_exists(path);

    free(path);
    return exists;
}

/* For outputs without a manifest, as after a loss of state or from version 0.1.0. */
static bool is_safe_without_manifest(const rf_guard *guard)
{
    const rf_task *task = guard->task;
    rf_state_db_entry entry = rf_state_db_read(guard->attempt->plan.job, task->outputs.items[0]);
    /* The step's own `force` lets it replace another's file, but the entry may just be lost. */
    bool is_foreign = !entry.job && !has_run_before(guard->attempt->plan.job);
    bool is_safe = is_foreign || !rf_step_has(task->step, RF_VALUE_INPUT_PATH) ||
                   (task->run == RF_NONE ? has_only_new_runs(guard, &entry)
                                         : reads_only_outputs(task) || summary_had_no_more(guard));

    rf_state_db_entry_release(&entry);
    return is_safe;
}

bool rf_guard_check(const rf_guard *guard, rf_error *error)
{
    const rf_input_change *change = &guard->change;

    if (!guard->output || guard->attempt->request.force) {
        return true;
    }
    if (!change->is_known) {
        return is_safe_without_manifest(guard) ||
               rf_fail(error, "%s: may have been made from inputs that are gone; " REMEDY,
                       guard->output);
    }
    return change->lost == 0 ||
           rf_fail(error, "%s: a new one would lack %zu of its inputs, such as %s; " REMEDY,
                   guard->output, change->lost, change->example);
}

bool rf_guard_wants_strict(const rf_guard *guard)
{
    return guard->change.has_shrunk_file && !guard->attempt->request.force &&
           !rf_step_find(guard->task->step, "strict");
}

void rf_guard_explain_strict(const rf_guard *guard, rf_error *error)
{
    rf_error_set(error, error->status, "%s: kept, as %s has shrunk since; " REMEDY " (%s)",
                 guard->output, guard->change.example, error->message);
}

bool rf_guard_adopt(const rf_attempt *attempt, const rf_task *task, const bool *left_out,
                    rf_error *error)
{
    const rf_job *job = attempt->plan.job;

    /* After a removal, the files that are left are not those that were read. */
    if (rf_index_is_step(task->step) || rf_manifest_exists(job, task) || removes_inputs(job)) {
        return true;
    }
    rf_file_list manifest = rf_manifest_make(attempt, task, left_out);
    bool ok = rf_manifest_propose(job, task, &manifest, error) &&
              rf_manifest_settle(job, task, true, error);

    rf_file_list_release(&manifest);
    return ok;
}
