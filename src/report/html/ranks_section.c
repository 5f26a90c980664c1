/* The heat map of locations by regions, and the clusters that order it. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "report/html/group_sums.h"

enum { MOST_COLUMNS = 512, MOST_CELLS = 120000, FEWEST_REGIONS = 24, MOST_RANGES = 8 };
/* Beyond its own bands, the heat map still gives this many clusters their own columns. */
enum { CLUSTERS_APART = 128 };
enum { OTHER_CLUSTERS = RF_REPORT_CLUSTERS, NO_CLUSTER, BAND_COUNT };
enum { BAND, SIZE, RANK, THREAD, LAST_RANK, HOST };

/* A band is the stretch of columns that one cluster takes. */
static size_t band_of(const rf_location_facts *location)
{
    return location->cluster < 0 ? NO_CLUSTER : (size_t)RF_MIN(location->cluster, OTHER_CLUSTERS);
}

static size_t group_of(const rf_location_facts *location)
{
    return location->cluster < 0 ? SIZE_MAX : (size_t)RF_MIN(location->cluster, CLUSTERS_APART);
}

static int compare_groups(const void *census, uint32_t a, uint32_t b)
{
    const rf_location_facts *locations = ((const rf_census *)census)->locations;

    return RF_COMPARE(group_of(&locations[a]), group_of(&locations[b]));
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
static uint32_t *make_columns(const rf_census *census, size_t per_column, rf_table *table)
{
    uint32_t *order = rf_sort_order(census->count, compare_groups, census);
    uint32_t *columns = rf_allocate_ids(census->count);
    rf_cell *column = NULL;

    for (size_t i = 0; i < census->count; i++) {
        const rf_location_facts *location = &census->locations[order[i]];

        if (!column || compare_groups(census, order[i - 1], order[i]) != 0 ||
            (size_t)column[SIZE].integer == per_column) {
            start_column(location, table);
            column = rf_table_row(table, rf_table_row_count(table) - 1);
        }
        column[SIZE].integer++;
        column[LAST_RANK].integer = location->rank;
        columns[order[i]] = (uint32_t)rf_table_row_count(table) - 1;
    }
    free(order);
    return columns;
}

/* Means by column, then metric, then region; the regions are the first of the table. */
static void add_means(rf_report *report, const uint32_t *columns, const rf_table *table)
{
    size_t column_count = rf_table_row_count(table);
    size_t room = MOST_CELLS / RF_MAX(column_count * report->metric_count, 1);
    size_t region_count = RF_MIN(report->region_count, room);
    size_t column_size = report->metric_count * region_count;
    uint32_t *slots = rf_report_region_slots(report, region_count);
    size_t *cells = rf_report_cells(report, false);
    rf_grouping grouping = {false, slots, region_count, columns, column_count};
    double *means = rf_sum_groups(report->comm, &report->summary->profile, &grouping, cells,
                                  report->metric_count);

    for (size_t i = 0; i < column_count * column_size; i++) {
        const rf_cell *column = rf_table_row(table, i / column_size);

        means[i] /= (double)column[SIZE].integer;
    }
    rf_page_add_numbers(&report->page, "heat", means, column_count * column_size,
                        RF_PAGE_FEW_DIGITS);
    free(means);
    free(cells);
    free(slots);
}

static void add_heat_map(rf_report *report)
{
    static const rf_column columns[] = {
        [BAND] = {"band", RF_COLUMN_INTEGER},           [SIZE] = {"size", RF_COLUMN_INTEGER},
        [RANK] = {"rank", RF_COLUMN_INTEGER},           [THREAD] = {"thread", RF_COLUMN_INTEGER},
        [LAST_RANK] = {"last_rank", RF_COLUMN_INTEGER}, [HOST] = {"host", RF_COLUMN_TEXT},
    };
    const rf_census *census = &report->summary->census;
    size_t room = MOST_CELLS / FEWEST_REGIONS / RF_MAX(report->metric_count, 1);
    size_t most_columns = RF_MIN(MOST_COLUMNS, room);
    size_t per_column = (census->count + most_columns - 1) / most_columns;
    rf_table table = rf_table_create("heat_columns", columns, RF_COUNT_OF(columns));
    uint32_t *places = make_columns(census, per_column, &table);

    if (per_column > 1) {
        rf_page_note(&report->page, "ranks",
                     "Each column is the mean of up to %s locations of one cluster.",
                     rf_label_count((double)per_column).text);
    }
    add_means(report, places, &table);
    rf_page_take_table(&report->page, &table);
    free(places);
}

static void put_band(const rf_summary *summary, size_t band, rf_table *table)
{
    rf_ranges ranks = {0};
    rf_buffer text = {0};
    size_t size = 0;

    for (size_t i = 0; i < summary->census.count; i++) {
        const rf_location_facts *location = &summary->census.locations[i];

        if (band_of(location) == band) {
            rf_ranges_add(&ranks, location->rank, location->rank);
            size++;
        }
    }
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
        rf_ranges_print(&ranks, MOST_RANGES, &text);
        rf_table_put_text(table, rf_buffer_text(&text));
    }
    rf_ranges_release(&ranks);
    rf_buffer_release(&text);
}

static void add_bands(rf_report *report)
{
    static const rf_column columns[] = {
        {"band", RF_COLUMN_INTEGER},
        {"name", RF_COLUMN_TEXT},
        {"size", RF_COLUMN_INTEGER},
        {"ranks", RF_COLUMN_TEXT},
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
        {"band", RF_COLUMN_INTEGER},
        {"region", RF_COLUMN_INTEGER},
        {"value", RF_COLUMN_REAL},
        {"others", RF_COLUMN_REAL},
    };
    const rf_summary *summary = report->summary;
    rf_table table = rf_table_create("features", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < RF_MIN(summary->cluster_count, RF_REPORT_CLUSTERS); i++) {
        for (size_t k = 0; k < summary->clusters[i].feature_count; k++) {
            const rf_feature *feature = &summary->clusters[i].features[k];

            rf_table_put_size(&table, i);
            rf_table_put_id(&table, rf_page_name(&report->names, feature->region));
            rf_table_put_real(&table, feature->value);
            rf_table_put_real(&table, feature->others);
        }
    }
    rf_page_take_table(&report->page, &table);
}

void rf_report_ranks(rf_report *report)
{
    if (report->summary->census.count > 1) {
        add_heat_map(report);
        add_bands(report);
        add_features(report);
    }
}
