#include "pipeline/what_if.h"

#include "analysis/select/patterns.h"
#include "base/memory.h"

/* Collective. */
static bool runs_on_threads(const rf_comm *comm, const rf_profile *profile, uint32_t region)
{
    bool is_found = false;

    for (size_t i = 0; i < profile->location_count && !is_found; i++) {
        is_found = rf_location_kind_is_cpu(profile->locations[i].facts.kind) &&
                   rf_values_find(&profile->locations[i].flat, region);
    }
    return rf_comm_any(comm, is_found);
}

/* Collective. */
static bool find_region(const rf_comm *comm, const rf_profile *profile, const char *path,
                        const char *name, uint32_t *region, rf_error *error)
{
    *region = rf_regions_find(&profile->regions, name);
    if (*region != RF_NONE) {
        return runs_on_threads(comm, profile, *region) ||
               rf_fail(error,
                       "%s: '%s' runs only on GPUs, whose dependencies are not modelled; name a "
                       "region of the host",
                       path, name);
    }
    const char *nearest = rf_patterns_nearest_name(&profile->regions, name);

    if (nearest) {
        return rf_fail(error, "%s: has no region '%s'; did you mean '%s'?", path, name, nearest);
    }
    return rf_fail(error, "%s: has no region '%s'; 'rankfold show --view flat' lists them", path,
                   name);
}

/* Collective. A cut trace lacks some of its visits, so the replay leaves those threads as they are.
 */
static bool check_can_balance(const rf_context *context, const rf_profile *profile,
                              const char *path, uint32_t region, rf_error *error)
{
    enum { CUT, WHOLE };
    const char *name = profile->regions.items[region].name;
    uint64_t counts[] = {0, 0};

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        counts[location->facts.complete ? WHOLE : CUT] +=
            rf_location_kind_is_cpu(location->facts.kind) &&
            rf_values_find(&location->flat, region);
    }
    rf_comm_sum(context->comm, counts, RF_COUNT_OF(counts));
    if (counts[CUT] > 0 && counts[WHOLE] < 2) {
        return rf_fail(error,
                       "%s: balancing needs two whole traces of threads that run '%s', and %llu of "
                       "the %llu are cut; try --scale instead",
                       path, name, (unsigned long long)counts[CUT],
                       (unsigned long long)(counts[CUT] + counts[WHOLE]));
    }
    if (counts[CUT] > 0) {
        rf_warn(context->log,
                "'%s' is balanced only among the %llu threads whose traces are whole, and stays as "
                "it is on %llu more",
                name, (unsigned long long)counts[WHOLE], (unsigned long long)counts[CUT]);
    }
    return true;
}

/* Collective. Whether some rank runs another of the balanced regions, but not this one. */
static bool is_on_few(const rf_comm *comm, const rf_profile *profile, const rf_scenario *scenario,
                      uint32_t region)
{
    bool is_lacking = false;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        bool lacks =
            location->facts.kind == RF_LOCATION_MAIN && !rf_values_find(&location->flat, region);

        for (size_t other = 0; lacks && other < scenario->count; other++) {
            is_lacking |= scenario->changes[other].yields &&
                          rf_values_find(&location->flat, scenario->changes[other].region);
        }
    }
    return rf_comm_any(comm, is_lacking);
}

bool rf_what_if_find_regions(const rf_context *context, const rf_profile *profile, const char *path,
                             rf_what_if *what_if, rf_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < what_if->scenario.count; i++) {
        rf_program_change *change = &what_if->scenario.changes[i];
        rf_span name = rf_span_trim(what_if->names[i]);

        if (name.start) {
            char *text = rf_text_format("%.*s", (int)name.length, name.start);

            ok = find_region(context->comm, profile, path, text, &change->region, error) &&
                 (change->kind != RF_CHANGE_BALANCE ||
                  check_can_balance(context, profile, path, change->region, error));
            free(text);
        }
    }
    for (size_t i = 0; ok && i < what_if->scenario.count; i++) {
        rf_program_change *change = &what_if->scenario.changes[i];

        change->is_on_few =
            change->yields && is_on_few(context->comm, profile, &what_if->scenario, change->region);
    }
    return ok;
}
