#include "analysis/findings/idle_gpus.h"

#include "analysis/findings/phrases.h"
#include "base/units.h"
#include "model/gpu_regions.h"
#include "model/selection_record.h"

#include <math.h>

/* A call is named if it holds the first share of the starved time, or failing that the second. */
#define MAIN_SHARE (1.0 / 3)
#define MINOR_SHARE 0.1

static bool is_profiler_step(const rf_profile *profile, uint32_t node)
{
    return strcmp(profile->regions.items[profile->tree.nodes[node].region].name,
                  RF_PROFILER_STEP) == 0;
}

/* Of the calls that have enough `seconds` and no callee that has, the one with most; or RF_NONE. */
static uint32_t find_host_call(const rf_profile *profile, const double *seconds, double least)
{
    const rf_tree *tree = &profile->tree;
    bool *has_callee = rf_allocate_zeroed(tree->count, sizeof *has_callee);
    uint32_t found = RF_NONE;

    for (uint32_t node = (uint32_t)tree->count; node-- > 0;) {
        if (seconds[node] < least) {
            continue;
        }
        if (tree->nodes[node].parent != RF_NONE) {
            has_callee[tree->nodes[node].parent] = true;
        }
        if (!has_callee[node] && !is_profiler_step(profile, node) &&
            (found == RF_NONE || seconds[node] >= seconds[found])) {
            found = node;
        }
    }
    free(has_callee);
    return found;
}

static double exclusive_in(const rf_rank_tables *tables, uint32_t node)
{
    const rf_host_share *rows = rf_rank_tables_rows(tables, RF_TABLE_STARVATION);
    double seconds = 0;

    for (size_t i = 0; i < rf_rank_tables_count(tables, RF_TABLE_STARVATION); i++) {
        seconds += rows[i].key.node == node ? rows[i].seconds : 0;
    }
    return seconds;
}

static double outside_calls(const rf_profile *profile)
{
    const rf_host_share *rows = rf_rank_tables_rows(&profile->by_rank, RF_TABLE_STARVATION);
    double seconds = 0;

    for (size_t i = 0; i < rf_rank_tables_count(&profile->by_rank, RF_TABLE_STARVATION); i++) {
        uint32_t node = rows[i].key.node;

        seconds += node == RF_NONE || is_profiler_step(profile, node) ? rows[i].seconds : 0;
    }
    return seconds;
}

/* `total` is the starved time of all ranks. */
static void print_host_call(const rf_finder *finder, double total, rf_draft *draft)
{
    const rf_profile *profile = &finder->summary->profile;
    double *seconds =
        rf_rank_tables_sum_inclusive(&profile->by_rank, RF_TABLE_STARVATION, &profile->tree);
    double outside = outside_calls(profile);
    const char *whole = rf_rank_tables_count(&profile->by_rank, RF_TABLE_GPU) > 1
                            ? "such idling on all ranks"
                            : "that";
    uint32_t node = find_host_call(profile, seconds, MAIN_SHARE * total);

    if (node == RF_NONE) {
        node = find_host_call(profile, seconds, MINOR_SHARE * total);
    }
    if (outside >= MAIN_SHARE * total && (node == RF_NONE || outside > seconds[node])) {
        rf_buffer_print(&draft->text,
                        ". For %.0f%% of %s the launching thread is in no operator or annotation",
                        rf_units_percent(outside, total), whole);
    } else if (node == RF_NONE) {
        rf_buffer_append_text(&draft->text, ". That is spread over many calls of the host");
    } else {
        draft->region = rf_finder_region_of(finder, node);
        rf_buffer_print(&draft->text, ". For %.0f%% of %s the host is in ",
                        rf_units_percent(seconds[node], total), whole);
        rf_phrase_call(&finder->workload, node, &draft->text);
        if (2 * exclusive_in(&profile->by_rank, node) < seconds[node]) {
            rf_buffer_append_text(&draft->text, ", mostly in smaller calls below it");
        }
    }
    free(seconds);
}

