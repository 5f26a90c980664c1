#include "pipeline/job/sizing.h"

#include "base/memory.h"
#include "pipeline/job/footprint.h"

#include <math.h>

#define MEGABYTE 1e6
#define SECONDS_FOR_ANY_STEP 0.02
#define MEMORY_A_PROCESS_SHOULD_HOLD 1e9
#define USUAL_COMPRESSION 5

rf_demand rf_estimate_demand(const char *format, double bytes, size_t file_count)
{
    bool is_tau_trace = strcmp(format, "tau-trace") == 0;
    bool is_otf2 = strcmp(format, "otf2") == 0;
    double bytes_a_second = is_tau_trace ? 2e9 : is_otf2 ? 0.3e9 : 0.5e9;
    /* Traces are streamed. */
    double memory = is_tau_trace || is_otf2 ? 0 : 0.3 * bytes;

    return (rf_demand){
        .bytes = bytes,
        .seconds = SECONDS_FOR_ANY_STEP + bytes / bytes_a_second,
        .memory = memory,
        .least_processes = 1 + (size_t)(memory / MEMORY_A_PROCESS_SHOULD_HOLD),
        .most_processes = RF_MAX(file_count, 1 + (size_t)(bytes / MEGABYTE)),
    };
}

rf_size rf_size_job(const rf_demand *runs, size_t run_count, size_t steps, size_t parts,
                    size_t tasks)
{
    enum { SECONDS_AIMED_AT = 60, MOST_TASKS = 256, SLOWDOWN = 10, SPARE_MINUTES = 10 };
    enum { SPARE_MEGABYTES = 1000 };
    double total = 0;
    double longest = 0;
    double memory = 0;
    size_t least = 1;

    for (size_t i = 0; i < run_count; i++) {
        total += runs[i].seconds;
        longest = RF_MAX(longest, runs[i].seconds);
        memory = RF_MAX(memory, runs[i].memory);
        least = RF_MAX(least, runs[i].least_processes);
    }
    double seconds = (double)steps * RF_MAX(longest, total / (double)parts);

    if (tasks == 0) {
        tasks = RF_MAX(least, RF_MIN(MOST_TASKS, (size_t)ceil(seconds / SECONDS_AIMED_AT)));
    }
    double share = RF_MAX(memory / (double)tasks, RF_MIN(memory, MEMORY_A_PROCESS_SHOULD_HOLD));

    return (rf_size){
        .tasks = tasks,
        .megabytes = SPARE_MEGABYTES + (size_t)ceil(2 * share / MEGABYTE),
        .minutes = SPARE_MINUTES + (size_t)ceil(SLOWDOWN * seconds / (double)tasks / 60),
    };
}

/* An OTF2 anchor is tiny: its events are in files that discovery does not list. */
static uint64_t bytes_behind(const rf_source *source)
{
    bool is_anchor = strcmp(source->format->name, "otf2") == 0 && !source->claim.is_companion;

    return is_anchor ? rf_footprint_of(source->path, NULL).bytes : source->bytes;
}

bool rf_measure_demand(rf_input_request input, rf_demand *demand, rf_error *error)
{
    /* Discovery would unpack it. */
    if (rf_archive_has_name(input.paths[0])) {
        double packed = (double)rf_footprint_of(input.paths[0], NULL).bytes;

        *demand = rf_estimate_demand("", USUAL_COMPRESSION * packed, 1);
        return true;
    }
    rf_comm *alone = rf_comm_create_single();
    rf_discovery discovery;
    bool ok = rf_discover(&(rf_context){alone, NULL}, input, &discovery, error);
    const rf_source_list *chosen = &discovery.chosen;
    uint64_t bytes = 0;

    for (size_t i = 0; ok && i < chosen->count; i++) {
        bytes += bytes_behind(&chosen->items[i]);
    }
    *demand = ok ? rf_estimate_demand(chosen->items->format->name, (double)bytes, chosen->count)
                 : rf_estimate_demand("", 0, 0);
    rf_discovery_release(&discovery);
    rf_comm_destroy(alone);
    return ok;
}
