#include "batch/task.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/stop.h"
#include "batch/capture.h"
#include "batch/guard.h"
#include "batch/index.h"
#include "batch/scan.h"
#include "input/deletion.h"
#include "io/output.h"
#include "io/path.h"
#include "output/protect.h"

#include <time.h>

#define PAUSE_BETWEEN_TRIES (&(struct timespec){.tv_nsec = 50000000})

typedef struct {
    rf_attempt *attempt;
    const rf_comm *group;
    const rf_job *job;
    const rf_task *task;
    rf_outcome *outcome;

    bool *left_out; /* for a final task: the runs that have nothing to give it */
    size_t left_out_count;
    bool is_strict; /* although the job file does not say so */

    /* On the group's first process. */
    uint64_t task_hash;
    rf_guard guard;
    rf_capture capture;
} executor;

static void set_failure(rf_outcome *outcome, const rf_error *error)
{
    if (error->status == RF_STOPPED) {
        rf_outcome_set(outcome, RF_STEP_PENDING, outcome->was_run ? "stopped" : "not begun");
    } else {
        rf_outcome_set(outcome, RF_STEP_FAILED, "%s", error->message);
    }
    outcome->has_output = false;
}

/* Whether there were steps for the run, and none could read it. */
static bool is_unreadable(const rf_attempt *attempt, size_t run)
{
    size_t first = rf_plan_first_task(&attempt->plan, run);
    size_t end = rf_plan_first_task(&attempt->plan, run + 1);

    for (size_t task = first; task < end; task++) {
        if (attempt->outcomes[task].has_output) {
            return false;
        }
    }
    return first < end || attempt->scans[run].is_stray;
}

static void leave_out_failed_runs(executor *self)
{
    const rf_attempt *attempt = self->attempt;

    self->left_out = rf_allocate_zeroed(attempt->plan.runs.count, sizeof *self->left_out);
    for (size_t i = 0; i < self->task->value_count; i++) {
        const rf_task_value *value = &self->task->values[i];

        if (value->run != RF_NONE && !self->left_out[value->run] &&
            (value->writer != RF_NONE ? !attempt->outcomes[value->writer].has_output
                                      : is_unreadable(attempt, value->run))) {
            self->left_out[value->run] = true;
            self->left_out_count++;
        }
    }
}

static size_t first_sibling(const executor *self)
{
    const rf_plan *plan = &self->attempt->plan;

    return rf_plan_first_task(plan,
                              self->task->run != RF_NONE ? self->task->run : plan->runs.count);
}

static bool removes_inputs(const executor *self)
{
    return rf_step_find(self->task->step, "remove-inputs") != NULL;
}

/* An earlier task that should have made an output for this one and did not, or NULL. */
static const rf_task *find_obstacle(const executor *self)
{
    const rf_task *tasks = self->attempt->plan.tasks;
    const rf_outcome *outcomes = self->attempt->outcomes;

    for (size_t i = 0; i < self->task->value_count; i++) {
        const rf_task_value *value = &self->task->values[i];
        bool is_left_out = self->left_out && value->run != RF_NONE && self->left_out[value->run];

        if (value->writer != RF_NONE && !is_left_out && !outcomes[value->writer].has_output) {
            return &tasks[value->writer];
        }
    }
    /* A failed step will need the inputs again. */
    for (size_t i = first_sibling(self); removes_inputs(self) && &tasks[i] < self->task; i++) {
        if (!outcomes[i].has_output) {
            return &tasks[i];
        }
    }
    return NULL;
}

/* If not, sets the outcome. */
static bool has_its_inputs(const executor *self)
{
    const rf_task *obstacle = find_obstacle(self);

    if (self->task->run != RF_NONE && self->attempt->scans[self->task->run].is_stray) {
        rf_outcome_set(self->outcome, RF_STEP_SKIPPED, "a file that is no profile or trace");
    } else if (obstacle) {
        rf_outcome_set(self->outcome, RF_STEP_SKIPPED, "needs %s", obstacle->outputs.items[0]);
    } else if (self->left_out_count == self->attempt->plan.runs.count) {
        rf_outcome_set(self->outcome, RF_STEP_SKIPPED, "no run succeeded");
    } else {
        return true;
    }
    return false;
}

