#include "analysis/findings/waiting.h"

#include "analysis/findings/phrases.h"
#include "analysis/findings/victims.h"
#include "analysis/messages/mpi_calls.h"
#include "base/memory.h"
#include "base/units.h"
#include "model/selection_record.h"

#include <math.h>

#define MIN_MPI_SHARE 0.2

/* Ranks that were named together with its largest cause are taken to have caused as much. */
static double explained_part(const rf_finder *finder, const rf_wait_site *site)
{
    size_t culprits = 0;

    for (size_t i = 0; i < finder->count; i++) {
        if (rf_ranges_contain(&finder->drafts[i].culprits, site->cause.rank)) {
            culprits = RF_MAX(culprits, rf_ranges_size(&finder->drafts[i].culprits));
        }
    }
    return fmin((double)culprits * site->cause_seconds, site->seconds);
}

static bool is_guessed(const rf_diagnosis *diagnosis, uint32_t node)
{
    for (size_t i = 0; i < diagnosis->site_count; i++) {
        if (diagnosis->sites[i].kind == RF_WAIT_GUESSED && diagnosis->sites[i].node == node) {
            return true;
        }
    }
    return false;
}

/* The delay costs of a whole run add up to its waiting, but those of a part need not. */
static bool are_roots_left_out(const rf_summary *summary)
{
    double costs = rf_diagnosis_caused_seconds(&summary->diagnosis);

    return rf_selection_record_lacks(&summary->profile, RF_LACKS_REST) && costs > 0 &&
           costs < rf_diagnosis_idle_seconds(&summary->diagnosis) / 2;
}

static void examine_sites(rf_finder *finder)
{
    const rf_workload *workload = &finder->workload;
    const rf_diagnosis *diagnosis = &finder->summary->diagnosis;
    double ranks = (double)finder->summary->location_table.rank_count;
    bool names_causes = !rf_diagnosis_has_broken_chains(diagnosis);
    bool lacks_roots = are_roots_left_out(finder->summary);
    double with_roots = 0;

    for (size_t i = 0; i < finder->count; i++) {
        with_roots += finder->drafts[i].root_cost;
    }
    /* Once the roots of most waiting are named, the places where it is felt add nothing. */
    if (with_roots > rf_diagnosis_idle_seconds(diagnosis) / 2) {
        return;
    }
    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const rf_wait_site *site = &diagnosis->sites[i];
        double explained = explained_part(finder, site);
        double bound = (site->seconds - explained) / ranks;
        int32_t rank =
            names_causes && site->cause_seconds > site->seconds / 2 ? site->cause.rank : -1;

        if (!rf_wait_is(site->kind, RF_BETWEEN_RANKS) || site->kind == RF_WAIT_AT_FINALIZE ||
            !rf_finder_matters(finder, bound, RF_MIN_WAIT_SHARE) || explained > site->seconds / 2) {
            continue;
        }
        uint32_t call = rf_phrase_call_of(workload, site->node);
        rf_draft *draft =
            rf_finder_add(finder, "wait", bound, rf_finder_region_of(finder, call), rank);
        rf_buffer *text = &draft->text;

        draft->is_generic = with_roots > 0 && !lacks_roots;
        rf_buffer_print(text, "Ranks wait %s in all in ",
                        rf_units_label_seconds(site->seconds).text);
        rf_phrase_call(workload, call, text);
        if (is_guessed(diagnosis, site->node)) {
            rf_buffer_append_text(text, RF_GUESSED_MARK);
        } else if (call == site->node) {
            rf_buffer_print(text, " (%s)", rf_wait_kind_label(site->kind));
        }
        if (rank >= 0) {
            rf_buffer_print(text, ", %.0f%% of it for rank %d",
                            100 * site->cause_seconds / site->seconds, rank);
        }
        if (lacks_roots) {
            rf_buffer_append_text(text, ". Most waiting has its root outside the selection");
        }
    }
}

