#include "analysis/replay/replay_store.h"

#include <math.h>

/* Its metrics are time and then the totals that it has readings of. */
static rf_location *add_location(const rf_replay *self)
{
    const rf_trace_location *from = self->location;
    rf_profile *profile = self->profile;
    uint32_t *metrics = rf_allocate_ids(1 + self->total_count);
    size_t count = 0;

    metrics[count++] = rf_metrics_add_time(&profile->metrics);
    for (size_t i = 0; i < self->total_count; i++) {
        if (!isnan(self->totals[i].first)) {
            metrics[count++] =
                rf_metrics_import(&profile->metrics, &self->trace->counters.items[i]);
        }
    }
    rf_location *location =
        rf_profile_add_location(profile, from->rank, from->thread, from->source, metrics, count);

    free(metrics);
    location->facts.host = rf_strings_keep_text(&profile->strings, from->host);
    location->facts.name = rf_strings_keep_text(&profile->strings, from->name);
    location->facts.kind = from->kind;
    location->facts.complete = from->complete;
    if (self->has_events) {
        location->facts.elapsed =
            (double)rf_replay_state_elapsed_ticks(self) / (double)self->trace->ticks_per_second;
    }
    return location;
}

static void add_entry(rf_replay *self, uint32_t node, rf_values *values)
{
    uint32_t parent = self->profile->tree.nodes[node].parent;
    double *growths = &self->growths[node * self->total_count];
    size_t metric = 0;

    self->entries[node] = (uint32_t)values->count;
    double *cells = rf_values_add(values, node);

    cells[RF_CALLS] = (double)(self->sums[node].calls - self->uncounted[node]);
    cells[RF_INCLUSIVE(metric++)] = (double)self->sums[node].ticks;
    self->sums[node] = (rf_node_sums){0};
    self->uncounted[node] = 0;
    for (size_t i = 0; i < self->total_count; i++) {
        if (!isnan(self->totals[i].first)) {
            cells[RF_INCLUSIVE(metric++)] = growths[i];
        }
        growths[i] = 0;
    }
    double *above = parent == RF_NONE ? NULL : rf_values_cells(values, self->entries[parent]);

    for (metric = 0; metric < values->metric_count; metric++) {
        cells[RF_EXCLUSIVE(metric)] = cells[RF_INCLUSIVE(metric)];
        if (above) {
            above[RF_EXCLUSIVE(metric)] -= cells[RF_INCLUSIVE(metric)];
        }
    }
    if (above) {
        above[RF_CHILD_CALLS] += cells[RF_CALLS];
    }
}

/* Exclusive time is found in whole ticks, where subtraction is exact, and only then divided. */
static void store_values(rf_replay *self, rf_values *values)
{
    rf_values_reserve(values, self->visited_count);
    for (size_t i = 0; i < self->visited_count; i++) {
        add_entry(self, self->visited[i], values);
    }
    self->visited_count = 0;
    for (size_t entry = 0; entry < values->count; entry++) {
        double *cells = rf_values_cells(values, entry);

        cells[RF_INCLUSIVE(0)] /= (double)self->trace->ticks_per_second;
        cells[RF_EXCLUSIVE(0)] /= (double)self->trace->ticks_per_second;
    }
}

static void store_user_events(rf_replay *self, rf_location *location)
{
    const rf_metrics *counters = &self->trace->counters;

    for (size_t i = self->total_count; i < counters->count; i++) {
        rf_readings *all = &self->user_events[i];

        if (all->count > 0) {
            const char *name =
                rf_strings_keep_text(&self->profile->strings, counters->items[i].name);

            rf_location_add_counter(location,
                                    (rf_counter){name, all->count, all->min, all->max, all->mean,
                                                 sqrt(all->squares / all->count)});
            *all = (rf_readings){0};
        }
    }
}

static void add_setting(rf_strings *strings, rf_location *location, const char *key,
                        const char *value)
{
    key = rf_strings_keep_text(strings, key);
    rf_metadata_add(&location->metadata, key, rf_strings_keep_text(strings, value));
}

static void store_metadata(const rf_replay *self, const rf_repair_tally *repairs,
                           rf_location *location)
{
    const rf_metadata *recorded = &self->location->metadata;
    rf_strings *strings = &self->profile->strings;

    for (size_t i = 0; i < recorded->count; i++) {
        add_setting(strings, location, recorded->items[i].key, recorded->items[i].value);
    }
    for (size_t repair = 0; repair < RF_REPAIR_COUNT; repair++) {
        if (repairs[repair].count > 0) {
            char *count = rf_text_format("%llu", (unsigned long long)repairs[repair].count);

            add_setting(strings, location, rf_repair_name((rf_repair)repair), count);
            free(count);
        }
    }
}

void rf_replay_store(rf_replay *replay, const rf_repair_tally repairs[RF_REPAIR_COUNT])
{
    rf_location *location = add_location(replay);

    store_values(replay, &location->tree);
    store_user_events(replay, location);
    store_metadata(replay, repairs, location);
}