static void examine_starvation(rf_finder *finder, const rf_gpu_breakdown *rows, size_t count)
{
    const rf_gpu_breakdown *worst = rows;

    for (size_t i = 0; i < count; i++) {
        worst = rows[i].starved > worst->starved ? &rows[i] : worst;
    }
    if (!rf_finder_matters(finder, worst->starved, RF_MIN_WAIT_SHARE)) {
        return;
    }
    rf_gpu_breakdown mean = rf_rank_tables_mean_breakdown(&finder->summary->profile.by_rank);
    rf_draft *draft =
        rf_finder_add(finder, "starved_gpu", worst->starved, RF_NONE, worst->key.rank);

    rf_buffer_print(&draft->text,
                    "The GPU of rank %d idles for %s, or %.0f%% of its time, because its host has "
                    "not yet launched the next work",
                    worst->key.rank, rf_units_label_seconds(worst->starved).text,
                    rf_units_percent(worst->starved, worst->span - worst->paused));
    if (count > 1) {
        rf_buffer_print(&draft->text, "; the mean rank's does for %s",
                        rf_units_label_seconds(mean.starved).text);
    }
    print_host_call(finder, mean.starved * (double)count, draft);
}

static double waiting_of(const rf_rank_tables *tables, int32_t rank)
{
    const rf_straggler *rows = rf_rank_tables_rows(tables, RF_TABLE_STRAGGLERS);

    for (size_t i = 0; i < rf_rank_tables_count(tables, RF_TABLE_STRAGGLERS); i++) {
        if (rows[i].key.rank == rank) {
            return rows[i].waited;
        }
    }
    return 0;
}

/* The other ranks have more only because they wait, which is the straggler's doing. */
static void examine_communication(rf_finder *finder, const rf_gpu_breakdown *rows, size_t count)
{
    const rf_gpu_breakdown *least = rows;

    for (size_t i = 0; i < count; i++) {
        least =
            rf_gpu_breakdown_exposed(&rows[i]) < rf_gpu_breakdown_exposed(least) ? &rows[i] : least;
    }
    const rf_profile *profile = &finder->summary->profile;
    double exposed = rf_gpu_breakdown_exposed(least);

    /* Ranks take turns at being last, so even this one waits, and no overlap would mend that. */
    double waited = waiting_of(&profile->by_rank, least->key.rank);
    double bound = fmin(exposed, least->communication - waited);

    if (!rf_finder_matters(finder, bound, RF_MIN_WAIT_SHARE)) {
        return;
    }
    rf_draft *draft = rf_finder_add(finder, "exposed_communication", bound, RF_NONE, -1);

    rf_buffer_print(&draft->text,
                    "No computing hides %s of the %s for which the GPU of rank %d "
                    "communicates",
                    rf_units_label_seconds(exposed).text,
                    rf_units_label_seconds(least->communication).text, least->key.rank);
    if (count > 1) {
        rf_buffer_print(&draft->text, ", and no other %srank has less",
                        rf_selection_record_lacks(profile, RF_LACKS_REST) ? "selected " : "");
    }
    if (waited > 0) {
        rf_buffer_print(&draft->text, ". It waits for other ranks in %s of its communication",
                        rf_units_label_seconds(waited).text);
    } else if (count == 1) {
        rf_buffer_append_text(&draft->text,
                              ". That includes its waiting for the ranks not analysed");
    }
}

static void examine_copies(rf_finder *finder, const rf_gpu_breakdown *rows, size_t count)
{
    const rf_gpu_breakdown *worst = rows;
    double longest = 0;

    for (size_t i = 0; i < count; i++) {
        double copying = rows[i].non_compute - rf_gpu_breakdown_exposed(&rows[i]);

        worst = copying > longest ? &rows[i] : worst;
        longest = fmax(longest, copying);
    }
    if (rf_finder_matters(finder, longest, RF_MIN_WAIT_SHARE)) {
        rf_draft *draft =
            rf_finder_add(finder, "exposed_copies", longest, RF_NONE, worst->key.rank);

        rf_buffer_print(&draft->text,
                        "The GPU of rank %d only copies or sets memory for %s, or %.0f%% of its "
                        "time, with no kernel running beside that",
                        worst->key.rank, rf_units_label_seconds(longest).text,
                        rf_units_percent(longest, worst->span - worst->paused));
    }
}

void rf_idle_gpus_examine(rf_finder *finder)
{
    const rf_rank_tables *tables = &finder->summary->profile.by_rank;
    size_t count = rf_rank_tables_count(tables, RF_TABLE_GPU);

    if (count > 0) {
        examine_starvation(finder, rf_rank_tables_rows(tables, RF_TABLE_GPU), count);
        examine_communication(finder, rf_rank_tables_rows(tables, RF_TABLE_GPU), count);
        examine_copies(finder, rf_rank_tables_rows(tables, RF_TABLE_GPU), count);
    }
}
