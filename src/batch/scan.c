#include "batch/scan.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/stop.h"
#include "batch/guard.h"
#include "input/fingerprint.h"
#include "io/path.h"

static uint64_t mix(uint64_t hash, const char *text)
{
    return text ? rf_hash(text, strlen(text) + 1, hash) : hash;
}

/* A stand-in is unpacked anew for each go, so its time says nothing. */
static uint64_t stamp_of_path(const rf_job *job, const char *path)
{
    const rf_stand_in *stand_in = rf_job_stand_in_at(job, path);

    return stand_in ? mix(0, stand_in->identity) : rf_fingerprint_of(path, job->output).stamp;
}

static uint64_t stamp_of_input(const rf_attempt *attempt, const rf_task_value *value)
{
    if (rf_plan_is_whole_run(value)) {
        return attempt->scans[value->run].stamp;
    }
    return stamp_of_path(attempt->plan.job, value->text);
}

/* These change how a step goes about its work, and not what it writes. */
static bool is_incidental(const char *key)
{
    return key && (strcmp(key, "force") == 0 || strcmp(key, "quiet") == 0);
}

/* It takes the values as the job file has them, so that the working directory does not count. */
uint64_t rf_scan_task_hash(const rf_attempt *attempt, const rf_task *task, const bool *left_out)
{
    uint64_t task_hash = mix(0, task->step->command->name);
    uint64_t hash = 0;
    const char *key = NULL;

    for (size_t i = 0; i < task->value_count; i++) {
        const rf_task_value *value = &task->values[i];

        if ((left_out && value->run != RF_NONE && left_out[value->run]) ||
            is_incidental(value->source->key)) {
            continue;
        }
        /* The order counts among the values of one key, and not among keys. */
        hash = value->source->key == key ? hash : 0;
        key = value->source->key;
        hash = mix(mix(hash, key), value->source->text);
        if (value->run != RF_NONE) {
            hash = mix(hash, attempt->plan.runs.items[value->run].name);
        }
        if (value->source->role == RF_VALUE_INPUT_PATH) {
            hash = rf_hash(&hash, sizeof hash, stamp_of_input(attempt, value));
        }
        task_hash += hash;
    }
    return task_hash;
}

uint64_t rf_scan_options_hash(const rf_step *step)
{
    uint64_t sum = mix(0, step->command->name);

    for (size_t i = 0; i < step->value_count; i++) {
        const rf_step_value *value = &step->values[i];

        /* A user who stops removing inputs still wants the outputs of those that are gone. */
        if (!is_incidental(value->key) &&
            !(value->key && strcmp(value->key, "remove-inputs") == 0)) {
            sum += mix(mix(0, value->key), value->text);
        }
    }
    return sum;
}

static bool entry_holds(const rf_job *job, const char *output, const rf_state_db_entry *entry,
                        uint64_t task_hash)
{
    char *path = rf_path_join(job->output, output);
    bool holds = entry->job && entry->state != RF_STEP_PENDING && entry->task_hash == task_hash &&
                 entry->shape == rf_fingerprint_of(path, NULL).shape;

    free(path);
    return holds;
}

bool rf_scan_is_up_to_date(const rf_attempt *attempt, const rf_task *task, uint64_t task_hash,
                           rf_outcome *outcome)
{
    const rf_job *job = attempt->plan.job;
    /* Of a step without inputs, nothing can tell what it depends on. */
    bool holds = !attempt->request.redo && rf_step_has(task->step, RF_VALUE_INPUT_PATH);

    for (size_t i = 0; holds && i < task->outputs.count; i++) {
        rf_state_db_entry entry = rf_state_db_read(job, task->outputs.items[i]);

        holds = entry_holds(job, task->outputs.items[i], &entry, task_hash);
        if (holds) {
            /* A salvage or a regression is no less true the second time. */
            rf_outcome_set(outcome, entry.state == RF_STEP_DONE ? RF_STEP_SKIPPED : entry.state,
                           "up to date%s%s", *entry.reason ? "; " : "", entry.reason);
        }
        rf_state_db_entry_release(&entry);
    }
    outcome->has_output = holds;
    return holds;
}

