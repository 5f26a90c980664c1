#include "batch/plan.h"

#include "base/memory.h"
#include "io/path.h"

/* Who has a name below the output directory: a task, or else a run, or else the job itself. */
typedef struct {
    uint32_t task;
    uint32_t run;
} claim;

typedef struct {
    rf_plan *plan;
    rf_strings names;
    claim *claims; /* for each of the names */
    size_t claim_capacity;
    rf_error *error;
} planner;

static void describe(const planner *self, claim owner, rf_buffer *out)
{
    const rf_plan *plan = self->plan;

    if (owner.task != RF_NONE) {
        const rf_step *step = plan->tasks[owner.task].step;

        rf_buffer_print(out, "the output of %s", step->command->name);
        if (step->line > 0) {
            rf_buffer_print(out, " (line %zu)", step->line);
        }
    } else {
        rf_buffer_append_text(out, owner.run != RF_NONE ? "the input" : "the job's own record");
    }
    if (owner.run != RF_NONE) {
        rf_buffer_print(out, " for %s", plan->runs.items[owner.run].path);
    }
}

static const char *remedy_for(const planner *self, claim first, claim second)
{
    if (first.task == RF_NONE || second.task == RF_NONE || first.run == second.run ||
        first.run == RF_NONE || second.run == RF_NONE) {
        return "choose another output";
    }
    const rf_run *runs = self->plan->runs.items;

    return strcmp(runs[first.run].name, runs[second.run].name) == 0
               ? "the runs have one name, so match both with one pattern, such as */runs/*"
               : "give each run its own with {run}";
}

static bool fail_collision(const planner *self, const char *name, claim first, const char *relation,
                           claim second)
{
    rf_buffer message = {0};
    char *path = rf_path_join(self->plan->job->output, name);

    rf_buffer_print(&message, "%s: %s would be ", self->plan->job->path, path);
    describe(self, first, &message);
    rf_buffer_print(&message, " and %s ", relation);
    describe(self, second, &message);
    rf_error_set(self->error, RF_WRONG_USAGE, "%s; %s", rf_buffer_text(&message),
                 remedy_for(self, first, second));
    rf_buffer_release(&message);
    free(path);
    return false;
}

static bool add_claim(planner *self, const char *name, claim owner)
{
    size_t count = self->names.count;
    uint32_t id = rf_strings_add(&self->names, rf_span_of(name));

    if (id < count) {
        return owner.task == RF_NONE || fail_collision(self, name, self->claims[id], "also", owner);
    }
    RF_RESERVE(self->claims, self->claim_capacity, count + 1);
    self->claims[id] = owner;
    return true;
}

/* The claim on `name` or on the nearest directory above it, or NULL. */
static const claim *find_claim(const planner *self, rf_span name)
{
    while (true) {
        uint32_t id = rf_strings_find(&self->names, name);
        const char *slash = rf_span_find_last(name, "/");

        if (id != RF_NONE || !slash) {
            return id != RF_NONE ? &self->claims[id] : NULL;
        }
        name = rf_span_between(name.start, slash);
    }
}

/* Replacing a directory would take all that is inside it along. */
static bool check_nesting(const planner *self)
{
    for (size_t id = 0; id < self->names.count; id++) {
        rf_span name = self->names.items[id];
        const char *slash = rf_span_find_last(name, "/");
        const claim *outer = slash ? find_claim(self, rf_span_between(name.start, slash)) : NULL;

        if (outer && (outer->task != RF_NONE || self->claims[id].task != RF_NONE)) {
            return fail_collision(self, name.start, self->claims[id], "lie inside", *outer);
        }
    }
    return true;
}

static bool claim_given_names(planner *self)
{
    const rf_job *job = self->plan->job;
    char *own[] = {rf_text_copy(RF_JOB_STATE_DB), rf_text_format("%s" RF_JOB_STATUS, job->name),
                   rf_text_format("%s" RF_JOB_LOGS, job->name)};

    for (size_t i = 0; i < RF_COUNT_OF(own); i++) {
        add_claim(self, own[i], (claim){RF_NONE, RF_NONE});
        free(own[i]);
    }
    for (uint32_t i = 0; i < self->plan->runs.count; i++) {
        const rf_run *run = &self->plan->runs.items[i];

        if (strcmp(run->in_output, ".") == 0) {
            return rf_fail_usage(self->error,
                                 "%s: %s is both a run and the output; choose another output",
                                 job->path, run->path);
        }
        if (*run->in_output) {
            add_claim(self, run->in_output, (claim){RF_NONE, i});
        }
    }
    return true;
}

