#include "analysis/cluster/points.h"

#include "analysis/activity/activity.h"
#include "base/memory.h"
#include "comm/alltoallv.h"

#include <math.h>

static bool is_point(const rf_location_table *location_table, rf_partition locations)
{
    bool has_values = false;

    for (size_t i = locations.first; i < locations.end; i++) {
        const rf_location_facts *facts = &location_table->locations[i];

        if (facts->kind != RF_LOCATION_METRICS && (!facts->complete || facts->other_program)) {
            return false;
        }
        has_values |= location_table->has_values[i];
    }
    return has_values;
}

static void choose_points(rf_points *points)
{
    const rf_location_table *location_table = &points->summary->location_table;
    const rf_profile *profile = &points->summary->profile;
    bool are_threads = rf_location_table_compares_threads(location_table);

    points->locations = rf_allocate(location_table->count, sizeof *points->locations);
    for (rf_partition next = {0, 0}; next.end < location_table->count; next.first = next.end) {
        next.end =
            are_threads ? next.first + 1 : rf_location_table_rank_end(location_table, next.first);
        if (is_point(location_table, next) &&
            (!are_threads || rf_location_kind_is_cpu(location_table->locations[next.first].kind))) {
            points->locations[points->count++] = next;
            points->own.first += next.first < profile->first_location;
            points->own.end += next.first < profile->first_location + profile->location_count;
        }
    }
}

static void pack_first_metric(const rf_values *values, rf_buffer *out)
{
    rf_values first = {.metric_count = 1};

    rf_values_reserve(&first, values->count);
    for (size_t entry = 0; entry < values->count; entry++) {
        rf_values_copy_cells(rf_values_extend(&first, values->index[entry]),
                             rf_values_cells(values, entry), rf_values_width(&first));
    }
    rf_values_pack(&first, out);
    rf_values_release(&first);
}

/* Collective. A rank may lie on several processes; its sums are made on one, in one order. */
static void borrow_values(const rf_comm *comm, rf_points *points)
{
    const rf_profile *profile = &points->summary->profile;
    uint64_t *offsets = rf_comm_offsets(comm, profile->location_count);
    rf_alltoallv alltoallv = rf_alltoallv_create(comm);
    size_t capacity = 0;

    if (points->own.first > 0) {
        rf_partition begun = points->locations[points->own.first - 1];
        size_t owner = rf_partition_owner(offsets, rf_comm_size(comm), begun.first);

        for (size_t i = 0; i < profile->location_count && profile->first_location + i < begun.end;
             i++) {
            pack_first_metric(&profile->locations[i].flat, &alltoallv.to[owner]);
        }
    }
    for (rf_span arrived = rf_alltoallv_exchange(&alltoallv); arrived.length > 0;) {
        RF_RESERVE(points->borrowed, capacity, points->borrowed_count + 1);
        points->borrowed[points->borrowed_count++] = rf_values_unpack(&arrived);
    }
    rf_alltoallv_release(&alltoallv);
    free(offsets);
}

static rf_region_class *classify_regions(const rf_profile *profile)
{
    rf_activities activities = rf_activities_of(profile);
    rf_region_class *classes = activities.regions;
    bool *runs_later = rf_activities_mark_later_regions(&activities, profile);

    for (size_t node = 0; node < profile->tree.count; node++) {
        uint32_t region = profile->tree.nodes[node].region;

        classes[region].activity =
            runs_later[region] ? classes[region].activity : RF_ACTIVITY_STARTUP;
    }
    activities.regions = NULL;
    rf_activities_release(&activities);
    free(runs_later);
    return classes;
}

rf_points rf_points_create(const rf_comm *comm, const rf_summary *summary)
{
    rf_points points = {.summary = summary, .classes = classify_regions(&summary->profile)};

    choose_points(&points);
    borrow_values(comm, &points);
    return points;
}

void rf_points_release(rf_points *points)
{
    for (size_t i = 0; i < points->borrowed_count; i++) {
        rf_values_release(&points->borrowed[i]);
    }
    free(points->borrowed);
    free(points->classes);
    free(points->locations);
    *points = (rf_points){0};
}

const rf_values *rf_points_values(const rf_points *points, size_t location)
{
    static const rf_values none = {0};
    const rf_profile *profile = &points->summary->profile;
    size_t own = location - profile->first_location;

    if (!points->summary->location_table.has_values[location]) {
        return &none;
    }
    return own < profile->location_count ? &profile->locations[own].flat
                                         : &points->borrowed[own - profile->location_count];
}

rf_location_kind rf_points_kind(const rf_points *points, size_t location)
{
    const rf_location_table *location_table = &points->summary->location_table;

    return location_table->rank_count == 1 &&
                   rf_location_kind_is_cpu(location_table->locations[location].kind)
               ? RF_LOCATION_MAIN
               : location_table->locations[location].kind;
}

double rf_points_value(const rf_points *points, size_t point, rf_location_kind kind,
                       uint32_t region)
{
    rf_aggregation aggregation = points->summary->profile.metrics.items[0].aggregation;
    rf_aggregate aggregate = {0};

    for (size_t i = points->locations[point].first; i < points->locations[point].end; i++) {
        const double *cells =
            rf_points_kind(points, i) == kind && !rf_points_ignore(points, i, region)
                ? rf_values_find(rf_points_values(points, i), region)
                : NULL;

        if (cells && isfinite(cells[RF_EXCLUSIVE(0)])) {
            rf_aggregate_add(&aggregate, aggregation, cells[RF_EXCLUSIVE(0)]);
        }
    }
    return aggregate.count > 0 ? rf_aggregate_value(aggregate, aggregation) : 0;
}

double rf_points_total(const rf_points *points, size_t point, rf_location_kind kind)
{
    const double *totals = points->summary->location_table.totals;
    double total = 0;

    for (size_t i = points->locations[point].first; i < points->locations[point].end; i++) {
        total += rf_points_kind(points, i) == kind && isfinite(totals[i]) ? totals[i] : 0;
    }
    return total;
}

double rf_points_compared_total(const rf_points *points, size_t point, rf_location_kind kind)
{
    const rf_region *regions = points->summary->profile.regions.items;
    double total = 0;

    for (size_t i = points->locations[point].first; i < points->locations[point].end; i++) {
        const rf_values *values = rf_points_values(points, i);

        for (size_t entry = 0; rf_points_kind(points, i) == kind && entry < values->count;
             entry++) {
            uint32_t region = values->index[entry];
            double value = rf_values_cells(values, entry)[RF_EXCLUSIVE(0)];

            if (isfinite(value) && regions[region].additive &&
                !rf_points_ignore(points, i, region)) {
                total += value;
            }
        }
    }
    return total;
}
