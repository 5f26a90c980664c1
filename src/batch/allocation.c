#include "batch/allocation.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"
#include "batch/scan.h"
#include "io/path.h"

#include <math.h>

/* Slurm's default limit is 1,001 tasks, and one closes the array. */
enum { MAX_PARTS = 1000 };

const rf_option rf_slurm_options[] = {
    {"partition", "NAME", "the partition to run in", 'p'},
    {"account", "NAME", "the account to charge", 'A'},
    {"qos", "NAME", "the quality of service"},
    {"nodes", "N", "the number of nodes", 'N'},
    {"tasks", "N", "the number of processes, instead of the estimate", 'n'},
    {"memory", "SIZE", "the memory for each process, as in 2G, instead of the estimate"},
    {"mem", "SIZE", "or the memory for each node, as for sbatch; 0 is all of it"},
    {"time", "TIME", "the time limit, as in 90, 1:30:00 or 2h, instead of the estimate", 't'},
    {"array", "N[%M]|runs", "share the runs among N jobs, M at a time, or give each its own"},
    {"like", "RUN", "size the job as if each run were like this one", 0, RF_VALUE_INPUT_PATH},
    {"runs", "N", "with --like: how many runs there will be"},
    {"launcher", "COMMAND", "what starts the processes, instead of 'srun --mpi=pmix'"},
    {"setup", "COMMAND", "a line of shell to run first, such as 'module load hdf5'",
     .may_repeat = true},
    {"sbatch", "OPTION", "a further option for sbatch, such as --constraint=cpu",
     .may_repeat = true},
    {NULL},
};

static bool parse_count(rf_span text, size_t *count)
{
    int32_t number = 0;
    bool ok = rf_number_parse_index(text, &number) && number > 0;

    *count = ok ? (size_t)number : 0;
    return ok;
}

bool rf_allocation_parse_time_limit(const char *text, size_t *seconds)
{
    static const size_t units[] = {3600, 60, 1};
    const char *dash = strchr(text, '-');
    rf_span rest = rf_span_of(dash ? dash + 1 : text);
    double real;
    int32_t number = 0;

    if (rf_units_parse_seconds(rf_span_of(text), &real)) {
        *seconds = (size_t)ceil(RF_MIN(real, INT32_MAX));
        return real > 0;
    }
    if (dash && !rf_number_parse_index(rf_span_between(text, dash), &number)) {
        return false;
    }
    *seconds = (size_t)number * 24 * 3600;
    /* Without days, only three fields start with the hours. */
    size_t unit = dash || strchr(text, ':') != strrchr(text, ':') ? 0 : 1;

    for (rf_span field; rf_span_next_field(&rest, ":", &field); unit++) {
        if (unit == RF_COUNT_OF(units) || !rf_number_parse_index(field, &number)) {
            return false;
        }
        *seconds += (size_t)number * units[unit];
    }
    return *seconds > 0;
}

static bool is_count(const char *text)
{
    size_t count;

    return parse_count(rf_span_of(text), &count);
}

static bool is_time(const char *text)
{
    size_t seconds;

    return rf_allocation_parse_time_limit(text, &seconds);
}

static bool is_memory(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;

    if (*rest && strchr("KMGTkmgt", *rest)) {
        rest += rest[1] == 'B' || rest[1] == 'b' ? 2 : 1;
    }
    return digits > 0 && *rest == '\0';
}

/* Sets `parts` to 0 for "runs". */
static bool parse_array(const char *text, size_t *parts)
{
    rf_span count = {text, strcspn(text, "%")};

    *parts = 0;
    return (rf_span_is(count, "runs") || parse_count(count, parts)) &&
           (text[count.length] == '\0' || is_count(text + count.length + 1));
}

static bool is_array(const char *text)
{
    size_t parts;

    return parse_array(text, &parts);
}

/* sbatch reads its lines by rules of its own, so only what needs no quotes goes there. */
static bool is_name(const char *text)
{
    return *text && !strpbrk(text, " \t\r\n\"'\\#");
}

static bool is_option(const char *text)
{
    return text[0] == '-' && !strpbrk(text, "\r\n");
}

static bool is_line(const char *text)
{
    return *text && !strpbrk(text, "\r\n");
}

bool rf_allocation_check_setting(rf_setting setting, rf_error *error)
{
    static const struct {
        const char *key;
        bool (*is_valid)(const char *text);
        const char *wanted;
    } rules[] = {
        {"partition", is_name, "a name without blanks or quotes"},
        {"account", is_name, "a name without blanks or quotes"},
        {"qos", is_name, "a name without blanks or quotes"},
        {"nodes", is_count, "a number from 1"},
        {"tasks", is_count, "a number from 1"},
        {"runs", is_count, "a number from 1"},
        {"memory", is_memory, "a whole number with a unit, such as 1500M or 2G"},
        {"mem", is_memory, "a whole number with a unit, such as 64G, or 0 for all"},
        {"time", is_time, "a time such as 90, 1:30:00, 2-12 or 2h"},
        {"array", is_array, "a number of jobs, such as 20 or 20%5, or 'runs'"},
        {"launcher", is_line, "one line, such as mpirun"},
        {"sbatch", is_option, "one line that starts with a dash"},
    };

    for (size_t i = 0; i < RF_COUNT_OF(rules); i++) {
        if (strcmp(rules[i].key, setting.key) == 0 && !rules[i].is_valid(setting.value)) {
            return rf_fail_usage(error, "%s cannot be '%s'; give %s", setting.key, setting.value,
                                 rules[i].wanted);
        }
    }
    return true;
}