static char *fill(const rf_plan *plan, const char *text, uint32_t run)
{
    if (run == RF_NONE) {
        return rf_text_copy(text);
    }
    return rf_job_fill_placeholders(text, plan->runs.items[run].name, plan->runs.items[run].path);
}

/* Unlike rf_path_from(), this takes a run that is called ~ for just that. */
static char *tidy_name(const char *name)
{
    char *dotted = rf_text_format("%s%s", *name == '/' ? "" : "./", name);
    char *tidy = rf_path_from(".", dotted);

    free(dotted);
    return tidy;
}

/* An input is an earlier step's output if one has that name, and else lies beside the job file. */
static void resolve_input(const planner *self, rf_task_value *value)
{
    const rf_job *job = self->plan->job;
    char *name = tidy_name(value->text);
    const claim *owner = find_claim(self, rf_span_of(name));

    if (!rf_span_starts_with(rf_span_of(value->source->text), RF_PLACE_OF_PATH)) {
        value->writer = owner ? owner->task : RF_NONE;
        char *path = value->writer != RF_NONE ? rf_path_join(job->output, name)
                                              : rf_path_from(job->directory, value->text);

        free(value->text);
        value->text = path;
    }
    free(name);
}

static void add_output(const planner *self, rf_task *task, const char *text)
{
    char *filled = fill(self->plan, text, task->run);

    rf_words_take(&task->outputs, tidy_name(filled));
    free(filled);
}

static void append_value(rf_task *task, rf_task_value value)
{
    RF_RESERVE(task->values, task->value_capacity, task->value_count + 1);
    task->values[task->value_count++] = value;
}

/* False if the input is no tag. */
static bool add_stand_ins(const rf_job *job, rf_task *task, const rf_step_value *source)
{
    size_t count = task->value_count;

    for (const rf_stand_in *each = NULL; (each = rf_job_next_stand_in(job, source->text, each));) {
        append_value(task, (rf_task_value){source, rf_text_copy(each->path), RF_NONE, RF_NONE});
    }
    return task->value_count > count;
}

static void add_value(const planner *self, rf_task *task, const rf_step_value *source, uint32_t run)
{
    rf_task_value value = {source, NULL, run, RF_NONE};

    if (source->role == RF_VALUE_INPUT_PATH && add_stand_ins(self->plan->job, task, source)) {
        return;
    }
    if (source->role == RF_VALUE_OUTPUT_PATH) {
        add_output(self, task, source->text);
        value.text =
            rf_path_join(self->plan->job->output, task->outputs.items[task->outputs.count - 1]);
    } else if (source->text) {
        value.text = fill(self->plan, source->text, run);
    }
    if (source->role == RF_VALUE_INPUT_PATH && value.text) {
        resolve_input(self, &value);
    }
    append_value(task, value);
}

static bool add_task(planner *self, const rf_step *step, uint32_t run)
{
    rf_plan *plan = self->plan;
    claim owner = {(uint32_t)plan->task_count++, run};
    rf_task *task = &plan->tasks[owner.task];

    *task = (rf_task){step, run};
    for (size_t i = 0; i < step->value_count; i++) {
        const rf_step_value *source = &step->values[i];

        if (!rf_job_has_placeholder(source->text)) {
            add_value(self, task, source, RF_NONE);
        } else if (run != RF_NONE) {
            add_value(self, task, source, run);
        } else {
            for (uint32_t each = 0; each < plan->runs.count; each++) {
                add_value(self, task, source, each);
            }
        }
    }
    char *companion = step->command->name_companion && task->outputs.count > 0
                          ? step->command->name_companion(task->outputs.items[0])
                          : NULL;

    if (companion) {
        rf_words_take(&task->outputs, companion);
    }
    if (step->printed) {
        add_output(self, task, step->printed);
    }
    for (size_t i = 0; i < task->outputs.count; i++) {
        if (!add_claim(self, task->outputs.items[i], owner)) {
            return false;
        }
    }
    return true;
}

static bool add_tasks(planner *self)
{
    const rf_job *job = self->plan->job;
    size_t run_count = self->plan->runs.count;
    bool ok = true;

    self->plan->tasks =
        rf_allocate(rf_plan_first_task(self->plan, run_count) + job->step_count, sizeof(rf_task));
    for (uint32_t run = 0; run < run_count; run++) {
        for (size_t step = 0; ok && step < job->run_step_count; step++) {
            ok = add_task(self, &job->steps[step], run);
        }
    }
    for (size_t step = job->run_step_count; ok && step < job->step_count; step++) {
        ok = add_task(self, &job->steps[step], RF_NONE);
    }
    return ok;
}

