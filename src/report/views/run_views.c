#include "report/views/run_views.h"

#include "base/memory.h"
#include "base/units.h"
#include "formats/summary/tables.h"
#include "model/batches.h"
#include "model/selection_record.h"
#include "model/summary_schema.h"
#include "report/render.h"
#include "report/views/distribution_columns.h"
#include "report/views/metric_columns.h"
#include "report/views/view_stream.h"

#include <math.h>

enum { RANGES_SHOWN = 6, FEATURES_SHOWN = 2, FEATURE_NAME_WIDTH = 40 };

static void put_locations(const rf_view_request *request, const rf_profile *batch,
                          const rf_view_totals *totals, rf_table *table)
{
    const rf_regions *regions = &request->summary->profile.regions;
    rf_metric_sums *sums = rf_allocate(rf_metric_columns_width(request), sizeof *sums);

    for (size_t i = 0; i < batch->location_count; i++) {
        const rf_location *location = &batch->locations[i];
        const rf_location_facts *facts =
            &request->summary->location_table.locations[batch->first_location + i];
        rf_device device = rf_location_kind_device(facts->kind);

        if (!rf_view_wants(request, device)) {
            continue;
        }
        rf_metric_columns_sum_location(request, location, sums);
        double exclusive = facts->kind == RF_LOCATION_METRICS
                               ? NAN
                               : rf_metric_columns_value(request, sums->exclusive);

        rf_table_put_integer(table, facts->rank);
        rf_table_put_integer(table, facts->thread);
        rf_table_put_text(table, facts->host);
        rf_table_put_integer(table, facts->cluster);
        rf_table_put_integer(table, facts->complete);
        rf_table_put_real(table, facts->elapsed);
        rf_table_put_real(table, facts->kind == RF_LOCATION_METRICS ? NAN : facts->unattributed);
        rf_table_put_real(table, rf_location_total(location, regions, RF_CALLS));
        rf_table_put_real(table, exclusive);
        rf_table_put_real(table, rf_units_percent(exclusive, totals->by_device[device]));
        rf_table_put_text(table, rf_location_kind_name(facts->kind));
        rf_table_put_text(table, facts->name);
        rf_metric_columns_put(request, sums, table);
    }
    free(sums);
}

static rf_table build_locations(const rf_view_request *request)
{
    const rf_column columns[] = {
        {"rank", RF_COLUMN_INTEGER},
        {"thread", RF_COLUMN_INTEGER},
        {"host", RF_COLUMN_TEXT},
        {"cluster", RF_COLUMN_INTEGER},
        {"complete", RF_COLUMN_INTEGER},
        {"elapsed", RF_COLUMN_REAL, "s"},
        {"unattributed", RF_COLUMN_REAL, "s"},
        {"calls", RF_COLUMN_REAL},
        {"exclusive", RF_COLUMN_REAL, rf_view_unit(request)},
        {"percent", RF_COLUMN_REAL, "%"},
        {"kind", RF_COLUMN_TEXT},
        {"name", RF_COLUMN_TEXT},
    };
    rf_batches batches = {request->summary, RF_PART_FLAT_VALUES};
    rf_view_totals totals = rf_view_totals_of(request);
    rf_table table = rf_table_create("locations", columns, RF_COUNT_OF(columns));

    rf_metric_columns_add(request, &table);
    for (const rf_profile *batch; (batch = rf_batches_next(&batches));) {
        put_locations(request, batch, &totals, &table);
    }
    return table;
}

const rf_view rf_view_locations = {
    .name = "locations",
    .description = "each thread and GPU stream, with its host, cluster and totals",
    .build = build_locations,
    .has_devices = true,
    .is_collective = true,
    .summed = (const char *const[]){"unattributed", "calls", "exclusive", "percent", NULL},
};