static bool wait_for_locks(const executor *self, rf_error *error)
{
    for (bool is_first_try = true; !rf_locks_try(&self->attempt->locks, &self->task->outputs);
         is_first_try = false) {
        if (is_first_try) {
            rf_note(self->attempt->log, "waiting for another job that is writing %s",
                    self->task->outputs.items[0]);
        }
        nanosleep(PAUSE_BETWEEN_TRIES, NULL);
        if (!rf_stop_may_continue(error)) {
            return false;
        }
    }
    return true;
}

/* Some file systems keep times to the second, so the stamp alone might not show this. */
static bool has_new_input(const executor *self)
{
    for (size_t i = 0; i < self->task->value_count; i++) {
        uint32_t writer = self->task->values[i].writer;

        if (writer != RF_NONE && self->attempt->outcomes[writer].was_run &&
            self->attempt->outcomes[writer].has_output) {
            return true;
        }
    }
    return false;
}

static bool make_way(const executor *self, const char *output, rf_error *error)
{
    char *path = rf_path_join(self->job->output, output);
    rf_state_db_entry entry = rf_state_db_read(self->job, output);
    bool is_free = self->attempt->request.force || rf_step_find(self->task->step, "force") ||
                   !rf_path_exists(path);
    bool ok = true;

    if (!is_free && !entry.job) {
        ok = rf_fail(error, "%s: exists, and no job made it; give --force to replace it", path);
    } else if (!is_free && *entry.job && strcmp(entry.job, self->job->name) != 0) {
        ok = rf_fail(error, "%s: the job '%s' made it otherwise; give --force to replace it", path,
                     entry.job);
    } else if (entry.job && entry.state == RF_STEP_PENDING) {
        rf_output_clear_leftovers(path);
    }
    ok = ok && rf_path_make_parents(path, error);
    rf_state_db_entry_release(&entry);
    free(path);
    return ok;
}

static bool write_entries(const rf_job *job, const rf_task *task, const rf_outcome *outcome,
                          uint64_t task_hash, rf_error *error)
{
    for (size_t i = 0; i < task->outputs.count; i++) {
        if (!rf_state_db_write(job, task->outputs.items[i], outcome, task_hash, error)) {
            return false;
        }
    }
    return true;
}

/* Sets `is_finished` if an earlier go wrote the output, and was killed while removing the inputs.
 */
static bool resume_removal(const executor *self, bool *is_finished, rf_error *error)
{
    *is_finished = false;
    for (size_t i = 0; removes_inputs(self) && i < self->task->value_count; i++) {
        const rf_task_value *value = &self->task->values[i];

        if (value->source->role == RF_VALUE_OUTPUT_PATH) {
            return rf_deletion_resume(self->attempt->log, NULL, value->text, is_finished, error);
        }
    }
    return true;
}

/* For outputs that stand as they are, though a kill may have left their entries pending. */
static bool close_entries(const executor *self, rf_error *error)
{
    rf_state_db_entry entry = rf_state_db_read(self->job, self->task->outputs.items[0]);
    bool is_pending = entry.job && entry.state == RF_STEP_PENDING;

    rf_state_db_entry_release(&entry);
    /* No task hash has this hash, so it is always the manifest that decides about them. */
    return !is_pending || write_entries(self->job, self->task,
                                        &(rf_outcome){RF_STEP_DONE, .has_output = true}, 0, error);
}

