#include "analysis/findings/findings.h"

#include "analysis/findings/idle_gpus.h"
#include "analysis/findings/imbalance.h"
#include "analysis/findings/polling.h"
#include "analysis/findings/promises.h"
#include "analysis/findings/roots.h"
#include "analysis/findings/stragglers.h"
#include "analysis/findings/threading.h"
#include "analysis/findings/trials.h"
#include "analysis/findings/waiting.h"
#include "base/memory.h"
#include "base/sort.h"
#include "model/gpu_regions.h"

enum { MAX_FINDINGS = 6 };

/* Causes come before the places where they are felt. The least specific finding is the last. */
static int tier_of(const rf_draft *draft)
{
    if (draft->is_dropped) {
        return 3;
    }
    return draft->is_generic + (strcmp(draft->kind, "communication") == 0);
}

static int compare_drafts(const void *context, uint32_t first, uint32_t second)
{
    const rf_draft *a = (const rf_draft *)context + first;
    const rf_draft *b = (const rf_draft *)context + second;

    return tier_of(a) != tier_of(b) ? RF_COMPARE(tier_of(a), tier_of(b))
                                    : RF_COMPARE(b->seconds, a->seconds);
}

static void keep_best(const rf_finder *finder, rf_diagnosis *diagnosis)
{
    uint32_t *order = rf_sort_order(finder->count, compare_drafts, finder->drafts);

    diagnosis->findings = rf_allocate(MAX_FINDINGS, sizeof *diagnosis->findings);
    for (size_t i = 0;
         i < RF_MIN(finder->count, MAX_FINDINGS) && !finder->drafts[order[i]].is_dropped; i++) {
        rf_draft *draft = &finder->drafts[order[i]];

        diagnosis->findings[diagnosis->finding_count++] =
            (rf_finding){draft->kind,    rf_text_format("%s.", rf_buffer_text(&draft->text)),
                         draft->seconds, draft->region,
                         draft->rank,    draft->is_predicted};
    }
    free(order);
}

/* Collective. */
static void examine(rf_finder *finder)
{
    /* Where hosts wait for GPUs, the time outside MPI does not tell who is slow. */
    bool can_compare = finder->workload.rank_count > 0 &&
                       !rf_gpu_regions_hide_waits(&finder->summary->profile.regions);

    if (can_compare) {
        rf_imbalance_examine(finder);
        rf_threading_examine(finder);
        rf_polling_examine(finder);
    }
    rf_stragglers_examine(finder);
    if (rf_comm_is_root(finder->comm)) {
        rf_idle_gpus_examine(finder);
        if (can_compare) {
            rf_roots_examine(finder);
        }
        rf_waiting_examine(finder);
    }
}

void rf_findings_make(const rf_comm *comm, rf_summary *summary, const rf_threads *threads,
                      rf_predictor *predictor)
{
    if (!rf_metrics_have_time(&summary->profile.metrics)) {
        return;
    }
    rf_finder finder = {comm, summary, rf_workload_create(comm, summary, threads)};
    const double *waits = summary->diagnosis.wait_seconds;
    rf_gains *gains = &summary->profile.trace_stats.gains;

    finder.has_teams = rf_wait_sum(waits, RF_BETWEEN_THREADS) + waits[RF_WAIT_OMP_MANAGEMENT] +
                           waits[RF_WAIT_OMP_IDLE_THREADS] >
                       0;
    finder.explained_barrier = rf_allocate_zeroed(finder.workload.rank_count, sizeof(double));
    examine(&finder);
    if (predictor) {
        *gains = rf_trials_run(&finder, predictor);
    }
    if (rf_comm_is_root(comm)) {
        rf_promises_make(&finder, gains);
        keep_best(&finder, &summary->diagnosis);
    }
    for (size_t i = 0; i < finder.count; i++) {
        rf_buffer_release(&finder.drafts[i].text);
        rf_ranges_release(&finder.drafts[i].culprits);
    }
    free(finder.drafts);
    free(finder.explained_barrier);
    rf_workload_release(&finder.workload);
}
