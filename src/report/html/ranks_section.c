/* The heat map of ranks, or of a single rank's threads, by regions, and the clusters that order it.
 */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "model/row_stats.h"
#include "report/html/group_sums.h"

enum { MAX_COLUMNS = 512, MAX_CELLS = 120000, FEWEST_REGIONS = 24, MAX_RANGES = 4000 };
/* Beyond its own bands, the heat map still gives this many clusters their own columns. */
enum { CLUSTERS_APART = 128 };
enum { OTHER_CLUSTERS = RF_REPORT_CLUSTERS, NO_CLUSTER, BAND_COUNT };
enum { BAND, SIZE, RANK, THREAD, LAST, HOST };

/* A band is the range of columns that one cluster takes. */
static size_t band_of(const rf_location_facts *location)
{
    return location->cluster < 0 ? NO_CLUSTER : (size_t)RF_MIN(location->cluster, OTHER_CLUSTERS);
}

static size_t group_of(const rf_location_facts *location)
{
    return location->cluster < 0 ? SIZE_MAX : (size_t)RF_MIN(location->cluster, CLUSTERS_APART);
}

static int compare_groups(const void *location_table, uint32_t a, uint32_t b)
{
    const rf_location_facts *locations = ((const rf_location_table *)location_table)->locations;

    return RF_COMPARE(group_of(&locations[a]), group_of(&locations[b]));
}

/* A member is what is clustered and drawn: a rank, or a thread if those are compared. */
static bool is_in_member(const rf_location_facts *location, bool are_threads)
{
    return are_threads ? rf_location_kind_is_cpu(location->kind)
                       : location->kind != RF_LOCATION_METRICS;
}

static int32_t member_number(const rf_location_facts *location, bool are_threads)
{
    return are_threads ? location->thread : location->rank;
}

static size_t count_members(const rf_location_table *location_table)
{
    return rf_location_table_compares_threads(location_table)
               ? rf_location_table_thread_count(location_table)
               : location_table->rank_count;
}

static void start_column(const rf_location_facts *location, rf_table *table)
{
    rf_table_put_size(table, band_of(location));
    rf_table_put_integer(table, 0);
    rf_table_put_integer(table, location->rank);
    rf_table_put_integer(table, location->thread);
    rf_table_put_integer(table, location->rank);
    rf_table_put_text(table, location->host);
}

/* Returns each location's column. No column mixes clusters, so a lone outlier keeps its own. */
static uint32_t *make_columns(const rf_location_table *location_table, size_t per_column,
                              rf_table *table)
{
    uint32_t *order = rf_sort_order(location_table->count, compare_groups, location_table);
    uint32_t *columns = rf_allocate_ids(location_table->count);
    bool are_threads = rf_location_table_compares_threads(location_table);
    const rf_location_facts *last = NULL;
    rf_cell *column = NULL;

    for (size_t i = 0; i < location_table->count; i++) {
        const rf_location_facts *location = &location_table->locations[order[i]];

        if (!is_in_member(location, are_threads)) {
            continue;
        }
        bool begins_member = !last || are_threads || location->rank != last->rank;

        if (!last || (begins_member && (group_of(last) != group_of(location) ||
                                        (size_t)column[SIZE].integer == per_column))) {
            start_column(location, table);
            column = rf_table_row(table, rf_table_row_count(table) - 1);
        }
        last = location;
        column[SIZE].integer += begins_member;
        column[LAST].integer = member_number(location, are_threads);
        columns[order[i]] = (uint32_t)rf_table_row_count(table) - 1;
    }
    free(order);
    return columns;
}

/* Means by column, then metric, then region; the regions are the first of the table. */
static void add_means(rf_report *report, const uint32_t *columns, const rf_table *table)
{
    size_t column_count = rf_table_row_count(table);
    size_t room = MAX_CELLS / RF_MAX(column_count * report->metric_count, 1);
    size_t region_count = RF_MIN(report->region_count, room);
    size_t column_size = report->metric_count * region_count;
    uint32_t *slots = rf_sections_region_slots(report, region_count);
    size_t *cells = rf_sections_cells(report, false);
    rf_device *devices = rf_allocate(region_count, sizeof *devices);

    for (size_t i = 0; i < region_count; i++) {
        devices[i] = rf_row_stats_device(&report->summary->regions.sums[report->regions[i]]);
    }
    rf_grouping grouping = {false, slots, region_count, columns, column_count, devices};
    double *means = rf_group_sums_compute(report->comm, report->summary, &grouping, cells,
                                          report->metric_count);

    for (size_t i = 0; i < column_count * column_size; i++) {
        const rf_cell *column = rf_table_row(table, i / column_size);
        size_t metric = report->metrics[i % column_size / region_count];

        if (rf_metric_is_sum(&report->summary->profile.metrics.items[metric])) {
            means[i] /= (double)column[SIZE].integer;
        }
    }
    rf_page_add_numbers(&report->page, "heat", means, column_count * column_size,
                        RF_PAGE_FEW_DIGITS);
    free(means);
    free(devices);
    free(cells);
    free(slots);
}

