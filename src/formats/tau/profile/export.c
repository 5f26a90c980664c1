#include "formats/tau/profile/export.h"

#include "analysis/unify/unify.h"
#include "base/memory.h"
#include "base/number.h"
#include "formats/common/marks.h"
#include "formats/common/xml_text.h"
#include "formats/tau/common/tau_location.h"
#include "formats/tau/profile/rows.h"

#include <math.h>

/* Empties `text`. */
static const char *keep_on_one_line(rf_strings *strings, rf_buffer *text)
{
    for (size_t i = 0; i < text->length; i++) {
        if ((unsigned char)text->data[i] < ' ') {
            text->data[i] = ' ';
        }
    }
    uint32_t id = rf_strings_add(strings, rf_buffer_span(text));

    text->length = 0;
    return strings->items[id].start;
}

static void print_region_groups(const rf_region *region, rf_buffer *out)
{
    rf_buffer_append_text(out, region->group);
    if (!region->additive && rf_tau_groups_are_additive(rf_span_of(region->group))) {
        rf_buffer_append_text(out, *region->group ? "|TAU_SAMPLE" : "TAU_SAMPLE");
    } else if (!*region->group && strstr(region->name, "=>")) {
        rf_buffer_append_text(out, "TAU_DEFAULT"); /* or it would pass for a path */
    }
}

static void name_timers(rf_tau_export *export)
{
    const rf_regions *regions = &export->profile->regions;
    const rf_tree *tree = &export->profile->tree;
    rf_tau_timer *timers = rf_allocate_zeroed(regions->count + tree->count, sizeof *timers);
    rf_buffer text = {0};

    for (size_t id = 0; id < regions->count; id++) {
        rf_regions_print_unique_name(regions, (uint32_t)id, &text);
        rf_buffer_append_text(&text, text.length == 0 ? " " : ""); /* ParaProf stops at "" */
        timers[id].name = keep_on_one_line(&export->strings, &text);
        print_region_groups(&regions->items[id], &text);
        timers[id].groups = keep_on_one_line(&export->strings, &text);
    }
    export->timers = timers;
    export->timer_count = regions->count;
    export->timer_of_node = rf_allocate_ids(tree->count);
    for (size_t id = 0; id < tree->count; id++) {
        rf_node node = tree->nodes[id];

        if (node.parent == RF_NONE) {
            continue;
        }
        uint32_t above = export->timer_of_node[node.parent];
        rf_tau_timer caller = timers[above != RF_NONE ? above : tree->nodes[node.parent].region];
        rf_tau_timer callee = timers[node.region];
        rf_tau_timer *path = &timers[export->timer_count];

        export->timer_of_node[id] = (uint32_t)(export->timer_count++);
        rf_buffer_print(&text, "%s => %s", caller.name, callee.name);
        path->name = keep_on_one_line(&export->strings, &text);
        rf_buffer_print(&text, "TAU_CALLPATH%s%s", *callee.groups ? "|" : "", callee.groups);
        path->groups = keep_on_one_line(&export->strings, &text);
    }
    rf_buffer_release(&text);
}

static void name_metrics(rf_tau_export *export)
{
    const rf_metrics *metrics = &export->profile->metrics;
    rf_buffer text = {0};

    export->metrics = rf_allocate(metrics->count, sizeof *export->metrics);
    for (size_t id = 0; id < metrics->count; id++) {
        bool is_time = id == 0 && rf_metrics_have_time(metrics);

        rf_buffer_append_text(&text, is_time ? "TIME" : metrics->items[id].name);
        export->metrics[id] = keep_on_one_line(&export->strings, &text);
    }
    rf_buffer_release(&text);
}

static uint32_t event_id(rf_tau_export *export, const char *name)
{
    rf_buffer text = {0};

    rf_buffer_append_text(&text, name);
    name = keep_on_one_line(&export->strings, &text);
    rf_buffer_release(&text);
    return rf_metrics_add(&export->events, rf_span_of(name), "", RF_METRIC_USER_EVENT);
}

static void name_events(rf_tau_export *export, const rf_comm *comm)
{
    const rf_profile *profile = export->profile;

    for (size_t i = 0; i < profile->location_count; i++) {
        for (size_t counter = 0; counter < profile->locations[i].counter_count; counter++) {
            event_id(export, profile->locations[i].counters[counter].name);
        }
    }
    free(rf_unify_metrics(comm, &export->events));
}

/* ParaProf takes "Metric Name" for the truth, so a writer has to set it itself. */
static void copy_metadata(const rf_metadata *from, rf_metadata *to)
{
    for (size_t i = 0; i < from->count; i++) {
        if (strcmp(from->items[i].key, RF_TAU_METRIC_KEY) != 0) {
            rf_metadata_add(to, from->items[i].key, from->items[i].value);
        }
    }
}

void rf_tau_export_begin(rf_tau_export *export, const rf_comm *comm, const rf_profile *profile)
{
    *export = (rf_tau_export){.profile = profile};
    name_timers(export);
    name_metrics(export);
    name_events(export, comm);
    copy_metadata(&profile->metadata, &export->common);
    rf_metadata_add(&export->common, RF_TREE_MARK, rf_tree_kind_name(profile->tree_kind));
    if (profile->overhead.method != RF_OVERHEAD_NONE) {
        rf_metadata_add(&export->common, RF_OVERHEAD_MARK,
                        rf_overhead_method_name(profile->overhead.method));
    }
}

void rf_tau_export_release(rf_tau_export *export)
{
    free(export->timers);
    free(export->timer_of_node);
    free(export->metrics);
    rf_metrics_release(&export->events);
    rf_metadata_release(&export->common);
    rf_strings_release(&export->strings);
}

