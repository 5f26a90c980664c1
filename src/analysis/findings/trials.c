#include "analysis/findings/trials.h"

#include "base/memory.h"
#include "base/sort.h"

/* With a larger share of the time in waits that it cannot see, a replay gains or loses at random.
 */
#define MAX_UNMODELLED_SHARE 0.1

/* A region with a smaller share of the serial time is left as it is. */
#define MIN_SERIAL_SHARE 0.05

enum { MAX_BALANCED = 8, MAX_SERIAL = RF_MAX_CHANGED_REGIONS - MAX_BALANCED };

typedef struct {
    rf_gains gains;
    rf_scenario scenarios[RF_MAX_GAINS];
} plan;

_Static_assert((int)RF_MAX_GAINS <= (int)RF_MAX_SCENARIOS, "one pass must take all trials");
_Static_assert(2 * MAX_BALANCED + 4 <= RF_MAX_GAINS, "each kind of remedy must have room");

static void add_trial(plan *self, rf_remedy remedy, rf_scenario scenario)
{
    if (!rf_gains_find(&self->gains, remedy)) {
        self->scenarios[self->gains.count] = scenario;
        self->gains.items[self->gains.count++] = (rf_gain){remedy};
    }
}

static rf_scenario only(rf_program_change change)
{
    return (rf_scenario){{change}, 1};
}

/* The heaviest serial regions, each shared evenly by the mean rank's threads. */
static rf_scenario parallelize(const rf_workload *workload)
{
    const rf_profile *profile = &workload->summary->profile;
    double *seconds = rf_allocate_zeroed(profile->regions.count, sizeof *seconds);
    double least = MIN_SERIAL_SHARE * rf_workload_total(workload, RF_TIME_SERIAL);
    rf_scenario scenario = {0};

    for (size_t node = 0; node < profile->tree.count; node++) {
        seconds[profile->tree.nodes[node].region] +=
            workload->kinds[node] == RF_TIME_SERIAL ? workload->node_seconds[node] : 0;
    }
    uint32_t *order = rf_sort_order_highest(seconds, profile->regions.count, MAX_SERIAL);

    for (size_t i = 0; i < RF_MIN(profile->regions.count, MAX_SERIAL) && seconds[order[i]] > least;
         i++) {
        scenario.changes[scenario.count++] =
            (rf_program_change){RF_CHANGE_SCALE, order[i],
                                (double)workload->rank_count / (double)workload->thread_count,
                                .is_exclusive = true, .is_serial = true};
    }
    free(order);
    free(seconds);
    return scenario;
}

static void plan_trials(const rf_finder *finder, plan *self)
{
    rf_scenario together = {0};
    size_t balanced = 0;

    for (size_t i = 0; i < finder->count; i++) {
        const rf_draft *draft = &finder->drafts[i];
        rf_remedy remedy = draft->remedy;
        rf_program_change change = {RF_CHANGE_BALANCE, remedy.region, 1, !remedy.is_inclusive};

        if (remedy.kind == RF_REMEDY_PARALLELIZE) {
            add_trial(self, remedy, parallelize(&finder->workload));
        } else if (remedy.kind == RF_REMEDY_NO_LOCKS) {
            add_trial(self, remedy, only((rf_program_change){RF_CHANGE_NO_LOCKS}));
        } else if (remedy.kind == RF_REMEDY_IDEAL_NETWORK) {
            add_trial(self, remedy, only((rf_program_change){RF_CHANGE_IDEAL_NETWORK}));
        } else if (remedy.kind == RF_REMEDY_BALANCE && !rf_gains_find(&self->gains, remedy) &&
                   balanced++ < MAX_BALANCED) {
            add_trial(self, remedy, only(change));
            if (rf_trials_is_combined(draft)) {
                together.changes[together.count++] = change;
            }
            remedy.kind = RF_REMEDY_HALVE;
            change.kind = RF_CHANGE_SCALE;
            change.factor = 0.5;
            if (draft->region != RF_NONE) {
                add_trial(self, remedy, only(change));
            }
        }
    }
    if (together.count > 1) {
        add_trial(self, (rf_remedy){RF_REMEDY_BALANCE_ALL, RF_NONE}, together);
    }
}

rf_gains rf_trials_run(const rf_finder *finder, rf_predictor *predictor)
{
    const rf_summary *summary = finder->summary;
    double unexamined = rf_wait_sum(summary->diagnosis.wait_seconds, RF_IS_UNEXAMINED);
    rf_prediction predictions[RF_MAX_GAINS];
    plan self = {0};

    if (unexamined <=
        MAX_UNMODELLED_SHARE * finder->workload.runtime * (double)finder->workload.rank_count) {
        plan_trials(finder, &self);
    }
    /* Only the first process has all drafts. */
    rf_comm_broadcast(finder->comm, 0, &self, sizeof self);
    if (self.gains.count == 0 ||
        !rf_predictor_run(predictor, &summary->profile.regions, self.scenarios, self.gains.count,
                          predictions) ||
        predictions[0].unmodelled > MAX_UNMODELLED_SHARE) {
        return (rf_gains){0};
    }
    for (size_t i = 0; i < self.gains.count; i++) {
        self.gains.items[i].seconds = predictions[i].runtime - predictions[i].predicted;
    }
    return self.gains;
}
