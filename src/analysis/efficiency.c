#include "analysis/efficiency.h"

#include "analysis/mpi_calls.h"
#include "base/memory.h"

#include <math.h>

/* NULL if another process has it. */
static const rf_location *own_location(const rf_profile *profile, size_t number)
{
    return number >= profile->first_location &&
                   number < profile->first_location + profile->location_count
               ? &profile->locations[number - profile->first_location]
               : NULL;
}

static void choose_workers(const rf_census *census, rf_workers *workers)
{
    workers->locations = rf_allocate(census->rank_count, sizeof *workers->locations);
    for (size_t i = 0; i < census->count; i++) {
        const rf_location_facts *facts = &census->locations[i];

        if ((i == 0 || facts->rank != facts[-1].rank) && facts->complete && census->has_values[i] &&
            isfinite(census->totals[i]) && census->totals[i] > 0) {
            workers->locations[workers->count++] = i;
        }
    }
}

/* Time in no region is outside MPI, and so useful. */
static void split_time(const rf_location *location, const rf_regions *regions,
                       const rf_call_role *roles, double *useful, double *runtime)
{
    const rf_values *flat = &location->flat;

    *useful = fmax(location->facts.unattributed, 0);
    *runtime = *useful;
    for (size_t entry = 0; entry < flat->count; entry++) {
        double seconds = rf_values_cells(flat, entry)[RF_EXCLUSIVE(0)];
        rf_call_role role = roles[flat->index[entry]];

        if (regions->items[flat->index[entry]].additive && seconds > 0) {
            *useful += role == RF_CALL_NOT_MPI ? seconds : 0;
            *runtime += role == RF_CALL_INIT || role == RF_CALL_FINALIZE ? 0 : seconds;
        }
    }
}

rf_workers rf_workers_find(const rf_comm *comm, const rf_summary *summary)
{
    const rf_profile *profile = &summary->profile;
    rf_workers workers = {0};

    if (!rf_metrics_have_time(&profile->metrics)) {
        return workers;
    }
    rf_call_role *roles = rf_allocate(profile->regions.count, sizeof *roles);

    for (size_t region = 0; region < profile->regions.count; region++) {
        roles[region] = rf_call_role_of(&profile->regions.items[region]);
        workers.has_mpi |= roles[region] != RF_CALL_NOT_MPI;
    }
    choose_workers(&summary->census, &workers);
    workers.useful = rf_allocate_zeroed(workers.count, sizeof *workers.useful);
    for (size_t i = 0; i < workers.count; i++) {
        const rf_location *location = own_location(profile, workers.locations[i]);
        double runtime = 0;

        if (location) {
            split_time(location, &profile->regions, roles, &workers.useful[i], &runtime);
        }
        workers.runtime = fmax(workers.runtime, runtime);
    }
    rf_comm_pool(comm, workers.useful, workers.count);
    rf_comm_max_real(comm, &workers.runtime, 1);
    free(roles);
    return workers;
}

void rf_workers_release(rf_workers *workers)
{
    free(workers->locations);
    free(workers->useful);
    *workers = (rf_workers){0};
}

double *rf_workers_time_in(const rf_comm *comm, const rf_summary *summary,
                           const rf_workers *workers, uint32_t region)
{
    double *seconds = rf_allocate_zeroed(workers->count, sizeof *seconds);

    for (size_t i = 0; i < workers->count; i++) {
        const rf_location *location = own_location(&summary->profile, workers->locations[i]);
        const double *cells = location ? rf_values_find(&location->flat, region) : NULL;

        seconds[i] = cells ? fmax(cells[RF_EXCLUSIVE(0)], 0) : 0;
    }
    rf_comm_pool(comm, seconds, workers->count);
    return seconds;
}

rf_efficiency rf_efficiency_of(const rf_workers *workers)
{
    double sum = 0;
    double max = 0;

    for (size_t i = 0; i < workers->count; i++) {
        sum += workers->useful[i];
        max = fmax(max, workers->useful[i]);
    }
    if (!workers->has_mpi || !(max > 0)) {
        return (rf_efficiency){0};
    }
    double mean = fmin(sum / (double)workers->count, max);

    return (rf_efficiency){
        .is_known = true,
        .load_balance = mean / max,
        .communication = max / workers->runtime,
        .parallel = mean / workers->runtime,
        .runtime = workers->runtime,
        .useful_mean = mean,
        .useful_max = max,
    };
}
