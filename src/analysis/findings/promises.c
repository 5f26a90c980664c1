#include "analysis/findings/promises.h"

#include "analysis/findings/phrases.h"
#include "analysis/findings/trials.h"
#include "base/memory.h"
#include "base/units.h"

#include <math.h>

/* Another remedy is mentioned if it gains this many times as much. */
#define MIN_COMBINED_RATIO 1.5
#define MIN_HALVING_RATIO 4

/* Callees with less than this share of a region's own time change its gain too little to tell. */
#define MIN_CALLEE_SHARE 0.05

static void promise(rf_draft *draft, double seconds)
{
    draft->seconds = fmax(seconds, 0);
    draft->is_predicted = true;
}

/* The region that is changed: "it", unless that is more than the draft names. */
static void print_changed(const rf_finder *finder, rf_draft *draft)
{
    if (draft->names_one_path) {
        rf_phrase_region(&finder->workload, draft->remedy.region, &draft->text);
        rf_buffer_append_text(&draft->text, " on all its call paths");
    } else if (draft->remedy.kind == RF_REMEDY_NONE || draft->remedy.region == draft->region ||
               draft->region == RF_NONE) {
        rf_buffer_append_text(&draft->text, "it");
    } else {
        rf_phrase_region(&finder->workload, draft->remedy.region, &draft->text);
    }
}

/* Whether `predict`, which changes a region with its callees, would do much more than the remedy.
 */
static bool leaves_out_callees(const rf_workload *workload, rf_remedy remedy)
{
    const rf_tree *tree = &workload->summary->profile.tree;
    bool *is_inside = rf_allocate(tree->count, sizeof *is_inside);
    double own = 0;
    double below = 0;

    for (size_t i = 0; i < tree->count; i++) {
        rf_node node = tree->nodes[i];
        double seconds = rf_time_is_computing(workload->kinds[i]) ? workload->node_seconds[i] : 0;

        is_inside[i] =
            node.region == remedy.region || (node.parent != RF_NONE && is_inside[node.parent]);
        *(node.region == remedy.region ? &own : &below) += is_inside[i] ? seconds : 0;
    }
    free(is_inside);
    return !remedy.is_inclusive && below > MIN_CALLEE_SHARE * own;
}

static void print_balanced(const rf_finder *finder, rf_draft *draft)
{
    rf_buffer_append_text(&draft->text, ". The gain is for balancing ");
    print_changed(finder, draft);
    rf_buffer_append_text(&draft->text,
                          draft->spans_levels ? " over all threads of all ranks" : "");
}

static void print_futility(const rf_finder *finder, rf_draft *draft, double gain)
{
    rf_buffer_append_text(&draft->text, ". Balancing ");
    print_changed(finder, draft);
    if (rf_finder_matters(finder, -gain, RF_MIN_SHARE)) {
        rf_buffer_print(&draft->text, " alone would lose %s", rf_units_label_seconds(-gain).text);
    } else {
        rf_buffer_append_text(&draft->text, " alone would not help");
    }
}

/* Returns whether balancing all the regions together has got a finding. */
static bool add_combined(rf_finder *finder, const rf_gains *gains)
{
    const rf_gain *all = rf_gains_find(gains, (rf_remedy){RF_REMEDY_BALANCE_ALL, RF_NONE});
    rf_buffer names = {0};
    double apart = 0;

    for (size_t i = 0; all && i < finder->count; i++) {
        const rf_draft *draft = &finder->drafts[i];
        const rf_gain *own = rf_gains_find(gains, draft->remedy);

        if (own && rf_trials_is_combined(draft)) {
            apart += fmax(own->seconds, 0);
            rf_buffer_append_text(&names, names.length > 0 ? " and " : "");
            rf_phrase_region(&finder->workload, draft->remedy.region, &names);
            if (draft->rank >= 0) {
                rf_buffer_print(&names, " (slow on rank %d)", draft->rank);
            }
        }
    }
    bool is_better = all && all->seconds >= MIN_COMBINED_RATIO * apart &&
                     rf_finder_matters(finder, all->seconds - apart, RF_MIN_SHARE);

    if (is_better) {
        rf_draft *draft = rf_finder_add(finder, "combined", 0, RF_NONE, -1);

        promise(draft, all->seconds);
        rf_buffer_print(&draft->text,
                        "Balance %s together: where only one is mended, another holds the run up",
                        rf_buffer_text(&names));
    }
    rf_buffer_release(&names);
    return is_better;
}

static void promise_balance(const rf_finder *finder, const rf_gains *gains, rf_draft *draft,
                            double gain, bool helps_with_others)
{
    const rf_gain *halved = rf_gains_find(
        gains, (rf_remedy){RF_REMEDY_HALVE, draft->remedy.region, draft->remedy.is_inclusive});
    double halving = halved ? halved->seconds : 0;
    const char *extent =
        leaves_out_callees(&finder->workload, draft->remedy) ? " without its callees" : "";

    promise(draft, gain);
    if (rf_finder_matters(finder, gain, RF_MIN_SHARE)) {
        bool is_halving_better = halving >= MIN_HALVING_RATIO * gain;

        if (is_halving_better || *extent || draft->names_one_path || draft->spans_levels) {
            print_balanced(finder, draft);
            rf_buffer_append_text(&draft->text, extent);
        }
        if (is_halving_better) {
            rf_buffer_print(&draft->text, "; halving its time wherever it runs would gain %s",
                            rf_units_label_seconds(halving).text);
        }
    } else if (rf_finder_matters(finder, halving, RF_MIN_SHARE) && !helps_with_others) {
        draft->kind = "bottleneck";
        promise(draft, halving);
        if (finder->summary->regions.sums[draft->remedy.region].present > 1) {
            print_futility(finder, draft, gain);
        } else {
            rf_buffer_append_text(&draft->text, ". Nobody else runs ");
            print_changed(finder, draft);
        }
        rf_buffer_print(&draft->text, "; the gain is for halving its %stime wherever it runs",
                        *extent ? "own " : "");
    } else {
        draft->is_dropped = !helps_with_others;
        print_futility(finder, draft, gain);
    }
}

static void explain_bound(const rf_finder *finder, rf_draft *draft)
{
    if (draft->spans_levels) {
        print_balanced(finder, draft);
    }
    if (draft->may_take_turns) {
        rf_buffer_print(&draft->text, ". More can be gained if %s take turns at being slow",
                        strcmp(draft->kind, "thread_imbalance") == 0 ? "threads" : "ranks");
    }
}

void rf_promises_make(rf_finder *finder, const rf_gains *gains)
{
    bool has_combined = add_combined(finder, gains);

    for (size_t i = 0; i < finder->count; i++) {
        rf_draft *draft = &finder->drafts[i];
        const rf_gain *gain = rf_gains_find(gains, draft->remedy);

        if (gain && draft->remedy.kind == RF_REMEDY_BALANCE) {
            promise_balance(finder, gains, draft, gain->seconds,
                            has_combined && rf_trials_is_combined(draft));
        } else if (gain) {
            promise(draft, gain->seconds);
            draft->is_dropped = !rf_finder_matters(finder, gain->seconds, RF_MIN_SHARE);
        } else {
            explain_bound(finder, draft);
        }
    }
}