static rf_table build_unattributed(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"rank", RF_COLUMN_INTEGER},      {"thread", RF_COLUMN_INTEGER},
        {"elapsed", RF_COLUMN_REAL, "s"}, {"unattributed", RF_COLUMN_REAL, "s"},
        {"percent", RF_COLUMN_REAL, "%"}, {"kind", RF_COLUMN_TEXT},
    };
    const rf_location_table *location_table = &request->summary->location_table;
    rf_table table = rf_table_create("unattributed", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < location_table->count; i++) {
        const rf_location_facts *facts = &location_table->locations[i];

        if (facts->kind == RF_LOCATION_METRICS ||
            !rf_view_wants(request, rf_location_kind_device(facts->kind))) {
            continue;
        }
        rf_table_put_integer(&table, facts->rank);
        rf_table_put_integer(&table, facts->thread);
        rf_table_put_real(&table, facts->elapsed);
        rf_table_put_real(&table, facts->unattributed);
        rf_table_put_real(&table, rf_units_percent(facts->unattributed, facts->elapsed));
        rf_table_put_text(&table, rf_location_kind_name(facts->kind));
    }
    return table;
}

const rf_view rf_view_unattributed = {
    .name = "unattributed",
    .description = "each location's time that no region covers",
    .build = build_unattributed,
    .has_devices = true,
    .summed = (const char *const[]){"elapsed", "unattributed", NULL},
};

static void print_features(const rf_view_request *request, const rf_cluster *cluster,
                           rf_buffer *out)
{
    const rf_profile *profile = &request->summary->profile;
    const char *unit = profile->metrics.items[0].unit;
    size_t most = request->is_human_readable ? FEATURES_SHOWN : RF_MAX_FEATURES;

    for (size_t i = 0; i < RF_MIN(cluster->feature_count, most); i++) {
        const rf_feature *feature = &cluster->features[i];

        rf_buffer_append_text(out, i > 0 ? "; " : "");
        rf_render_name(profile->regions.items[feature->region].name,
                       request->is_human_readable ? FEATURE_NAME_WIDTH : 0, out);
        rf_buffer_print(out, "%s ", rf_row_stats_feature_mark(request->summary, feature));
        rf_render_quantity(feature->value, unit, out);
        rf_buffer_append_text(out, " vs ");
        rf_render_quantity(feature->others, unit, out);
    }
}

static rf_table build_clusters(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"cluster", RF_COLUMN_INTEGER},     {"size", RF_COLUMN_INTEGER},
        {"percent", RF_COLUMN_REAL, "%"},   {"ranks", RF_COLUMN_TEXT},
        {"representative", RF_COLUMN_TEXT}, {"features", RF_COLUMN_TEXT},
    };
    const rf_summary *summary = request->summary;
    rf_table table = rf_table_create("clusters", columns, RF_COUNT_OF(columns));
    bool are_threads = rf_location_table_compares_threads(&summary->location_table);
    size_t whole = are_threads ? rf_location_table_thread_count(&summary->location_table)
                               : summary->location_table.rank_count;
    rf_buffer text = {0};

    for (size_t i = 0; i < summary->cluster_count; i++) {
        const rf_cluster *cluster = &summary->clusters[i];
        const rf_location_facts *typical =
            &summary->location_table.locations[cluster->representative];
        rf_ranges ranks = rf_summary_cluster_ranks(summary, i);

        rf_table_put_size(&table, i);
        rf_table_put_size(&table, cluster->size);
        rf_table_put_real(&table, rf_units_percent((double)cluster->size, (double)whole));
        text.length = 0;
        rf_ranges_print(&ranks, request->is_human_readable ? RANGES_SHOWN : SIZE_MAX, &text);
        rf_table_put_text(&table, rf_buffer_text(&text));
        text.length = 0;
        rf_buffer_print(&text, "%d", typical->rank);
        if (are_threads) {
            rf_buffer_print(&text, " thread %d", typical->thread);
        }
        rf_table_put_text(&table, rf_buffer_text(&text));
        text.length = 0;
        print_features(request, cluster, &text);
        rf_table_put_text(&table, rf_buffer_text(&text));
        rf_ranges_release(&ranks);
    }
    rf_buffer_release(&text);
    return table;
}

const rf_view rf_view_clusters = {
    .name = "clusters",
    .description = "groups of ranks that behave alike, and the regions that set them apart",
    .build = build_clusters,
    .summed = (const char *const[]){"size", "percent", NULL},
    .human_columns =
        (const char *const[]){"cluster", "size", "ranks", "representative", "features", NULL},
};

/* Chan's rule for joining means and sums of squared deviations; `std` holds the latter here. */
static void pool_readings(rf_counter *all, rf_counter more)
{
    double count = all->count + more.count;
    double shift = more.mean - all->mean;

    all->min = all->count > 0 ? fmin(all->min, more.min) : more.min;
    all->max = all->count > 0 ? fmax(all->max, more.max) : more.max;
    all->std += more.std * more.std * more.count + shift * shift * all->count * more.count / count;
    all->mean += shift * more.count / count;
    all->count = count;
}