/*
 * By the region of the call, the MPI time that is known not to be waiting. A profile does not tell,
 * but once a slow rank is known, time in barriers is put down to it. The caller frees the sums.
 */
static double *sum_transfers(const rf_finder *finder, bool has_culprit)
{
    const rf_workload *workload = &finder->workload;
    const rf_profile *profile = &finder->summary->profile;
    const rf_diagnosis *diagnosis = &finder->summary->diagnosis;
    uint32_t *calls = rf_allocate_ids(profile->tree.count);
    double *seconds = rf_allocate_zeroed(profile->regions.count, sizeof *seconds);

    for (size_t i = 0; i < profile->tree.count; i++) {
        rf_node node = profile->tree.nodes[i];

        if (workload->kinds[i] == RF_TIME_MPI &&
            !(has_culprit &&
              rf_mpi_calls_role_of(&profile->regions.items[node.region]) == RF_CALL_BARRIER)) {
            bool is_inner = node.parent != RF_NONE && calls[node.parent] != RF_NONE;

            calls[i] = is_inner ? calls[node.parent] : node.region;
            seconds[calls[i]] += workload->node_seconds[i];
        }
    }
    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const rf_wait_site *site = &diagnosis->sites[i];

        if (rf_wait_is(site->kind, RF_BETWEEN_RANKS | RF_IS_UNEXAMINED) &&
            calls[site->node] != RF_NONE) {
            seconds[calls[site->node]] -= site->seconds;
        }
    }
    free(calls);
    return seconds;
}

static void examine_communication(rf_finder *finder, bool is_part)
{
    const rf_workload *workload = &finder->workload;
    double ranks = (double)workload->rank_count;
    double blamed = 0;

    for (size_t i = 0; i < finder->count; i++) {
        blamed += finder->drafts[i].culprits.count > 0 ? finder->drafts[i].seconds : 0;
    }
    double *transfers = sum_transfers(finder, blamed > 0);
    uint32_t heaviest = 0;
    double total = 0;

    for (uint32_t region = 0; region < finder->summary->profile.regions.count; region++) {
        total += fmax(transfers[region], 0);
        heaviest = transfers[region] > transfers[heaviest] ? region : heaviest;
    }
    double bound = fmin(total / ranks, workload->runtime - workload->busy_max);

    /* Where the waiting was not measured, it is taken to be what uneven work would cause. */
    if (!finder->summary->profile.trace_stats.has_waits) {
        bound = fmin(bound, rf_workload_total(workload, RF_TIME_MPI) / ranks -
                                fmax(workload->busy_max - workload->busy_mean, blamed));
    }
    if (rf_finder_matters(finder, bound, MIN_MPI_SHARE)) {
        rf_draft *draft = rf_finder_add(finder, "communication", bound, heaviest, -1);

        rf_buffer_print(&draft->text,
                        "Even the busiest %srank %s for only %.0f%% of %s; of the time in MPI "
                        "that nothing else explains, the largest part is in ",
                        is_part ? "selected " : "",
                        workload->thread_count > workload->rank_count ? "works" : "computes",
                        rf_units_percent(workload->busy_max, workload->runtime),
                        is_part ? "this part" : "the run");
        rf_phrase_region(workload, heaviest, &draft->text);
        draft->is_generic = true;
        draft->remedy = (rf_remedy){RF_REMEDY_IDEAL_NETWORK, RF_NONE};
    }
    free(transfers);
}

void rf_waiting_examine(rf_finder *finder)
{
    const rf_profile *profile = &finder->summary->profile;
    bool is_part = rf_selection_record_lacks(profile, RF_LACKS_REST);

    examine_sites(finder);
    /* In a part of a profile, time in MPI may be waiting for the work that was left out. */
    if (finder->workload.rank_count > 1 && (!is_part || profile->trace_stats.has_waits)) {
        examine_communication(finder, is_part);
    }
}