/* Runs go side by side, so none can wait for another. */
static bool check_runs_are_independent(const rf_plan *plan, rf_error *error)
{
    for (size_t i = 0; i < rf_plan_first_task(plan, plan->runs.count); i++) {
        const rf_task *task = &plan->tasks[i];

        for (size_t k = 0; k < task->value_count; k++) {
            const rf_task_value *value = &task->values[k];

            if (value->writer != RF_NONE && plan->tasks[value->writer].run != task->run) {
                return rf_fail_usage(error,
                                     "%s: line %zu: %s is another run's output; read that run "
                                     "itself, or move the step to 'finally'",
                                     plan->job->path, value->source->line, value->text);
            }
        }
    }
    return true;
}

/* Only now is it known how many runs they get. */
static bool check_final_steps(const rf_plan *plan, rf_error *error)
{
    bool ok = true;

    for (size_t i = rf_plan_first_task(plan, plan->runs.count); ok && i < plan->task_count; i++) {
        const rf_step *step = plan->tasks[i].step;
        rf_words words = rf_plan_task_words(&plan->tasks[i], NULL);

        ok = rf_job_check_words(step->command, &words, error) ||
             rf_fail_usage(error, "%s: line %zu: with %zu run%s: %s", plan->job->path, step->line,
                           plan->runs.count, rf_plural(plan->runs.count), error->message);
        rf_words_release(&words);
    }
    return ok;
}

/* Whether the input is there, or will be, for any run. */
static bool can_be_read(const rf_plan *plan, const rf_step *step, const rf_step_value *source)
{
    for (size_t i = 0; i < plan->task_count; i++) {
        const rf_task *task = &plan->tasks[i];

        for (size_t k = 0; task->step == step && k < task->value_count; k++) {
            const rf_task_value *value = &task->values[k];

            if (value->source == source &&
                (value->writer != RF_NONE || rf_plan_is_whole_run(value) ||
                 rf_path_exists(value->text))) {
                return true;
            }
        }
    }
    return false;
}

static bool check_inputs_exist(const rf_plan *plan, rf_error *error)
{
    const rf_job *job = plan->job;

    for (const rf_step *step = job->steps; step < job->steps + job->step_count; step++) {
        for (size_t i = 0; i < step->value_count; i++) {
            const rf_step_value *source = &step->values[i];

            if (source->role == RF_VALUE_INPUT_PATH && !can_be_read(plan, step, source)) {
                return rf_fail_usage(error,
                                     "%s: line %zu: no earlier step writes %s, and there is no "
                                     "such file; check its name",
                                     job->path, source->line, source->text);
            }
        }
    }
    return true;
}

bool rf_plan_make(const rf_context *context, const rf_job *job, rf_plan *plan, rf_error *error)
{
    planner self = {.plan = plan, .error = error};

    *plan = (rf_plan){job};
    rf_runs_find(context, job, &plan->runs);
    if (plan->runs.count == 0) {
        return rf_fail(error, "%s: no run matches %s; patterns start from the directory %s",
                       job->path, job->inputs.items[0], job->input_directory);
    }
    bool ok = claim_given_names(&self) && add_tasks(&self) && check_nesting(&self) &&
              check_runs_are_independent(plan, error);

    rf_strings_release(&self.names);
    free(self.claims);
    return ok;
}

bool rf_plan_check_inputs(const rf_plan *plan, rf_error *error)
{
    return check_final_steps(plan, error) && check_inputs_exist(plan, error);
}

void rf_plan_release(rf_plan *plan)
{
    for (size_t i = 0; i < plan->task_count; i++) {
        rf_task *task = &plan->tasks[i];

        for (size_t k = 0; k < task->value_count; k++) {
            free(task->values[k].text);
        }
        free(task->values);
        rf_words_release(&task->outputs);
    }
    free(plan->tasks);
    rf_runs_release(&plan->runs);
    *plan = (rf_plan){0};
}

bool rf_plan_is_whole_run(const rf_task_value *value)
{
    return value->source->role == RF_VALUE_INPUT_PATH &&
           strcmp(value->source->text, RF_PLACE_OF_PATH) == 0;
}

rf_words rf_plan_task_words(const rf_task *task, const bool *left_out)
{
    rf_step_value *values = rf_allocate(task->value_count, sizeof *values);
    size_t count = 0;

    for (size_t i = 0; i < task->value_count; i++) {
        const rf_task_value *value = &task->values[i];

        if (!left_out || value->run == RF_NONE || !left_out[value->run]) {
            values[count++] = (rf_step_value){value->source->key, value->text};
        }
    }
    rf_words words = rf_step_words(values, count);

    free(values);
    return words;
}