/* If the task is not needed, sets its outcome. */
static bool decide(executor *self, bool *is_needed, rf_error *error)
{
    const rf_task *task = self->task;
    bool has_resumed;

    *is_needed = false;
    if (!rf_manifest_settle(self->job, task, false, error) ||
        !resume_removal(self, &has_resumed, error)) {
        return false;
    }
    if (has_resumed) {
        rf_outcome_set(self->outcome, RF_STEP_DONE, "finished the removal of its inputs");
        self->outcome->has_output = true;
        return close_entries(self, error);
    }
    self->task_hash = rf_scan_task_hash(self->attempt, task, self->left_out);
    if (!has_new_input(self) &&
        rf_scan_is_up_to_date(self->attempt, task, self->task_hash, self->outcome)) {
        return rf_guard_adopt(self->attempt, task, self->left_out, error);
    }
    self->guard = rf_guard_create(self->attempt, task, self->left_out);
    *is_needed = !rf_guard_keeps_outputs(&self->guard, self->attempt->log, self->outcome);
    return *is_needed || close_entries(self, error);
}

/* The entries come before the outputs, so that an output is known as ours whenever a kill comes. */
static bool begin(executor *self, bool *is_needed, rf_error *error)
{
    const rf_task *task = self->task;

    if (!wait_for_locks(self, error) || !decide(self, is_needed, error)) {
        return false;
    }
    if (!*is_needed) {
        return true;
    }
    for (size_t i = 0; i < task->outputs.count; i++) {
        if (!make_way(self, task->outputs.items[i], error)) {
            return false;
        }
    }
    self->is_strict = rf_guard_wants_strict(&self->guard);
    return rf_guard_check(&self->guard, error) &&
           write_entries(self->job, task, &(rf_outcome){RF_STEP_PENDING}, 0, error) &&
           rf_capture_begin(&self->capture, &self->attempt->plan, task, self->attempt->log,
                            error) &&
           rf_manifest_propose(self->job, task, &self->guard.manifest, error);
}

static void add_switch(const executor *self, const char *name, rf_arguments *arguments)
{
    rf_error ignored;

    if (rf_command_find_option(self->task->step->command, name, &ignored)) {
        rf_metadata_add(&arguments->options, name, "");
    }
}

/* begin() has seen to it that the outputs may be replaced. The index sees to that itself. */
static void add_switches(const executor *self, rf_arguments *arguments)
{
    if (rf_index_is_step(self->task->step) ? self->attempt->request.force
                                           : rf_argument(arguments, "output") != NULL) {
        add_switch(self, "force", arguments);
    }
    if (self->is_strict) {
        add_switch(self, "strict", arguments);
    }
}

static bool call_command(executor *self, rf_error *error)
{
    const rf_command *command = self->task->step->command;
    bool is_root = rf_comm_is_root(self->group);
    rf_comm *alone = rf_comm_create_single();
    rf_words words = rf_plan_task_words(self->task, self->left_out);
    rf_arguments arguments;
    rf_call call = {
        {command->never_starts_mpi ? alone : self->group, is_root ? &self->capture.log : NULL},
        &arguments,
        self->capture.out,
        self->attempt->commands,
    };
    bool ok = rf_arguments_parse(&arguments, command, (const char *const *)words.items, words.count,
                                 error);

    if (ok && (is_root || !command->never_starts_mpi)) {
        add_switches(self, &arguments);
        ok = rf_protect_options_and_run(command, &call, error);
    }
    rf_arguments_release(&arguments);
    rf_words_release(&words);
    rf_comm_destroy(alone);
    return ok;
}

static size_t count_failed_runs(const executor *self)
{
    size_t count = 0;

    for (size_t run = 0; self->left_out && run < self->attempt->plan.runs.count; run++) {
        count += self->left_out[run] && !self->attempt->scans[run].is_stray;
    }
    /* The index keeps a failed run for as long as its old summary is there. */
    if (rf_index_is_step(self->task->step) && !self->attempt->request.force) {
        for (size_t i = 0; self->left_out && i < self->task->value_count; i++) {
            const rf_task_value *value = &self->task->values[i];
            uint32_t run =
                value->writer == RF_NONE ? RF_NONE : self->attempt->plan.tasks[value->writer].run;

            count -= run != RF_NONE && self->left_out[run] && !self->attempt->scans[run].is_stray &&
                     rf_path_exists(value->text);
        }
    }
    return count;
}