const char *rf_allocation_get(const rf_allocation *allocation, const char *key)
{
    return rf_metadata_last(&allocation->settings, key);
}

/* 0 if it is not set. */
static size_t count_of(const rf_allocation *allocation, const char *key)
{
    const char *text = rf_allocation_get(allocation, key);
    size_t count = 0;

    if (text) {
        parse_count(rf_span_of(text), &count);
    }
    return count;
}

static void gather_settings(const rf_arguments *arguments, const rf_job *job, rf_metadata *settings)
{
    for (size_t i = 0; i < job->slurm.count; i++) {
        rf_metadata_add(settings, job->slurm.items[i].key, job->slurm.items[i].value);
    }
    for (size_t i = 0; i < arguments->options.count; i++) {
        rf_metadata_add(settings, arguments->options.items[i].key,
                        arguments->options.items[i].value);
    }
}

typedef struct {
    rf_demand *items;
    size_t count;
    bool is_measured; /* any of them could be read */
} demand_list;

static size_t count_existing_runs(const rf_call *call, const rf_job *job)
{
    rf_runs runs = {0};
    size_t count = 0;

    rf_runs_find(&(rf_context){call->context.comm, NULL}, job, &runs);
    for (size_t i = 0; i < runs.count; i++) {
        count += rf_path_exists(runs.items[i].path);
    }
    rf_runs_release(&runs);
    return count;
}

static bool measure_runs(const rf_call *call, const rf_job *job, bool awaits_runs,
                         demand_list *demands, rf_error *error)
{
    rf_plan plan;
    rf_error ignored;
    /* While runs are still to come, only the job itself can tell whether it has all its inputs. */
    bool ok = rf_plan_make(&call->context, job, &plan, error) &&
              (awaits_runs || rf_plan_check_inputs(&plan, error));

    if (ok) {
        demands->count = plan.runs.count;
        demands->items = rf_allocate(demands->count, sizeof *demands->items);
        for (size_t run = 0; run < demands->count; run++) {
            demands->is_measured |= rf_scan_measure_run(&plan, run, &demands->items[run], &ignored);
        }
    }
    rf_plan_release(&plan);
    return ok;
}

static bool assume_runs_like(const char *path, size_t count, demand_list *demands, rf_error *error)
{
    rf_demand demand;

    if (!rf_sizing_measure_example(path, &demand, error)) {
        return false;
    }
    free(demands->items);
    *demands = (demand_list){rf_allocate(count, sizeof demand), count, true};
    for (size_t i = 0; i < count; i++) {
        demands->items[i] = demand;
    }
    return true;
}

static bool find_demands(const rf_call *call, const rf_job *job, const rf_allocation *allocation,
                         demand_list *demands, rf_error *error)
{
    const char *like = rf_allocation_get(allocation, "like");
    size_t expected = count_of(allocation, "runs");
    bool awaits_runs =
        rf_argument(call->arguments, "after") || rf_argument(call->arguments, "after-ok");

    if (count_existing_runs(call, job) > 0 &&
        !measure_runs(call, job, awaits_runs, demands, error)) {
        return false;
    }
    if (like) {
        return assume_runs_like(like, expected > 0 ? expected : RF_MAX(demands->count, 1), demands,
                                error);
    }
    return demands->is_measured ||
           (count_of(allocation, "tasks") > 0 && rf_allocation_get(allocation, "time")) ||
           rf_fail_usage(error,
                         "%s: %s matches no readable run yet, so the job cannot be sized; give "
                         "--like RUN, or --tasks and --time",
                         job->path, job->inputs.items[0]);
}

static bool choose_parts(rf_allocation *allocation, size_t run_count, rf_error *error)
{
    const char *array = rf_allocation_get(allocation, "array");

    if (array && parse_array(array, &allocation->parts) && allocation->parts == 0) {
        allocation->parts = RF_MIN(RF_MAX(run_count, count_of(allocation, "runs")), MAX_PARTS);
        return allocation->parts > 0 ||
               rf_fail_usage(error, "there are no runs to count yet; give --array a number");
    }
    return true;
}

bool rf_allocation_make(const rf_call *call, const rf_job *job, rf_allocation *allocation,
                        rf_error *error)
{
    demand_list demands = {0};

    *allocation = (rf_allocation){0};
    gather_settings(call->arguments, job, &allocation->settings);
    bool ok = find_demands(call, job, allocation, &demands, error) &&
              choose_parts(allocation, demands.count, error);

    if (ok) {
        size_t steps = RF_MAX(job->run_step_count, 1);
        size_t parts = RF_MAX(allocation->parts, 1);
        size_t tasks = count_of(allocation, "tasks");

        allocation->size = rf_sizing_size_job(demands.items, demands.count, steps, parts, tasks);
        if (tasks == 0 && allocation->size.tasks < count_of(allocation, "nodes")) {
            allocation->size = rf_sizing_size_job(demands.items, demands.count, steps, parts,
                                                  count_of(allocation, "nodes"));
        }
        allocation->run_count = demands.is_measured ? demands.count : 0;
        for (size_t i = 0; i < demands.count; i++) {
            allocation->bytes += demands.items[i].bytes;
        }
    }
    free(demands.items);
    return ok;
}

void rf_allocation_release(rf_allocation *allocation)
{
    rf_metadata_release(&allocation->settings);
    *allocation = (rf_allocation){0};
}