bool rf_scan_measure_run(const rf_plan *plan, size_t run, rf_demand *demand, rf_error *error)
{
    const rf_task *task = &plan->tasks[rf_plan_first_task(plan, run)];
    rf_input_request input = {&plan->runs.items[run].path, 1};

    for (size_t i = 0; plan->job->run_step_count > 0 && i < task->value_count; i++) {
        const rf_task_value *value = &task->values[i];
        const char *key = value->source->key;

        if (key && strcmp(key, "from") == 0) {
            input.from = value->text;
        } else if (!key && value->run == run && value->source->role == RF_VALUE_INPUT_PATH) {
            input.paths = (const char *const *)&value->text;
        }
    }
    return rf_sizing_measure_demand(input, demand, error);
}

static bool has_unfinished_writer(const rf_attempt *attempt, const rf_task *task)
{
    for (size_t i = 0; i < task->value_count; i++) {
        uint32_t writer = task->values[i].writer;

        if (writer != RF_NONE && !attempt->outcomes[writer].has_output) {
            return true;
        }
    }
    return false;
}

static bool was_interrupted(const rf_job *job, const rf_task *task)
{
    rf_state_db_entry entry = rf_state_db_read(job, task->outputs.items[0]);
    bool is_pending = entry.job && entry.state == RF_STEP_PENDING;

    rf_state_db_entry_release(&entry);
    return is_pending;
}

/* An interrupted step may have a removal to finish. */
static bool is_kept(const rf_attempt *attempt, const rf_task *task, rf_outcome *outcome)
{
    if (!rf_manifest_exists(attempt->plan.job, task) || was_interrupted(attempt->plan.job, task)) {
        return false;
    }
    rf_guard guard = rf_guard_create(attempt, task, NULL);
    bool keeps = rf_guard_keeps_outputs(&guard, NULL, outcome);

    rf_guard_release(&guard);
    return keeps;
}

static void scan_run(rf_attempt *attempt, size_t run)
{
    const rf_plan *plan = &attempt->plan;
    rf_run_scan *scan = &attempt->scans[run];
    rf_error error;

    scan->stamp = stamp_of_path(plan->job, plan->runs.items[run].path);
    for (size_t i = rf_plan_first_task(plan, run); i < rf_plan_first_task(plan, run + 1); i++) {
        const rf_task *task = &plan->tasks[i];

        if (has_unfinished_writer(attempt, task) ||
            (!rf_scan_is_up_to_date(attempt, task, rf_scan_task_hash(attempt, task, NULL),
                                    &attempt->outcomes[i]) &&
             !is_kept(attempt, task, &attempt->outcomes[i]))) {
            scan->steps_left++;
            scan->was_interrupted |= was_interrupted(plan->job, task);
        }
    }
    bool may_be_stray = plan->runs.items[run].may_be_stray;

    if (scan->steps_left > 0 || may_be_stray) {
        scan->is_stray = !rf_scan_measure_run(plan, run, &scan->demand, &error) && may_be_stray;
    }
}

void rf_scan_runs(rf_attempt *attempt, const size_t *runs, size_t count)
{
    rf_buffer packed = {0};
    rf_error stop;

    for (size_t i = rf_comm_process(attempt->comm); i < count; i += rf_comm_size(attempt->comm)) {
        if (rf_stop_may_continue(&stop)) {
            scan_run(attempt, runs[i]);
        }
        rf_pack_size(&packed, runs[i]);
        rf_buffer_append(&packed, &attempt->scans[runs[i]], sizeof(rf_run_scan));
    }
    rf_comm_allgather(attempt->comm, &packed);
    for (rf_span rest = rf_buffer_span(&packed); rest.length > 0;) {
        size_t run = rf_unpack_size(&rest);

        rf_unpack(&rest, &attempt->scans[run], sizeof(rf_run_scan));
    }
    rf_buffer_release(&packed);
}