static bool record_success(executor *self, bool is_regression, rf_error *error)
{
    rf_outcome *outcome = self->outcome;
    size_t failed = count_failed_runs(self);

    if (is_regression) {
        rf_outcome_set(outcome, RF_STEP_REGRESSION, "%s", error->message);
    } else if (self->capture.salvage) {
        rf_outcome_set(outcome, RF_STEP_PARTIAL, "%s", self->capture.salvage);
    } else if (failed > 0) {
        rf_outcome_set(outcome, RF_STEP_DONE, "leaves out %zu run%s", failed, rf_plural(failed));
    } else {
        rf_outcome_set(outcome, RF_STEP_DONE, "%s", "");
    }
    outcome->has_output = true;
    return rf_capture_commit(&self->capture, error) &&
           rf_manifest_settle(self->job, self->task, true, error) &&
           write_entries(self->job, self->task, outcome, self->task_hash, error);
}

/* A step that failed has no claim on a file that someone puts there later. */
static void withdraw_entries(const executor *self)
{
    for (size_t i = 0; i < self->task->outputs.count; i++) {
        char *path = rf_path_join(self->job->output, self->task->outputs.items[i]);

        if (!rf_path_exists(path)) {
            rf_state_db_forget(self->job, self->task->outputs.items[i]);
        }
        free(path);
    }
}

static void run_command(executor *self)
{
    rf_error error = {0};
    double started = rf_clock_seconds();
    bool ok = call_command(self, &error);
    bool is_regression = !ok && error.status == RF_REGRESSION;

    self->outcome->was_run = true;
    self->outcome->processes = rf_comm_size(self->group);
    self->outcome->seconds = rf_clock_seconds() - started;
    if (!rf_comm_is_root(self->group) ||
        ((ok || is_regression) && record_success(self, is_regression, &error))) {
        return;
    }
    if (self->is_strict && error.status != RF_STOPPED) {
        rf_guard_explain_strict(&self->guard, &error);
    }
    set_failure(self->outcome, &error);
    rf_manifest_settle(self->job, self->task, false, &(rf_error){0});
    if (error.status != RF_STOPPED) {
        withdraw_entries(self);
    }
}

static void bring_up_to_date(executor *self)
{
    bool is_root = rf_comm_is_root(self->group);
    bool is_needed = false;
    rf_error error;

    if (is_root && !begin(self, &is_needed, &error)) {
        set_failure(self->outcome, &error);
        is_needed = false;
    }
    rf_comm_broadcast(self->group, 0, &is_needed, sizeof is_needed);
    if (is_needed) {
        rf_comm_broadcast(self->group, 0, &self->is_strict, sizeof self->is_strict);
        run_command(self);
    }
    if (is_root) {
        rf_guard_release(&self->guard);
        rf_capture_release(&self->capture);
        rf_locks_drop(&self->attempt->locks);
    }
}

static void share_outcome(const rf_comm *group, rf_outcome *outcome)
{
    rf_buffer reason = {0};

    rf_buffer_append_text(&reason, rf_outcome_reason(outcome));
    free(outcome->reason);
    rf_comm_broadcast(group, 0, outcome, sizeof *outcome);
    rf_comm_broadcast_buffer(group, 0, &reason);
    outcome->reason = rf_buffer_take_text(&reason);
}

void rf_task_perform(rf_attempt *attempt, const rf_comm *group, size_t task)
{
    executor self = {attempt, group, attempt->plan.job, &attempt->plan.tasks[task],
                     &attempt->outcomes[task]};
    rf_error error;

    self.outcome->has_output = false;
    if (self.task->run == RF_NONE) {
        leave_out_failed_runs(&self);
    }
    if (!rf_comm_agree(group, true, &error)) {
        set_failure(self.outcome, &error);
    } else if (has_its_inputs(&self)) {
        bring_up_to_date(&self);
        share_outcome(group, self.outcome);
    }
    free(self.left_out);
}
