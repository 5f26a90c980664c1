/* The call tree, with values for the whole run and for each cluster. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/units.h"
#include "report/html/fold.h"
#include "report/html/group_sums.h"

#include <math.h>

enum { MAX_NUMBERS = 200000, MAX_SLOTS = 50001, FEWEST_SLOTS = 400 };

typedef struct {
    rf_report *report;
    size_t cluster_count; /* that have their own values */
    size_t measure_count; /* the metrics, then the overhead if some was removed */
    bool has_gpu_group;   /* the GPU streams are the last group, and in no other */
    bool has_launches;    /* a further group has the GPUs' time on the paths that launched it */
    rf_folded_tree folded;
    rf_grouping grouping;
} tree_section;

static void weigh_launches(const rf_summary *summary, double *weights)
{
    const rf_profile *profile = &summary->profile;
    double *launched =
        rf_rank_tables_sum_inclusive(&profile->by_rank, RF_TABLE_LAUNCHES, &profile->tree);
    double total = rf_summary_device_total(summary, 0, RF_DEVICE_GPU);

    for (size_t node = 0; total > 0 && node < profile->tree.count; node++) {
        weights[node] = launched[node] / total;
    }
    free(launched);
}

/* A path matters if it is a large share of the run, or, far less, of one location. */
static double *weigh_nodes(const rf_report *report)
{
    const rf_summary *summary = report->summary;
    const rf_tree *tree = &summary->profile.tree;
    double *weights = rf_allocate_zeroed(tree->count, sizeof *weights);
    bool *additive = rf_tree_additive(tree, &summary->profile.regions);

    weigh_launches(summary, weights);
    for (size_t i = 0; i < report->metric_count; i++) {
        for (rf_device device = 0; device < RF_DEVICE_COUNT; device++) {
            double total = rf_summary_device_total(summary, report->metrics[i], device);

            for (size_t node = 0; total > 0 && node < tree->count; node++) {
                const rf_distribution *distribution =
                    rf_inclusive_of(&summary->tree, node, report->metrics[i]);
                double sum = rf_distribution_sum(distribution, device);
                double value = fmax(sum, fmin(distribution->max, sum) *
                                             (double)summary->location_table.count / 1000);

                weights[node] = fmax(weights[node], value / total);
            }
        }
    }
    for (size_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        if (!additive[node] || (parent != RF_NONE && isnan(weights[parent]))) {
            weights[node] = NAN;
        }
    }
    free(additive);
    return weights;
}

static void note_repeats(rf_report *report, const double *weights)
{
    size_t count = 0;

    for (size_t node = 0; node < report->summary->profile.tree.count; node++) {
        count += isnan(weights[node]) != 0;
    }
    if (count > 0) {
        rf_page_note(&report->page, "tree",
                     "Not drawn: %zu path%s of samples that repeat the time of the timers above "
                     "them. The table of regions has them.",
                     count, rf_plural(count));
    }
}

static void fold_tree(tree_section *self)
{
    rf_report *report = self->report;
    const rf_tree *tree = &report->summary->profile.tree;
    size_t numbers_per_slot = (1 + self->cluster_count + self->has_gpu_group + self->has_launches) *
                              (1 + 2 * self->measure_count);
    uint32_t *slots;

    if (rf_comm_is_root(report->comm)) {
        double *weights = weigh_nodes(report);

        self->folded = rf_fold_add_tree(&report->page, &report->names, tree, weights,
                                        RF_MIN(MAX_SLOTS, MAX_NUMBERS / numbers_per_slot));
        note_repeats(report, weights);
        slots = self->folded.slots;
        free(weights);
    } else {
        slots = rf_allocate_ids(tree->count);
    }
    rf_comm_broadcast(report->comm, 0, &self->folded, sizeof self->folded);
    rf_comm_broadcast(report->comm, 0, slots, tree->count * sizeof *slots);
    self->folded.slots = slots;
}

/* Group 0 starts as the locations outside the clusters, and ends as the whole run. */
static uint32_t *group_by_cluster(const tree_section *self)
{
    const rf_location_table *location_table = &self->report->summary->location_table;
    size_t cluster_count = self->cluster_count;
    uint32_t *groups = rf_allocate(location_table->count, sizeof *groups);

    for (size_t i = 0; i < location_table->count; i++) {
        int32_t cluster = location_table->locations[i].cluster;

        groups[i] = cluster >= 0 && (size_t)cluster < cluster_count ? (uint32_t)cluster + 1 : 0;
        if (location_table->locations[i].kind == RF_LOCATION_METRICS) {
            groups[i] = RF_NONE;
        } else if (location_table->locations[i].kind == RF_LOCATION_GPU && self->has_gpu_group) {
            groups[i] = (uint32_t)cluster_count + 1;
        }
    }
    return groups;
}

