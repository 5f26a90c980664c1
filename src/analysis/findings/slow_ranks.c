#include "analysis/findings/slow_ranks.h"

#include "analysis/findings/phrases.h"
#include "analysis/findings/victims.h"
#include "base/memory.h"

#include <math.h>

#define MIN_HOST_RATIO 1.1

/* A host is to blame only if all its ranks are slow, no slow rank lives elsewhere, and all
 * hosts are known. */
static void find_hosts(const rf_workload *workload, rf_slow_ranks *ranks)
{
    rf_strings hosts = {0};
    const char *first_host = NULL;
    bool is_explained = true;

    for (size_t i = 0; i < workload->rank_count; i++) {
        const char *host = workload->ranks[i].host;

        if (rf_ranges_contain(&ranks->slow.numbers, workload->rank_numbers[i])) {
            rf_strings_add(&hosts, rf_span_of(host));
            first_host = first_host ? first_host : host;
        }
        is_explained &= *host != '\0';
    }
    for (size_t i = 0; i < workload->rank_count; i++) {
        is_explained &= rf_ranges_contain(&ranks->slow.numbers, workload->rank_numbers[i]) ||
                        rf_strings_find(&hosts, rf_span_of(workload->ranks[i].host)) == RF_NONE;
    }
    if (is_explained) {
        ranks->host_count = hosts.count;
        ranks->first_host = first_host;
    }
    rf_strings_release(&hosts);
}

rf_slow_ranks rf_slow_ranks_find(const rf_finder *finder, uint32_t region, const double *seconds)
{
    const rf_workload *workload = &finder->workload;
    rf_slow_ranks ranks = {region,
                           rf_outliers_find(seconds, workload->rank_numbers, workload->rank_count)};

    if (ranks.slow.count == 0) {
        return ranks;
    }
    find_hosts(workload, &ranks);
    double min_ratio = rf_slow_ranks_blame_hosts(&ranks) ? MIN_HOST_RATIO : RF_MIN_RATIO;

    /* More work in one region costs nothing where a rank has as much less in others. */
    double lead =
        fmin(ranks.slow.excess, workload->ranks[ranks.slow.slowest].busy - workload->busy_mean);

    if (rf_outliers_stand_out(&ranks.slow, min_ratio, workload->sample_seconds) &&
        rf_finder_matters(finder, lead, RF_MIN_SHARE)) {
        double mean = seconds[ranks.slow.slowest] - ranks.slow.excess;
        double *savings = rf_allocate(workload->rank_count, sizeof *savings);

        for (size_t i = 0; i < workload->rank_count; i++) {
            savings[i] = seconds[i] - mean;
        }
        /* Where that alone gains little, the other ranks' work can move to the slow one. */
        ranks.bound = fmax(rf_workload_bound(workload, savings), lead);
        ranks.may_take_turns =
            rf_finder_matters(finder, rf_workload_beyond_bound(workload, savings), RF_MIN_SHARE);
        free(savings);
    }
    return ranks;
}

/* Returns whether it is in the singular. */
static bool print_subject(const rf_slow_ranks *ranks, rf_buffer *out)
{
    if (!rf_slow_ranks_blame_hosts(ranks)) {
        rf_phrase_numbers("Rank", &ranks->slow.numbers, out);
        if (ranks->host_count == 1) {
            rf_buffer_print(out, ", alone on host %s,", ranks->first_host);
        }
        return ranks->slow.count == 1;
    }
    rf_buffer_print(out, "Host %s", ranks->first_host);
    if (ranks->host_count > 1) {
        rf_buffer_print(out, " and %zu more", ranks->host_count - 1);
    }
    rf_phrase_numbers(" (rank", &ranks->slow.numbers, out);
    rf_buffer_append_text(out, ")");
    return ranks->host_count == 1;
}

/* All the work is balanced as one call of the program's outermost region, if it has one. */
static rf_remedy remedy_for(const rf_finder *finder, uint32_t region)
{
    const rf_tree *tree = &finder->summary->profile.tree;

    if (region != RF_NONE) {
        return (rf_remedy){RF_REMEDY_BALANCE, region};
    }
    for (size_t node = 1; node < tree->count; node++) {
        if (tree->nodes[node].parent == RF_NONE) {
            return (rf_remedy){0};
        }
    }
    return finder->workload.thread_count > finder->workload.rank_count
               ? (rf_remedy){0}
               : (rf_remedy){RF_REMEDY_BALANCE, tree->nodes[0].region, true};
}

void rf_slow_ranks_report(rf_finder *finder, const rf_slow_ranks *ranks)
{
    const rf_workload *workload = &finder->workload;
    const rf_ranges *numbers = &ranks->slow.numbers;
    const char *kind = ranks->region == RF_NONE ? "slow_rank" : "imbalance";
    rf_draft *draft =
        rf_finder_add(finder, rf_slow_ranks_blame_hosts(ranks) ? "slow_host" : kind, ranks->bound,
                      ranks->region, workload->rank_numbers[ranks->slow.slowest]);
    rf_lead_words words = {
        .region = ranks->region,
        .doing = workload->thread_count > workload->rank_count ? "outside MPI" : "computing",
        .others = "the others",
        .unit = ranks->is_threaded ? " a thread" : "",
        .is_singular = print_subject(ranks, &draft->text),
    };

    rf_phrase_lead(workload, &ranks->slow, words, &draft->text);
    draft->may_take_turns = ranks->may_take_turns;
    for (size_t i = 0; i < numbers->count; i++) {
        rf_ranges_add(&draft->culprits, numbers->items[i].first, numbers->items[i].last);
    }
    if (finder->has_teams || !ranks->is_threaded) {
        draft->remedy = remedy_for(finder, ranks->region);
    }
    rf_victims_describe(finder, draft, words.is_singular);
}