static void add_heat_map(rf_report *report)
{
    static const rf_column columns[] = {
        [BAND] = {"band", RF_COLUMN_INTEGER}, [SIZE] = {"size", RF_COLUMN_INTEGER},
        [RANK] = {"rank", RF_COLUMN_INTEGER}, [THREAD] = {"thread", RF_COLUMN_INTEGER},
        [LAST] = {"last", RF_COLUMN_INTEGER}, [HOST] = {"host", RF_COLUMN_TEXT},
    };
    const rf_location_table *location_table = &report->summary->location_table;
    size_t room = MAX_CELLS / FEWEST_REGIONS / RF_MAX(report->metric_count, 1);
    size_t max_columns = RF_MIN(MAX_COLUMNS, room);
    size_t per_column = (count_members(location_table) + max_columns - 1) / max_columns;
    rf_table table = rf_table_create("heat_columns", columns, RF_COUNT_OF(columns));
    uint32_t *places = make_columns(location_table, per_column, &table);

    if (per_column > 1) {
        rf_page_note(&report->page, "ranks",
                     "Each column is the mean of up to %s %ss of one cluster.",
                     rf_units_label_count((double)per_column).text,
                     rf_location_table_compares_threads(location_table) ? "thread" : "rank");
    }
    add_means(report, places, &table);
    rf_page_take_table(&report->page, &table);
    free(places);
}

static void put_band(const rf_summary *summary, size_t band, rf_table *table)
{
    rf_ranges members = {0};
    rf_buffer text = {0};
    bool are_threads = rf_location_table_compares_threads(&summary->location_table);

    for (size_t i = 0; i < summary->location_table.count; i++) {
        const rf_location_facts *location = &summary->location_table.locations[i];

        if (band_of(location) == band && is_in_member(location, are_threads)) {
            int32_t member = member_number(location, are_threads);

            rf_ranges_add(&members, member, member);
        }
    }
    size_t size = rf_ranges_size(&members);

    if (size > 0) {
        rf_buffer_print(&text,
                        band == NO_CLUSTER       ? "Not clustered"
                        : band == OTHER_CLUSTERS ? "Clusters %zu and on"
                                                 : "Cluster %zu",
                        band);
        rf_table_put_size(table, band);
        rf_table_put_text(table, rf_buffer_text(&text));
        rf_table_put_size(table, size);
        text.length = 0;
        rf_ranges_print(&members, MAX_RANGES, &text);
        rf_table_put_text(table, rf_buffer_text(&text));
    }
    rf_ranges_release(&members);
    rf_buffer_release(&text);
}

static void add_bands(rf_report *report)
{
    static const rf_column columns[] = {
        {"band", RF_COLUMN_INTEGER},
        {"name", RF_COLUMN_TEXT},
        {"size", RF_COLUMN_INTEGER},
        {"members", RF_COLUMN_TEXT},
    };
    rf_table table = rf_table_create("bands", columns, RF_COUNT_OF(columns));

    for (size_t band = 0; band < BAND_COUNT; band++) {
        put_band(report->summary, band, &table);
    }
    rf_page_take_table(&report->page, &table);
}

static void add_features(rf_report *report)
{
    static const rf_column columns[] = {
        {"band", RF_COLUMN_INTEGER}, {"region", RF_COLUMN_INTEGER}, {"value", RF_COLUMN_REAL},
        {"others", RF_COLUMN_REAL},  {"mark", RF_COLUMN_TEXT},
    };
    const rf_summary *summary = report->summary;
    rf_table table = rf_table_create("features", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < RF_MIN(summary->cluster_count, RF_REPORT_CLUSTERS); i++) {
        for (size_t k = 0; k < summary->clusters[i].feature_count; k++) {
            const rf_feature *feature = &summary->clusters[i].features[k];

            rf_table_put_size(&table, i);
            rf_table_put_id(&table, rf_names_get(&report->names, feature->region));
            rf_table_put_real(&table, feature->value);
            rf_table_put_real(&table, feature->others);
            rf_table_put_text(&table, rf_row_stats_feature_mark(summary, feature));
        }
    }
    rf_page_take_table(&report->page, &table);
}

void rf_sections_ranks(rf_report *report)
{
    if (count_members(&report->summary->location_table) > 1) {
        add_heat_map(report);
        add_bands(report);
        add_features(report);
    }
}
