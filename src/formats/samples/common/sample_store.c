#include "formats/samples/common/sample_store.h"

#include "base/memory.h"
#include "base/sort.h"
#include "formats/common/perf_event.h"
#include "model/main_metric.h"

#include <math.h>

#define NANOSECONDS_PER_SECOND 1e9

/* Until the finish, a location's metrics are numbered by the store's event and one of these. */
enum { SAMPLES, PERIODS, MEASURES_PER_EVENT };

/* The work on one tally. */
typedef struct {
    rf_sample_store *store;
    const rf_sample_tally *tally;
    uint32_t *nodes;   /* the profile's id for each of the tally's */
    uint32_t *roots;   /* the root above each of the tally's nodes */
    double *samples;   /* the present location's, by root */
    uint32_t *entries; /* each node's entry in the present location, or RF_NONE */
    uint32_t *places;  /* by the tally's event and measure: its place in `metrics`, or RF_NONE */
    uint32_t *metrics;
    size_t metric_count;
} filler;

rf_sample_store rf_sample_store_begin(rf_profile *profile)
{
    return (rf_sample_store){profile, profile->location_count};
}

static uint32_t add_event(rf_sample_store *store, rf_span name, double samples)
{
    size_t known = store->events.count;
    uint32_t id = rf_strings_add(&store->events, name);

    RF_RESERVE(store->totals, store->total_capacity, store->events.count);
    store->totals[id] = id == known ? samples : store->totals[id] + samples;
    return id;
}

static uint32_t *import_tree(const rf_sample_tally *tally, rf_profile *profile)
{
    uint32_t *regions = rf_regions_import_all(&profile->regions, &tally->regions);
    uint32_t *nodes = rf_allocate_ids(tally->tree.count);

    for (size_t i = 0; i < tally->tree.count; i++) {
        rf_node node = tally->tree.nodes[i];

        nodes[i] =
            rf_tree_child(&profile->tree, node.parent == RF_NONE ? RF_NONE : nodes[node.parent],
                          regions[node.region]);
    }
    free(regions);
    return nodes;
}

static void require_metric(filler *self, uint32_t event, uint32_t measure)
{
    uint32_t *place = &self->places[MEASURES_PER_EVENT * event + measure];

    if (*place == RF_NONE) {
        uint32_t stored = add_event(self->store, self->tally->events.items[event], 0);

        *place = (uint32_t)self->metric_count;
        self->metrics[self->metric_count++] = MEASURES_PER_EVENT * stored + measure;
    }
}

static void choose_metrics(filler *self)
{
    const rf_sample_tally *tally = self->tally;

    for (size_t i = 0; i < tally->count_keys.count; i++) {
        const rf_sample_tally_count *count = &tally->counts[i];

        require_metric(self, count->event, SAMPLES);
        if (count->periods > 0) {
            require_metric(self, count->event, PERIODS);
        }
        add_event(self->store, tally->events.items[count->event], count->samples);
    }
}

static double *cells_of(const filler *self, rf_values *values, uint32_t node)
{
    if (self->entries[node] == RF_NONE) {
        self->entries[node] = (uint32_t)values->count;
        rf_values_add(values, node);
    }
    return rf_values_cells(values, self->entries[node]);
}

static void add_along_stack(const filler *self, rf_values *values, uint32_t leaf, uint32_t metric,
                            double amount)
{
    if (metric == RF_NONE) {
        return;
    }
    cells_of(self, values, leaf)[RF_EXCLUSIVE(metric)] += amount;
    for (uint32_t node = leaf; node != RF_NONE; node = self->tally->tree.nodes[node].parent) {
        cells_of(self, values, node)[RF_INCLUSIVE(metric)] += amount;
    }
}

static void add_count(const filler *self, rf_values *values, const rf_sample_tally_count *count)
{
    const uint32_t *places = &self->places[(size_t)MEASURES_PER_EVENT * count->event];

    add_along_stack(self, values, count->node, places[SAMPLES], count->samples);
    add_along_stack(self, values, count->node, places[PERIODS], count->periods);
}

/* Returns the sum. Dividing last keeps the sums exact, and so independent of their order. */
static double convert_to_seconds(rf_values *values, size_t metric)
{
    double total = 0;

    for (size_t entry = 0; entry < values->count; entry++) {
        double *cells = rf_values_cells(values, entry);

        total += cells[RF_EXCLUSIVE(metric)];
        cells[RF_INCLUSIVE(metric)] /= NANOSECONDS_PER_SECOND;
        cells[RF_EXCLUSIVE(metric)] /= NANOSECONDS_PER_SECOND;
    }
    return total / NANOSECONDS_PER_SECOND;
}

