#include "analysis/findings/roots.h"

#include "analysis/findings/phrases.h"
#include "base/memory.h"
#include "base/units.h"

#include <math.h>

enum { MAX_ROOTS = 4 };

/* A call path with this share of a region's time stands for the region. */
#define MAIN_PATH_SHARE 0.8

/* The computing in and below each call path, and in each region. */
typedef struct {
    double *below_node;
    double *below_region;
    double *in_region;
} work_sums;

static work_sums sum_work(const rf_workload *workload)
{
    const rf_profile *profile = &workload->summary->profile;
    work_sums sums = {rf_allocate_zeroed(profile->tree.count, sizeof(double)),
                      rf_allocate_zeroed(profile->regions.count, sizeof(double)),
                      rf_allocate_zeroed(profile->regions.count, sizeof(double))};

    for (size_t i = profile->tree.count; i-- > 0;) {
        rf_node node = profile->tree.nodes[i];
        double own = rf_time_is_computing(workload->kinds[i]) ? workload->node_seconds[i] : 0;

        sums.below_node[i] += own;
        sums.below_region[node.region] += sums.below_node[i];
        sums.in_region[node.region] += own;
        if (node.parent != RF_NONE) {
            sums.below_node[node.parent] += sums.below_node[i];
        }
    }
    return sums;
}

/*
 * A replay changes regions, not call paths. Where a function has many callers, the one that does
 * little else than call it stands for the path.
 */
static rf_remedy remedy_for(const rf_finder *finder, const work_sums *sums, uint32_t node)
{
    const rf_node *nodes = finder->summary->profile.tree.nodes;
    double own = finder->workload.node_seconds[node];
    bool needs_caller = own < MAIN_PATH_SHARE * sums->in_region[nodes[node].region] &&
                        finder->workload.kinds[node] == RF_TIME_SERIAL;

    for (uint32_t caller = nodes[node].parent;
         needs_caller && caller != RF_NONE && own >= MAIN_PATH_SHARE * sums->below_node[caller];
         caller = nodes[caller].parent) {
        if (own >= MAIN_PATH_SHARE * sums->below_region[nodes[caller].region]) {
            return (rf_remedy){RF_REMEDY_BALANCE, nodes[caller].region, true};
        }
    }
    return (rf_remedy){RF_REMEDY_BALANCE, nodes[node].region};
}

static rf_draft *find_draft(const rf_finder *finder, rf_remedy remedy)
{
    for (size_t i = 0; i < finder->count; i++) {
        rf_draft *draft = &finder->drafts[i];

        if (draft->remedy.kind == remedy.kind && draft->remedy.region == remedy.region &&
            draft->remedy.is_inclusive == remedy.is_inclusive) {
            return draft;
        }
    }
    return NULL;
}

static bool has_main_culprit(const rf_root_cause *root)
{
    return root->rank_direct + root->rank_indirect >=
           MAIN_PATH_SHARE * (root->direct + root->indirect);
}

static void print_ranks(const rf_finder *finder, const rf_root_cause *root, rf_buffer *out)
{
    if (!has_main_culprit(root)) {
        rf_buffer_print(out, " on %s ranks (most on rank %d)",
                        rf_units_label_count(root->rank_count).text, root->rank);
    } else if (finder->summary->location_table.rank_count > 1) {
        rf_buffer_print(out, " on rank %d", root->rank);
    }
}

static void print_cost(const rf_root_cause *root, rf_buffer *out)
{
    bool is_alone = has_main_culprit(root);
    double indirect = is_alone ? root->rank_indirect : root->indirect;
    double cost = indirect + (is_alone ? root->rank_direct : root->direct);

    rf_buffer_print(out, " is the root of %s of waiting, ", rf_units_label_seconds(cost).text);
    if (rf_units_percent(indirect, cost) < 1) {
        rf_buffer_append_text(out, "all of it directly");
    } else {
        rf_buffer_print(out, "%.0f%% of it passed on through others",
                        rf_units_percent(indirect, cost));
    }
}

static void report(rf_finder *finder, const work_sums *sums, const rf_root_cause *root)
{
    const rf_workload *workload = &finder->workload;
    uint32_t region = rf_finder_region_of(finder, root->node);
    rf_remedy remedy = remedy_for(finder, sums, root->node);
    bool is_main_path =
        workload->node_seconds[root->node] >= MAIN_PATH_SHARE * sums->in_region[region];
    rf_draft *draft = find_draft(finder, remedy);
    rf_draft *whole = find_draft(finder, (rf_remedy){RF_REMEDY_BALANCE, region});

    if (draft && draft->root_cost > 0) {
        return;
    }
    if (draft && !is_main_path) {
        /* The lead that the draft names may lie on the region's other paths. */
        rf_buffer_append_text(&draft->text, ". Of its call paths, ");
        rf_phrase_call(workload, root->node, &draft->text);
        print_ranks(finder, root, &draft->text);
    } else if (draft) {
        uint32_t caller = workload->summary->profile.tree.nodes[root->node].parent;

        rf_buffer_append_text(&draft->text, caller == RF_NONE ? ". Running" : ". Called from ");
        if (caller != RF_NONE) {
            rf_phrase_region(workload, rf_finder_region_of(finder, caller), &draft->text);
        }
        print_ranks(finder, root, &draft->text);
        rf_buffer_append_text(&draft->text, ", it");
    } else {
        /* The finding on a region that is called from many places says less than this one. */
        if (whole && whole->root_cost == 0) {
            whole->is_generic = true;
        }
        bool repeats_time = whole && !whole->is_generic;

        /* The run gains no more than was waited, or than the path takes. */
        double bound = fmin(fmin(root->direct + root->indirect, workload->node_seconds[root->node]),
                            workload->runtime - workload->computing_mean);

        draft = rf_finder_add(finder, "root_cause", bound, region, root->rank);
        draft->remedy = remedy;
        draft->repeats_time = repeats_time;
        /* A correction of a stored summary may have taken all the time of the path. */
        draft->is_dropped = bound <= 0;
        draft->names_one_path = !is_main_path && remedy.region == region;
        rf_ranges_add(&draft->culprits, root->rank, root->rank);
        rf_buffer_append_text(&draft->text, "The call path ");
        rf_phrase_call(workload, root->node, &draft->text);
        print_ranks(finder, root, &draft->text);
    }
    print_cost(root, &draft->text);
    draft->root_cost = root->direct + root->indirect;
}

void rf_roots_examine(rf_finder *finder)
{
    const rf_workload *workload = &finder->workload;
    const rf_diagnosis *diagnosis = &finder->summary->diagnosis;

    if (diagnosis->root_cause_count == 0 || finder->is_host_slow ||
        rf_diagnosis_has_broken_chains(diagnosis)) {
        return;
    }
    work_sums sums = sum_work(workload);

    for (size_t i = 0, count = 0; i < diagnosis->root_cause_count && count < MAX_ROOTS; i++) {
        const rf_root_cause *root = &diagnosis->root_causes[i];
        rf_time_kind kind = workload->kinds[root->node];
        size_t sharers = kind == RF_TIME_PARALLEL ? workload->thread_count : workload->rank_count;

        if (rf_time_is_computing(kind) &&
            rf_finder_matters(finder, (root->direct + root->indirect) / (double)sharers,
                              RF_MIN_WAIT_SHARE)) {
            report(finder, &sums, root);
            count++;
        }
    }
    free(sums.below_node);
    free(sums.below_region);
    free(sums.in_region);
}
