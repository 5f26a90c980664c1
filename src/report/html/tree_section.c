/* The call tree, with values for the whole run and for each cluster. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "report/html/fold.h"
#include "report/html/group_sums.h"

#include <math.h>

enum { MOST_NUMBERS = 200000, MOST_SLOTS = 50001, FEWEST_SLOTS = 400 };

typedef struct {
    rf_report *report;
    size_t cluster_count; /* that have their own values */
    size_t measure_count; /* the metrics, then the overhead if some was removed */
    rf_folded_tree folded;
    rf_grouping grouping;
} tree_section;

/* A path matters if it is a large share of the run, or, far less, of one location. */
static double *weigh_nodes(const rf_report *report)
{
    const rf_summary *summary = report->summary;
    const rf_tree *tree = &summary->profile.tree;
    double *weights = rf_allocate_zeroed(tree->count, sizeof *weights);
    bool *additive = rf_tree_additive(tree, &summary->profile.regions);

    for (size_t i = 0; i < report->metric_count; i++) {
        double total = rf_summary_total(summary, report->metrics[i]);

        for (size_t node = 0; total > 0 && node < tree->count; node++) {
            const rf_spread *spread = rf_inclusive_of(&summary->tree, node, report->metrics[i]);
            double value = fmax(spread->sum, spread->max * (double)summary->census.count / 1000);

            weights[node] = fmax(weights[node], value / total);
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
    size_t numbers_per_slot = (1 + self->cluster_count) * (1 + 2 * self->measure_count);
    uint32_t *slots;

    if (rf_comm_is_first(report->comm)) {
        double *weights = weigh_nodes(report);

        self->folded = rf_page_add_folded_tree(&report->page, &report->names, tree, weights,
                                               RF_MIN(MOST_SLOTS, MOST_NUMBERS / numbers_per_slot));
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
static uint32_t *group_by_cluster(const rf_census *census, size_t cluster_count)
{
    uint32_t *groups = rf_allocate(census->count, sizeof *groups);

    for (size_t i = 0; i < census->count; i++) {
        int32_t cluster = census->locations[i].cluster;

        groups[i] = cluster >= 0 && (size_t)cluster < cluster_count ? (uint32_t)cluster + 1 : 0;
    }
    return groups;
}

static void add_values(tree_section *self, const char *key, const size_t *cells, size_t cell_count)
{
    rf_report *report = self->report;
    size_t group_size = cell_count * self->folded.slot_count;
    size_t count = self->grouping.group_count * group_size;
    double *sums =
        rf_sum_groups(report->comm, &report->summary->profile, &self->grouping, cells, cell_count);

    for (size_t i = group_size; i < count; i++) {
        sums[i % group_size] += sums[i];
    }
    rf_page_add_numbers(&report->page, key, sums, count, RF_PAGE_DIGITS);
    free(sums);
}

static void add_measures(tree_section *self, const char *key, bool is_inclusive)
{
    const rf_report *report = self->report;
    size_t *cells = rf_report_cells(report, is_inclusive);

    cells[report->metric_count] =
        RF_INCLUSIVE(report->summary->profile.metrics.count) + !is_inclusive;
    add_values(self, key, cells, self->measure_count);
    free(cells);
}

/* With many metrics, the values of all clusters would leave no room for the paths. */
static size_t count_clusters(rf_report *report, size_t measure_count)
{
    size_t all = report->summary->cluster_count;
    size_t groups = MOST_NUMBERS / FEWEST_SLOTS / (1 + 2 * measure_count);
    size_t room = RF_MIN(RF_MAX(groups, 1) - 1, RF_REPORT_CLUSTERS);

    if (all > 1 && all > room) {
        rf_page_note(&report->page, "tree",
                     "%zu of %zu clusters can be chosen here; --ranks makes a report of any other.",
                     room, all);
    }
    return all > 1 ? RF_MIN(all, room) : 0;
}

void rf_report_tree(rf_report *report)
{
    const rf_summary *summary = report->summary;
    size_t measure_count = report->metric_count + (summary->profile.overhead.removed > 0);
    tree_section self = {report, count_clusters(report, measure_count), measure_count};
    uint32_t *groups = group_by_cluster(&summary->census, self.cluster_count);

    fold_tree(&self);
    self.grouping = (rf_grouping){true, self.folded.slots, self.folded.slot_count, groups,
                                  1 + self.cluster_count};
    add_values(&self, "tree_calls", (const size_t[]){RF_CALLS}, 1);
    add_measures(&self, "tree_inclusive", true);
    add_measures(&self, "tree_exclusive", false);
    free(self.folded.slots);
    free(groups);
}