typedef struct {
    rf_counter all;
    size_t location_count;
} pooled_counter;

typedef struct {
    rf_strings names;
    pooled_counter *items; /* by the id of the name */
    size_t capacity;
} counter_pool;

static rf_table build_counter_rows(const rf_view_request *request)
{
    return rf_counters_table(request->comm, request->summary);
}

static void pool_counter_rows(void *state, const rf_table *rows)
{
    counter_pool *pool = state;

    for (size_t row = 0; row < rf_table_row_count(rows); row++) {
        size_t known = pool->names.count;
        rf_counter_record record;

        rf_schema_get(&rf_counters_schema, rf_table_row(rows, row), &record);
        uint32_t id = rf_strings_add(&pool->names, rf_span_of(record.counter.name));

        if (id == known) {
            RF_RESERVE(pool->items, pool->capacity, known + 1);
            pool->items[id] = (pooled_counter){0};
        }
        pool_readings(&pool->items[id].all, record.counter);
        pool->items[id].location_count++;
    }
}

static rf_table build_counters(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT}, {"present", RF_COLUMN_INTEGER}, {"count", RF_COLUMN_REAL},
        {"min", RF_COLUMN_REAL},  {"max", RF_COLUMN_REAL},        {"mean", RF_COLUMN_REAL},
        {"std", RF_COLUMN_REAL},
    };
    rf_table table = rf_table_create("counters", columns, RF_COUNT_OF(columns));
    counter_pool pool = {0};
    rf_error unused;

    rf_view_stream_walk(request, RF_PART_COUNTERS, build_counter_rows,
                        (rf_row_sink){pool_counter_rows, &pool});
    for (size_t i = 0; i < pool.names.count; i++) {
        rf_counter all = pool.items[i].all;

        rf_table_put_text(&table, pool.names.items[i].start);
        rf_table_put_size(&table, pool.items[i].location_count);
        rf_table_put_real(&table, all.count);
        rf_table_put_real(&table, all.min);
        rf_table_put_real(&table, all.max);
        rf_table_put_real(&table, all.mean);
        rf_table_put_real(&table, sqrt(all.std / all.count));
    }
    rf_reshape_sort(&table, "name", &unused);
    rf_strings_release(&pool.names);
    free(pool.items);
    return table;
}

const rf_view rf_view_counters = {
    .name = "counters",
    .description = "user events, over all locations",
    .build = build_counters,
    .is_collective = true,
    .summed = (const char *const[]){"count", NULL},
};

/* An empty table would say that none were sent. */
static const char *lacks_messages(const rf_summary *summary)
{
    return summary->profile.has_messages ||
                   !rf_selection_record_lacks(&summary->profile, RF_LACKS_REST)
               ? NULL
               : "a run's messages, which --under and --threads without the main ones leave out";
}

static rf_table build_messages(const rf_view_request *request)
{
    return rf_messages_table(request->comm, request->summary);
}

const rf_view rf_view_messages = {
    .name = "messages",
    .description = "what each rank sent to each other one",
    .build = build_messages,
    .lacks = lacks_messages,
    .parts = RF_PART_MESSAGES,
    .is_streamed = true,
    .summed = (const char *const[]){"count", "bytes", NULL},
};

static rf_table build_metadata(const rf_view_request *request)
{
    return rf_metadata_table(request->comm, request->summary);
}

const rf_view rf_view_metadata = {
    .name = "metadata",
    .description = "what the measuring tool recorded about the run",
    .build = build_metadata,
    .parts = RF_PART_LOCATION_METADATA,
    .is_streamed = true,
    .human_columns = (const char *const[]){"location", "key", "value", NULL},
};

static rf_table build_inputs(const rf_view_request *request)
{
    return rf_inputs_table(request->comm, request->summary);
}

const rf_view rf_view_inputs = {
    .name = "inputs",
    .description = "each file that was read, and any damage",
    .build = build_inputs,
    .parts = RF_PART_SOUND_INPUTS,
    .is_streamed = true,
    .summed = (const char *const[]){"bytes", NULL},
};
