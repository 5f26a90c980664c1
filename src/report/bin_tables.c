#include "report/bin_tables.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

typedef struct {
    uint32_t region;
    int32_t rank;
    int32_t thread;
    double amount;
} region_amount;

static int compare_by_region(const void *context, uint32_t a, uint32_t b)
{
    const region_amount *items = context;

    return RF_COMPARE(items[a].region, items[b].region);
}

static rf_buffer gather_amounts(const rf_comm *comm, const rf_profile *profile, size_t cell)
{
    rf_buffer all = {0};

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        for (size_t entry = 0; entry < location->flat.count; entry++) {
            region_amount item = {location->flat.index[entry], location->facts.rank,
                                  location->facts.thread,
                                  rf_values_cells(&location->flat, entry)[cell]};

            if (!isnan(item.amount)) {
                rf_buffer_append(&all, &item, sizeof item);
            }
        }
    }
    rf_comm_gather(comm, &all);
    return all;
}

rf_table rf_bin_tables_of_regions(const rf_comm *comm, const rf_profile *profile, size_t metric,
                                  bool is_inclusive, rf_binning binning)
{
    const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},
        {"module", RF_COLUMN_TEXT},
        {"rank", RF_COLUMN_INTEGER},
        {"thread", RF_COLUMN_INTEGER},
        {"amount", RF_COLUMN_REAL, profile->metrics.items[metric].unit},
        {"cluster", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("bins", columns, RF_COUNT_OF(columns));
    rf_buffer all =
        gather_amounts(comm, profile, is_inclusive ? RF_INCLUSIVE(metric) : RF_EXCLUSIVE(metric));
    const region_amount *items = (const region_amount *)all.data;
    size_t count = all.length / sizeof *items;
    uint32_t *order = rf_sort_order(count, compare_by_region, items);
    double *amounts = rf_allocate(count, sizeof *amounts);

    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && compare_by_region(items, order[first], order[end]) == 0; end++) {
            amounts[end] = items[order[end]].amount;
        }
        size_t *bins = rf_binning_apply(binning, amounts + first, end - first);

        for (size_t i = first; i < end; i++) {
            region_amount item = items[order[i]];

            rf_table_put_text(&table, profile->regions.items[item.region].name);
            rf_table_put_text(&table, profile->regions.items[item.region].module);
            rf_table_put_integer(&table, item.rank);
            rf_table_put_integer(&table, item.thread);
            rf_table_put_real(&table, item.amount);
            rf_table_put_size(&table, bins[i - first]);
        }
        free(bins);
    }
    free(amounts);
    free(order);
    rf_buffer_release(&all);
    return table;
}

static int compare_resources(const void *context, uint32_t first, uint32_t second)
{
    const rf_perun_resource *a = (const rf_perun_resource *)context + first;
    const rf_perun_resource *b = (const rf_perun_resource *)context + second;

    return a->uid != b->uid ? strcmp(a->uid, b->uid) : RF_COMPARE(a->amount, b->amount);
}

/* Equal texts of one file have one address. */
static bool are_of_one_kind(const rf_perun_resource *a, const rf_perun_resource *b)
{
    return a->uid == b->uid && a->type == b->type && a->subtype == b->subtype;
}

rf_table rf_bin_tables_of_resources(const rf_perun_resources *resources, rf_binning binning)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},        {"type", RF_COLUMN_TEXT},   {"subtype", RF_COLUMN_TEXT},
        {"resource", RF_COLUMN_INTEGER}, {"amount", RF_COLUMN_REAL}, {"cluster", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("bins", columns, RF_COUNT_OF(columns));
    const rf_perun_resource *items = resources->items;
    size_t count = resources->count;
    uint32_t *order = rf_sort_order(count, compare_resources, items);
    double *amounts = rf_allocate(count, sizeof *amounts);

    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && are_of_one_kind(&items[order[first]], &items[order[end]]); end++) {
            amounts[end] = items[order[end]].amount;
        }
        size_t *bins = rf_binning_apply(binning, amounts + first, end - first);

        for (size_t i = first; i < end; i++) {
            rf_table_put_text(&table, items[order[i]].uid);
            rf_table_put_text(&table, items[order[i]].type);
            rf_table_put_text(&table, items[order[i]].subtype);
            rf_table_put_size(&table, order[i]);
            rf_table_put_real(&table, amounts[i]);
            rf_table_put_size(&table, bins[i - first]);
        }
        free(bins);
    }
    free(amounts);
    free(order);
    return table;
}