void rf_tau_thread_describe(rf_tau_thread *thread, const rf_tau_export *export,
                            const rf_location *location)
{
    rf_location_facts facts = location->facts;

    thread->node = facts.rank;
    thread->context = facts.thread / RF_TAU_THREADS_PER_CONTEXT;
    thread->thread = facts.thread % RF_TAU_THREADS_PER_CONTEXT;
    thread->metadata.count = 0;
    copy_metadata(&location->metadata, &thread->metadata);
    if (*facts.host && !*rf_metadata_get(&thread->metadata, RF_TAU_HOST_KEY) &&
        !*rf_metadata_get(&export->common, RF_TAU_HOST_KEY)) {
        rf_metadata_add(&thread->metadata, RF_TAU_HOST_KEY, facts.host);
    }
    if (!rf_location_kind_is_cpu(facts.kind)) {
        rf_metadata_add(&thread->metadata, RF_KIND_MARK, rf_location_kind_name(facts.kind));
    }
    if (*facts.name) {
        rf_metadata_add(&thread->metadata, RF_NAME_MARK, facts.name);
    }
    if (!facts.complete) {
        rf_metadata_add(&thread->metadata, RF_DAMAGE_MARK, "cut");
    }
}

static double known_or_zero(double value)
{
    return isfinite(value) ? value : 0;
}

/* Multiplying back is often one bit off the whole number that was read. */
static double to_ticks(double seconds)
{
    double ticks = seconds * RF_TAU_TICKS_PER_SECOND;
    double whole = rint(ticks);

    return whole / RF_TAU_TICKS_PER_SECOND == seconds ? whole : ticks;
}

static void add_row(rf_values *rows, uint32_t timer, const double *cells, bool has_time)
{
    double *numbers = rf_values_add(rows, timer);

    numbers[0] = known_or_zero(cells[RF_CALLS]);
    numbers[1] = known_or_zero(cells[RF_CHILD_CALLS]);
    for (size_t metric = 0; metric < rows->metric_count; metric++) {
        double *pair = numbers + RF_TAU_ROW_WIDTH(metric);

        pair[0] = known_or_zero(cells[RF_EXCLUSIVE(metric)]);
        pair[1] = known_or_zero(cells[RF_INCLUSIVE(metric)]);
        if (has_time && metric == 0) {
            pair[0] = to_ticks(pair[0]);
            pair[1] = to_ticks(pair[1]);
        }
    }
}

static void fill_rows(rf_values *rows, const rf_tau_export *export, const rf_location *location)
{
    bool has_time = rf_metrics_have_time(&export->profile->metrics);

    rows->metric_count = export->profile->metrics.count;
    rows->count = 0;
    for (size_t entry = 0; entry < location->flat.count; entry++) {
        add_row(rows, location->flat.index[entry], rf_values_cells(&location->flat, entry),
                has_time);
    }
    for (size_t entry = 0; entry < location->tree.count; entry++) {
        uint32_t timer = export->timer_of_node[location->tree.index[entry]];

        if (timer != RF_NONE) {
            add_row(rows, timer, rf_values_cells(&location->tree, entry), has_time);
        }
    }
}

void rf_tau_export_find_roots(const rf_tau_export *export, const rf_location *location,
                              rf_values *roots)
{
    const rf_profile *profile = export->profile;

    roots->metric_count = profile->metrics.count;
    roots->count = 0;
    for (size_t entry = 0; entry < location->tree.count; entry++) {
        rf_node node = profile->tree.nodes[location->tree.index[entry]];

        if (node.parent == RF_NONE) {
            add_row(roots, node.region, rf_values_cells(&location->tree, entry),
                    rf_metrics_have_time(&profile->metrics));
        }
    }
}

void rf_tau_thread_fill(rf_tau_thread *thread, rf_tau_export *export, const rf_location *location)
{
    rf_tau_thread_describe(thread, export, location);
    fill_rows(&thread->rows, export, location);
    thread->event_count = location->counter_count;
    RF_RESERVE(thread->events, thread->event_capacity, thread->event_count);
    for (size_t i = 0; i < thread->event_count; i++) {
        rf_counter counter = location->counters[i];

        thread->events[i] = (rf_tau_event){
            .id = event_id(export, counter.name),
            .count = counter.count,
            .min = counter.min,
            .max = counter.max,
            .mean = counter.mean,
            .sum_of_squares =
                counter.count * (counter.std * counter.std + counter.mean * counter.mean),
        };
    }
}

void rf_tau_thread_release(rf_tau_thread *thread)
{
    rf_metadata_release(&thread->metadata);
    rf_values_release(&thread->rows);
    free(thread->events);
}

void rf_tau_print_numbers(rf_buffer *out, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rf_buffer_append(out, " ", 1);
        if (isfinite(numbers[i])) {
            rf_number_print_real(out, numbers[i]);
        } else {
            rf_buffer_append_text(out, "NaN"); /* the only spelling that both C and Java read */
        }
    }
}

void rf_tau_print_event(rf_buffer *out, const rf_tau_event *event)
{
    double numbers[] = {event->count, event->max, event->min, event->mean, event->sum_of_squares};

    rf_tau_print_numbers(out, numbers, RF_COUNT_OF(numbers));
}

void rf_tau_print_attribute(rf_buffer *out, rf_setting setting)
{
    rf_buffer_append_text(out, "<attribute><name>");
    rf_xml_append_text(out, setting.key);
    rf_buffer_append_text(out, "</name><value>");
    rf_xml_append_text(out, setting.value);
    rf_buffer_append_text(out, "</value></attribute>");
}
