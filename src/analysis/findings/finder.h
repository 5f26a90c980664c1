/* What the kinds of finding share: the run's workload, the findings so far, and what matters. */
#ifndef RF_ANALYSIS_FINDINGS_FINDER_H
#define RF_ANALYSIS_FINDINGS_FINDER_H

#include "analysis/findings/workload.h"

/* Shares of the run time below which a gain is taken for noise. */
#define RF_MIN_SHARE 0.03
#define RF_MIN_WAIT_SHARE 0.05

/* A rank or thread counts as slow if it takes this many times as long as the rest. */
#define RF_MIN_RATIO 1.25

/* A finding whose text and rank among the others are not yet final. */
typedef struct {
    const char *kind;
    double seconds;  /* of run time to gain: an upper bound, until a replay has predicted them */
    uint32_t region; /* or RF_NONE */
    int32_t rank;    /* the most to blame, or -1 */
    rf_buffer text;  /* without its full stop */

    rf_ranges culprits; /* the ranks that it blames for the waiting of others */
    bool is_generic;    /* it names no cause, and so comes after all that do */
    double root_cost;   /* the seconds of waiting whose root its text names */

    rf_remedy remedy;    /* for a replay to try; all zeros is none */
    bool names_one_path; /* of a region that has much of its time on others too */
    bool repeats_time;   /* its remedy changes time that another draft's remedy changes too */
    bool spans_levels;   /* much of its gain needs work moved between both ranks and threads */
    bool may_take_turns; /* the totals allow it, and the gain would then exceed the bound */
    bool is_predicted;
    bool is_dropped; /* since the replay found nothing to gain */
} rf_draft;

typedef struct {
    const rf_comm *comm;
    const rf_summary *summary;
    rf_workload workload;

    bool has_teams;    /* the trace shows how threads wait for each other, so a replay can follow */
    bool is_host_slow; /* in more than one region */
    double *explained_barrier; /* by rank: its threads' mean time in barriers that has a cause */

    /* Those that rest on the diagnosis's sites or root causes are on the first process alone. */
    rf_draft *drafts;
    size_t count;
    size_t capacity;
} rf_finder;

/*
 * Returns whether `seconds` is at least `min_share` of the run time, and more than a few samples.
 */
bool rf_finder_matters(const rf_finder *finder, double seconds, double min_share);

/* Returns the new draft, for its text to be written. It stays in place until the next is added. */
rf_draft *rf_finder_add(rf_finder *finder, const char *kind, double bound, uint32_t region,
                        int32_t rank);

static inline uint32_t rf_finder_region_of(const rf_finder *finder, uint32_t node)
{
    return finder->summary->profile.tree.nodes[node].region;
}

#endif