static void finish_values(const filler *self, const rf_sample_tally_thread *thread,
                          rf_location *location)
{
    rf_values *values = &location->tree;

    location->facts.elapsed = thread->last_time - thread->first_time;
    for (size_t metric = 0; metric < self->metric_count; metric++) {
        uint32_t id = self->metrics[metric];

        if (id % MEASURES_PER_EVENT == PERIODS &&
            rf_perf_event_is_clock(self->store->events.items[id / MEASURES_PER_EVENT])) {
            location->facts.elapsed =
                fmax(location->facts.elapsed, convert_to_seconds(values, metric));
        }
    }
    for (size_t entry = 0; entry < values->count; entry++) {
        self->entries[values->index[entry]] = RF_NONE;
        values->index[entry] = self->nodes[values->index[entry]];
    }
}

static void add_setting(rf_profile *profile, rf_location *location, const char *key,
                        const char *value)
{
    key = rf_strings_keep_text(&profile->strings, key);
    rf_metadata_add(&location->metadata, key, rf_strings_keep_text(&profile->strings, value));
}

static void add_number(rf_profile *profile, rf_location *location, const char *key, int64_t number)
{
    if (number >= 0) {
        char *text = rf_text_format("%lld", (long long)number);

        add_setting(profile, location, key, text);
        free(text);
    }
}

static void describe(const filler *self, const rf_sample_tally_thread *thread,
                     rf_location *location)
{
    rf_profile *profile = self->store->profile;
    const rf_metadata *metadata = &self->tally->metadata;

    location->facts.complete = self->tally->fault_count == 0;
    location->facts.host =
        rf_strings_keep_text(&profile->strings, rf_metadata_get(metadata, "hostname"));
    add_number(profile, location, "pid", thread->pid);
    add_number(profile, location, "tid", thread->tid);
    if (*thread->application) {
        add_setting(profile, location, "application", thread->application);
    }
    for (size_t i = 0; location->facts.thread == 0 && i < metadata->count; i++) {
        add_setting(profile, location, metadata->items[i].key, metadata->items[i].value);
    }
}

static int compare_threads(const rf_sample_tally_thread *a, const rf_sample_tally_thread *b)
{
    if (a->pid != b->pid) {
        return RF_COMPARE(a->pid, b->pid);
    }
    return a->tid != b->tid ? RF_COMPARE(a->tid, b->tid) : strcmp(a->application, b->application);
}

static int compare_counts(const void *context, uint32_t a, uint32_t b)
{
    const rf_sample_tally *tally = context;
    uint32_t first = tally->counts[a].thread;
    uint32_t second = tally->counts[b].thread;

    return first == second ? 0 : compare_threads(&tally->threads[first], &tally->threads[second]);
}

static uint32_t *find_roots(const rf_tree *tree)
{
    uint32_t *roots = rf_allocate_ids(tree->count);

    for (uint32_t node = 0; node < tree->count; node++) {
        roots[node] = tree->nodes[node].parent == RF_NONE ? node : roots[tree->nodes[node].parent];
    }
    return roots;
}

/* A thread may change its command, so it is named after the one with most of these counts. */
static const char *find_name(const filler *self, const uint32_t *counts, size_t count)
{
    const rf_sample_tally *tally = self->tally;
    const char *name = tally->threads[tally->counts[*counts].thread].application;
    double most = 0;

    for (size_t i = 0; i < count; i++) {
        self->samples[self->roots[tally->counts[counts[i]].node]] +=
            tally->counts[counts[i]].samples;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t root = self->roots[tally->counts[counts[i]].node];
        const rf_region *region = &tally->regions.items[tally->tree.nodes[root].region];
        double samples = self->samples[root];

        if (samples > 0 && strcmp(region->group, RF_COMMAND_GROUP) == 0 &&
            (samples > most || (samples == most && strcmp(region->name, name) < 0))) {
            name = region->name;
            most = samples;
        }
        self->samples[root] = 0;
    }
    return rf_strings_keep_text(&self->store->profile->strings, name);
}

