#include "batch/attempt.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/stop.h"
#include "base/units.h"
#include "batch/scan.h"
#include "batch/status.h"
#include "batch/task.h"

/* Even a run that is up to date has its records read. */
#define SECONDS_TO_SKIP_A_RUN 1e-4
#define SECONDS_WORTH_ANNOUNCING 1

static bool is_in_part(const rf_attempt *attempt, size_t run)
{
    return attempt->request.part_count == 0 ||
           run % attempt->request.part_count == attempt->request.part;
}

static rf_load load_of(const rf_run_scan *scan)
{
    if (scan->steps_left == 0) {
        return (rf_load){SECONDS_TO_SKIP_A_RUN, 1, 1};
    }
    return (rf_load){scan->demand.seconds * (double)scan->steps_left, scan->demand.min_processes,
                     scan->demand.max_processes, scan->was_interrupted};
}

static void scan_and_schedule(rf_attempt *attempt)
{
    size_t run_count = attempt->plan.runs.count;
    size_t *runs = rf_allocate(run_count, sizeof *runs);
    rf_load *loads = rf_allocate(run_count, sizeof *loads);
    size_t count = 0;

    for (size_t run = 0; run < run_count; run++) {
        if (is_in_part(attempt, run)) {
            runs[count++] = run;
        }
    }
    rf_scan_runs(attempt, runs, count);
    for (size_t i = 0; i < count; i++) {
        loads[i] = load_of(&attempt->scans[runs[i]]);
    }
    attempt->slots = rf_schedule(loads, count, rf_comm_size(attempt->comm));
    attempt->slot_count = count;
    for (size_t i = 0; i < count; i++) {
        attempt->slots[i].load = runs[attempt->slots[i].load];
    }
    free(loads);
    free(runs);
}

bool rf_attempt_prepare(rf_attempt *attempt, const rf_job *job, rf_error *error)
{
    bool is_root = rf_comm_is_root(attempt->comm);
    rf_context context = {attempt->comm, is_root ? attempt->log : NULL};

    attempt->started = rf_clock_seconds();
    if (!rf_plan_make(&context, job, &attempt->plan, error) ||
        !rf_comm_agree(attempt->comm, !is_root || rf_plan_check_inputs(&attempt->plan, error),
                       error)) {
        return false;
    }
    attempt->scans = rf_allocate_zeroed(attempt->plan.runs.count, sizeof *attempt->scans);
    attempt->outcomes = rf_allocate_zeroed(attempt->plan.task_count, sizeof *attempt->outcomes);
    scan_and_schedule(attempt);
    return rf_comm_agree(attempt->comm, true, error);
}

static void announce_start(const rf_attempt *attempt, rf_slot slot)
{
    const rf_run_scan *scan = &attempt->scans[slot.load];
    rf_error stop;

    if (load_of(scan).seconds / (double)slot.process_count >= SECONDS_WORTH_ANNOUNCING &&
        rf_stop_may_continue(&stop)) {
        rf_note(attempt->log, "%s: starting on its %s", attempt->plan.runs.items[slot.load].name,
                rf_units_label_bytes(scan->demand.bytes).text);
    }
}

static void announce_end(const rf_attempt *attempt, size_t run)
{
    rf_outcome outcome = rf_status_run_outcome(attempt, run);

    if (outcome.was_run) {
        rf_note(attempt->log, "%s: %s after %s on %zu process%s",
                attempt->plan.runs.items[run].name, rf_step_state_name(outcome.state),
                rf_units_label_seconds(outcome.seconds).text, outcome.processes,
                outcome.processes == 1 ? "" : "es");
    }
    free(outcome.reason);
}

/* The leader of the run's processes packs the outcomes. */
static void work_on_run(rf_attempt *attempt, rf_slot slot, rf_buffer *packed)
{
    rf_comm *group = rf_comm_create_range(attempt->comm, slot.first_process, slot.process_count);
    size_t first = rf_plan_first_task(&attempt->plan, slot.load);
    size_t end = rf_plan_first_task(&attempt->plan, slot.load + 1);

    if (rf_comm_is_root(group)) {
        announce_start(attempt, slot);
    }
    for (size_t task = first; task < end; task++) {
        rf_task_perform(attempt, group, task);
    }
    for (size_t task = first; rf_comm_is_root(group) && task < end; task++) {
        rf_pack_size(packed, task);
        rf_buffer_append(packed, &attempt->outcomes[task], sizeof(rf_outcome));
        rf_pack_text(packed, rf_outcome_reason(&attempt->outcomes[task]));
    }
    if (rf_comm_is_root(group)) {
        announce_end(attempt, slot.load);
    }
    rf_comm_destroy(group);
}

static void work_on_runs(rf_attempt *attempt)
{
    size_t process = rf_comm_process(attempt->comm);
    rf_buffer packed = {0};

    for (size_t i = 0; i < attempt->slot_count; i++) {
        rf_slot slot = attempt->slots[i];

        if (process >= slot.first_process && process < slot.first_process + slot.process_count) {
            work_on_run(attempt, slot, &packed);
        }
    }
    rf_comm_allgather(attempt->comm, &packed);
    for (rf_span rest = rf_buffer_span(&packed); rest.length > 0;) {
        rf_outcome *outcome = &attempt->outcomes[rf_unpack_size(&rest)];

        free(outcome->reason);
        rf_unpack(&rest, outcome, sizeof *outcome);
        outcome->reason = rf_text_copy(rf_unpack_text(&rest));
    }
    rf_buffer_release(&packed);
}

bool rf_attempt_work(rf_attempt *attempt, rf_error *error)
{
    const rf_plan *plan = &attempt->plan;
    bool is_root = rf_comm_is_root(attempt->comm);
    bool is_whole = attempt->request.part_count == 0;

    if (!rf_comm_agree(attempt->comm, rf_locks_open(&attempt->locks, plan->job, error), error)) {
        return false;
    }
    if (is_root && attempt->locks.is_unsupported) {
        rf_warn(attempt->log, "%s: the file system has no locks; run one job at a time on it",
                plan->job->output);
    }
    work_on_runs(attempt);
    for (size_t task = rf_plan_first_task(plan, plan->runs.count);
         is_whole && task < plan->task_count; task++) {
        rf_task_perform(attempt, attempt->comm, task);
    }
    if (is_root && is_whole && !attempt->locks.is_unsupported) {
        rf_state_db_sweep(plan->job, &attempt->locks);
    }
    return true;
}

void rf_attempt_release(rf_attempt *attempt)
{
    for (size_t i = 0; attempt->outcomes && i < attempt->plan.task_count; i++) {
        free(attempt->outcomes[i].reason);
    }
    rf_locks_close(&attempt->locks);
    free(attempt->outcomes);
    free(attempt->scans);
    free(attempt->slots);
    rf_plan_release(&attempt->plan);
    *attempt = (rf_attempt){0};
}