/* A size is what a group's sums are divided by for a mean; it is 0 where that would not be one. */
static void add_groups(const tree_section *self)
{
    static const rf_column columns[] = {{"name", RF_COLUMN_TEXT}, {"size", RF_COLUMN_INTEGER}};
    const rf_summary *summary = self->report->summary;
    const rf_location_table *location_table = &summary->location_table;
    bool are_threads = rf_location_table_compares_threads(location_table);
    size_t ranks = rf_location_table_compared_ranks(location_table);
    rf_table table = rf_table_create("tree_groups", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < location_table->count; i++) {
        ranks = location_table->locations[i].other_program ? 0 : ranks;
    }
    rf_table_put_text(&table, self->has_gpu_group ? "All threads" : "All");
    rf_table_put_size(
        &table,
        are_threads ? rf_location_table_device_population(location_table, RF_DEVICE_CPU) : ranks);
    for (size_t i = 0; i < self->cluster_count; i++) {
        size_t size = summary->clusters[i].size;
        char *name =
            rf_text_format("Cluster %zu (%s %s%s)", i, rf_units_label_count((double)size).text,
                           are_threads ? "thread" : "rank", rf_plural(size));

        rf_table_put_text(&table, name);
        rf_table_put_size(&table, size);
        free(name);
    }
    if (self->has_gpu_group) {
        rf_table_put_text(&table, "All GPU streams");
        rf_table_put_size(&table, are_threads ? 0 : ranks);
    }
    if (self->has_launches) {
        rf_table_put_text(&table, "GPU time by launching call");
        rf_table_put_size(&table, are_threads ? 0 : ranks);
    }
    rf_page_take_table(&self->report->page, &table);
}

/* Fills the first layer of the launches' group. Its calls are the pieces of work. */
static void sum_launches(const tree_section *self, size_t cell, double *sums)
{
    const rf_profile *profile = &self->report->summary->profile;
    const rf_host_share *rows = rf_rank_tables_rows(&profile->by_rank, RF_TABLE_LAUNCHES);
    double *by_node = rf_allocate_zeroed(profile->tree.count, sizeof *by_node);

    for (size_t i = 0; i < rf_rank_tables_count(&profile->by_rank, RF_TABLE_LAUNCHES); i++) {
        if (rows[i].key.node != RF_NONE) {
            by_node[rows[i].key.node] += cell == RF_CALLS ? (double)rows[i].count : rows[i].seconds;
        }
    }
    for (size_t node = profile->tree.count; node-- > 0;) {
        uint32_t parent = profile->tree.nodes[node].parent;

        if (parent != RF_NONE && cell != RF_EXCLUSIVE(0)) {
            by_node[parent] += by_node[node];
        }
        if (self->folded.slots[node] != RF_NONE) {
            sums[self->folded.slots[node]] += by_node[node];
        }
    }
    free(by_node);
}

static void add_values(tree_section *self, const char *key, const size_t *cells, size_t cell_count)
{
    rf_report *report = self->report;
    size_t group_size = cell_count * self->folded.slot_count;
    size_t count = self->grouping.group_count * group_size;
    double *sums =
        rf_group_sums_compute(report->comm, report->summary, &self->grouping, cells, cell_count);

    for (size_t i = group_size; i < (1 + self->cluster_count) * group_size; i++) {
        sums[i % group_size] += sums[i];
    }
    if (self->has_launches) {
        sum_launches(self, cells[0], sums + count - group_size);
    }
    rf_page_add_numbers(&report->page, key, sums, count, RF_PAGE_DIGITS);
    free(sums);
}

static void add_measures(tree_section *self, const char *key, bool is_inclusive)
{
    const rf_report *report = self->report;
    size_t *cells = rf_sections_cells(report, is_inclusive);

    for (size_t i = 0; i < report->metric_count; i++) {
        /* What does not add up has no widths. No entry has a cell with this number. */
        if (!rf_metric_is_sum(&report->summary->profile.metrics.items[report->metrics[i]])) {
            cells[i] = SIZE_MAX;
        }
    }
    cells[report->metric_count] =
        RF_INCLUSIVE(report->summary->profile.metrics.count) + !is_inclusive;
    add_values(self, key, cells, self->measure_count);
    free(cells);
}

/* With many metrics, the values of all clusters would leave no room for the paths. */
static size_t count_clusters(rf_report *report, size_t measure_count)
{
    size_t all = report->summary->cluster_count;
    size_t groups = MAX_NUMBERS / FEWEST_SLOTS / (1 + 2 * measure_count);
    size_t room = RF_MIN(RF_MAX(groups, 1) - 1, RF_REPORT_CLUSTERS);

    if (all > 1 && all > room) {
        rf_page_note(&report->page, "tree",
                     "%zu of %zu clusters can be chosen here; --ranks makes a report of any other.",
                     room, all);
    }
    return all > 1 ? RF_MIN(all, room) : 0;
}

void rf_sections_tree(rf_report *report)
{
    const rf_summary *summary = report->summary;
    size_t measure_count = report->metric_count + (summary->profile.overhead.removed > 0);
    tree_section self = {report, count_clusters(report, measure_count), measure_count,
                         rf_location_table_has_both_devices(&summary->location_table)};
    uint32_t *groups = group_by_cluster(&self);

    self.has_launches =
        rf_comm_any(report->comm, rf_rank_tables_have_launches(&summary->profile.by_rank));
    fold_tree(&self);
    self.grouping = (rf_grouping){true, self.folded.slots, self.folded.slot_count, groups,
                                  1 + self.cluster_count + self.has_gpu_group + self.has_launches};
    add_groups(&self);
    add_values(&self, "tree_calls", (const size_t[]){RF_CALLS}, 1);
    add_measures(&self, "tree_inclusive", true);
    add_measures(&self, "tree_exclusive", false);
    free(self.folded.slots);
    free(groups);
}