static void add_locations(const filler *self, int32_t rank, const char *source)
{
    const rf_sample_tally *tally = self->tally;
    size_t count = tally->count_keys.count;
    uint32_t *order = rf_sort_order(count, compare_counts, tally);
    int32_t number = 0;

    for (size_t i = 0; i < count; number++) {
        uint32_t thread = tally->counts[order[i]].thread;
        size_t first = i;
        rf_location *location = rf_profile_add_location(self->store->profile, rank, number, source,
                                                        self->metrics, self->metric_count);

        for (; i < count && tally->counts[order[i]].thread == thread; i++) {
            add_count(self, &location->tree, &tally->counts[order[i]]);
        }
        location->facts.name = find_name(self, order + first, i - first);
        finish_values(self, &tally->threads[thread], location);
        describe(self, &tally->threads[thread], location);
    }
    if (count == 0) {
        rf_profile_add_location(self->store->profile, rank, 0, source, self->metrics, 0)
            ->facts.complete = false;
    }
    free(order);
}

void rf_sample_store_add(rf_sample_store *store, const rf_sample_tally *tally, int32_t rank,
                         const char *source)
{
    filler self = {
        .store = store,
        .tally = tally,
        .nodes = import_tree(tally, store->profile),
        .roots = find_roots(&tally->tree),
        .samples = rf_allocate_zeroed(tally->tree.count, sizeof(double)),
        .entries = rf_allocate_ids(tally->tree.count),
        .places = rf_allocate_ids(MEASURES_PER_EVENT * tally->events.count),
        .metrics = rf_allocate_ids(MEASURES_PER_EVENT * tally->events.count),
    };

    rf_profile_raise_tree_kind(store->profile, tally->tree_kind);
    choose_metrics(&self);
    add_locations(&self, rank, source);
    free(self.nodes);
    free(self.roots);
    free(self.samples);
    free(self.entries);
    free(self.places);
    free(self.metrics);
}

static void share_totals(const rf_comm *comm, rf_sample_store *store)
{
    rf_buffer packed = {0};

    for (size_t i = 0; i < store->events.count; i++) {
        rf_pack_text(&packed, store->events.items[i].start);
        rf_pack_real(&packed, store->totals[i]);
        store->totals[i] = 0;
    }
    rf_comm_allgather(comm, &packed);
    for (rf_span rest = rf_buffer_span(&packed); rest.length > 0;) {
        rf_span name = rf_span_of(rf_unpack_text(&rest));

        add_event(store, name, rf_unpack_real(&rest));
    }
    rf_buffer_release(&packed);
}

/* A clock, or else the event with the most samples. */
static bool goes_before(const rf_sample_store *store, uint32_t a, uint32_t b)
{
    const rf_span *names = store->events.items;

    if (rf_perf_event_is_clock(names[a]) != rf_perf_event_is_clock(names[b])) {
        return rf_perf_event_is_clock(names[a]);
    }
    if (store->totals[a] != store->totals[b]) {
        return store->totals[a] > store->totals[b];
    }
    return strcmp(names[a].start, names[b].start) < 0;
}

static uint32_t add_metric(rf_metrics *metrics, rf_span event, uint32_t measure, bool is_main)
{
    bool is_time = measure == PERIODS && rf_perf_event_is_clock(event);
    char *name;

    if (is_time && is_main) {
        return rf_metrics_add_time(metrics);
    }
    if (measure == PERIODS) {
        name = rf_text_format("period:%s", event.start);
    } else {
        name = is_main ? rf_text_copy("samples") : rf_text_format("samples:%s", event.start);
    }
    uint32_t id = rf_metrics_add(metrics, rf_span_of(name), is_time ? "s" : "", RF_METRIC_TOTAL);

    free(name);
    return id;
}

void rf_sample_store_finish(const rf_comm *comm, rf_sample_store *store)
{
    rf_profile *profile = store->profile;
    uint32_t main_event = 0;

    share_totals(comm, store);
    for (uint32_t event = 1; event < store->events.count; event++) {
        main_event = goes_before(store, event, main_event) ? event : main_event;
    }
    if (store->events.count > 0 && store->events.items[main_event].length > 0) {
        const char *name = rf_strings_keep(&profile->strings, store->events.items[main_event]);

        rf_metadata_add(&profile->metadata, RF_SAMPLED_EVENT, name);
    }
    for (size_t i = store->first_location; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        for (size_t metric = 0; metric < location->metric_count; metric++) {
            uint32_t event = location->metrics[metric] / MEASURES_PER_EVENT;

            location->metrics[metric] =
                add_metric(&profile->metrics, store->events.items[event],
                           location->metrics[metric] % MEASURES_PER_EVENT, event == main_event);
        }
    }
    rf_strings_release(&store->events);
    free(store->totals);
    *store = (rf_sample_store){0};
}
