#include "analysis/compare/compare.h"

#include "analysis/compare/noise.h"
#include "base/memory.h"

#include <math.h>

#define SIGNIFICANCE 0.05

enum { SECOND_LOOK_PENALTY = 5 };

typedef enum { WHOLE_RUN, REGION, CALL_PATH } row_kind;

/* A row of any table that is large enough to matter. */
typedef struct {
    rf_difference *change;
    row_kind kind;
    double main_growth; /* of the mean main thread */
    double mpi_growth;  /* of the MPI calls at and below it */
    bool is_mpi;
    bool is_waiting;
} candidate;

/* Candidates whose p-values are adjusted together. */
typedef struct {
    candidate *rows;
    rf_noise_change *changes;
    size_t count;
} family;

typedef struct {
    rf_comparison *comparison;
    double min_difference;
    family means;
    family slowest;            /* the regions again, by their highest ranks */
    size_t region_count;       /* among the means */
    bool is_sped_up;           /* more threads ended the run sooner */
    double *mpi_growths;       /* by call path */
    double *growths_below_mpi; /* by region, such as a system call that MPI spins in */
    double *values;            /* scratch space, with room for every run */
    double *samples;
} judge;

static double known(double value)
{
    return isnan(value) ? 0 : value;
}

static double difference_of(const rf_noise_change *change)
{
    return change->after.mean - change->before.mean;
}

static double growth_of(const rf_difference *whole)
{
    return whole->after.inclusive - whole->before.inclusive;
}

static bool has_enough_samples(const rf_noise_change *change)
{
    return fmax(change->before.samples, change->after.samples) >= RF_MIN_SAMPLES;
}

static void enlist(family *into, candidate row, rf_noise_change change)
{
    into->rows[into->count] = row;
    into->changes[into->count++] = change;
}

/* What the runs of one side have of a row. */
typedef struct {
    bool is_there;
    rf_means means;
    double main;
    rf_noise_side mean;
    rf_noise_side slowest;
} side;

static side average(const judge *self, rf_series_row row, row_kind kind, bool is_after)
{
    const rf_series *series = &self->comparison->series;
    size_t before_count = self->comparison->before_count;
    size_t run_count = is_after ? series->run_count - before_count : before_count;
    size_t first = 0;
    size_t count = 0;
    side result = {0};

    while (is_after && first < row.count && row.items[first].run < before_count) {
        first++;
    }
    for (; first + count < row.count; count++) {
        const rf_series_value *value = &row.items[first + count];

        if (!is_after && value->run >= before_count) {
            break;
        }
        result.means.inclusive += known(value->means.inclusive) / (double)run_count;
        result.means.exclusive += known(value->means.exclusive) / (double)run_count;
        result.main += known(value->main) / (double)run_count;
        self->values[count] =
            known(kind == REGION ? value->means.exclusive : value->means.inclusive);
        self->samples[count] = value->samples;
    }
    result.is_there = count > 0;
    result.mean = rf_noise_side_of(self->values, self->samples, count, run_count);
    for (size_t i = 0; i < count; i++) {
        double weight = series->runs[row.items[first + i].run].sample_weight;

        self->values[i] = known(row.items[first + i].slowest);
        self->samples[i] = weight > 0 ? self->values[i] / weight : INFINITY;
    }
    result.slowest = rf_noise_side_of(self->values, self->samples, count, run_count);
    for (size_t i = 0; i < count; i++) {
        /* An aggregate does not tell its slowest rank. */
        result.slowest.mean = isnan(row.items[first + i].slowest) ? NAN : result.slowest.mean;
    }
    return result;
}

static bool is_past_threshold(const judge *self, const rf_noise_change *change)
{
    return fabs(difference_of(change)) > self->comparison->threshold * fabs(change->before.mean);
}

static bool is_large_enough(const judge *self, const rf_noise_change *change)
{
    return fmax(change->before.mean, change->after.mean) >= self->min_difference;
}

static void add_row(judge *self, rf_difference *change, rf_series_row values, row_kind kind,
                    bool is_additive)
{
    side before = average(self, values, kind, false);
    side after = average(self, values, kind, true);
    rf_noise_change mean = {before.mean, after.mean};
    rf_noise_change slowest = {before.slowest, after.slowest};
    candidate row = {change, kind, after.main - before.main};

    *change = (rf_difference){before.means, after.means, before.slowest.mean, after.slowest.mean,
                              .p_value = NAN};
    if (before.is_there != after.is_there) {
        change->verdict = after.is_there ? RF_NEW : RF_VANISHED;
    }
    change->reason = !is_past_threshold(self, &mean) ? RF_REASON_THRESHOLD
                     : !is_additive                  ? RF_REASON_NOT_ADDITIVE
                     : !has_enough_samples(&mean)    ? RF_REASON_FEW_SAMPLES
                                                     : RF_REASON_SMALL_SHARE;
    for (size_t i = 0; i < values.count; i++) {
        row.is_mpi |= values.items[i].is_mpi;
        row.is_waiting |= values.items[i].is_waiting;
    }
    if (kind == CALL_PATH) {
        row.mpi_growth = self->mpi_growths[change - self->comparison->nodes];
    } else if (kind == REGION) {
        row.mpi_growth = row.is_mpi ? difference_of(&mean)
                                    : self->growths_below_mpi[change - self->comparison->regions];
    }
    if (is_additive && is_large_enough(self, &mean) && has_enough_samples(&mean)) {
        enlist(&self->means, row, mean);
        self->region_count += kind == REGION;
    }
    if (is_additive && kind == REGION && !isnan(slowest.before.mean) &&
        is_large_enough(self, &slowest) && has_enough_samples(&slowest) &&
        slowest.after.mean > mean.after.mean) {
        enlist(&self->slowest, row, slowest);
    }
}

/* The total, the slowest rank's total or the elapsed time of one run, as a row would have it. */
static rf_series_value value_of_run(const rf_comparison *comparison, const rf_difference *whole,
                                    uint32_t number)
{
    const rf_series_run *run = &comparison->series.runs[number];
    double value = whole == &comparison->total     ? run->total
                   : whole == &comparison->slowest ? run->slowest
                                                   : run->elapsed;
    double samples = run->sample_weight > 0 ? value / run->sample_weight : INFINITY;

    if (whole == &comparison->total) {
        samples *= (double)run->ranks;
    } else if (whole == &comparison->elapsed && samples >= RF_MIN_SAMPLES) {
        samples *= samples / 2; /* it is read from a clock, and off by a period at either end */
    }
    return (rf_series_value){0, number, {value, value}, value, value, samples};
}

/* Where samples cover little of either side's time, its length tells of the machine's load. */
static bool is_mostly_unsampled(const rf_series *series)
{
    bool is_unsampled = true;

    for (const rf_series_run *run = series->runs; run < series->runs + series->run_count; run++) {
        is_unsampled &= run->sample_weight > 0 && run->slowest < run->elapsed / 2;
    }
    return is_unsampled;
}

static void add_whole(judge *self, rf_difference *whole)
{
    rf_comparison *comparison = self->comparison;
    const rf_series *series = &comparison->series;
    rf_series_value *values = rf_allocate(series->run_count, sizeof *values);
    bool is_known = series->aggregation == RF_AGGREGATION_SUM;
    bool repeats_total = whole != &comparison->total; /* a second test would be a second chance */
    bool is_judged = whole != &comparison->elapsed || !is_mostly_unsampled(series);

    for (uint32_t run = 0; run < series->run_count; run++) {
        values[run] = value_of_run(comparison, whole, run);
        is_known &= !isnan(values[run].slowest);
        repeats_total &= fabs(values[run].slowest / series->runs[run].total - 1) < 1e-9;
    }
    if (is_known) {
        add_row(self, whole, (rf_series_row){values, series->run_count}, WHOLE_RUN,
                is_judged && !repeats_total);
    } else {
        *whole = (rf_difference){{NAN, NAN}, {NAN, NAN}, NAN, NAN, NAN};
    }
    if (whole->reason == RF_REASON_NOT_ADDITIVE) {
        whole->reason = is_judged ? RF_REASON_NONE : RF_REASON_UNSAMPLED;
    }
    free(values);
}

/* The tree has its callers before their callees. */
static void sum_mpi_growths(judge *self)
{
    const rf_series *series = &self->comparison->series;

    self->mpi_growths = rf_allocate_zeroed(series->tree.count, sizeof *self->mpi_growths);
    for (size_t node = series->tree.count; node-- > 0;) {
        rf_series_row values = rf_series_row_of(&series->node_values, node);
        uint32_t parent = series->tree.nodes[node].parent;

        if (values.count > 0 && values.items->is_mpi) {
            rf_means before = average(self, values, CALL_PATH, false).means;
            rf_means after = average(self, values, CALL_PATH, true).means;

            self->mpi_growths[node] = after.inclusive - before.inclusive;
            self->growths_below_mpi[series->tree.nodes[node].region] +=
                after.exclusive - before.exclusive;
        }
        if (parent != RF_NONE) {
            self->mpi_growths[parent] += self->mpi_growths[node];
        }
    }
}

static void add_rows(judge *self)
{
    rf_comparison *comparison = self->comparison;
    const rf_series *series = &comparison->series;

    add_whole(self, &comparison->total);
    add_whole(self, &comparison->slowest);
    add_whole(self, &comparison->elapsed);
    for (size_t region = 0; region < series->regions.count; region++) {
        add_row(self, &comparison->regions[region],
                rf_series_row_of(&series->region_values, region), REGION,
                series->regions.items[region].additive);
    }
    for (size_t node = 0; comparison->nodes && node < series->tree.count; node++) {
        add_row(self, &comparison->nodes[node], rf_series_row_of(&series->node_values, node),
                CALL_PATH, series->regions.items[series->tree.nodes[node].region].additive);
    }
}

/*
 * Bonferroni's factor for sampling noise. Where many regions have samples enough, about as many
 * more could have got there by chance. Paths, totals and slowest ranks hold the regions' samples
 * again, so they get only a small part of the false alarms that are allowed.
 */
static size_t chances_of(const judge *self, bool is_region_mean)
{
    return is_region_mean ? RF_MAX(self->region_count, 2 * (self->region_count - 1))
                          : SECOND_LOOK_PENALTY * (self->means.count + self->slowest.count);
}

/* Why a change does not count, or RF_REASON_NONE. `tests` is how many could have come by chance. */
static rf_reason doubt(const judge *self, const rf_noise_change *change, double p_value,
                       size_t tests)
{
    if (!is_past_threshold(self, change)) {
        return RF_REASON_THRESHOLD;
    }
    if (fabs(difference_of(change)) < self->min_difference) {
        return RF_REASON_SMALL_SHARE;
    }
    if (rf_noise_sampling_chance(change) * (double)tests >= SIGNIFICANCE) {
        return RF_REASON_SAMPLING_NOISE;
    }
    return p_value >= SIGNIFICANCE ? RF_REASON_RUN_NOISE : RF_REASON_NONE;
}

/* Whether the run grew by half of a row's difference, and by more than noise tends to. */
static bool is_felt_in(const judge *self, const rf_difference *whole, double difference)
{
    return growth_of(whole) >
           fmax(difference, self->comparison->threshold * whole->before.inclusive) / 2;
}

/* Of a row that really grew. */
static bool is_regression(const judge *self, const candidate *row, double difference)
{
    const rf_difference *total = &self->comparison->total;

    if (row->kind == WHOLE_RUN) {
        return !self->is_sped_up;
    }
    /* A renamed or moved region is new too, and threads may wait at no cost. */
    if (row->change->verdict == RF_NEW || row->is_waiting) {
        return is_felt_in(self, total, difference);
    }
    /* A caller waits for the threads that took over its callees' work, and ranks wait anew. */
    if (self->is_sped_up &&
        (row->kind == CALL_PATH || row->is_mpi || growth_of(row->change) < difference / 2)) {
        return false;
    }
    /* Ranks that end their work sooner wait for longer, at no cost. */
    if (row->mpi_growth >= difference / 2) {
        return growth_of(total) >=
               fmin(difference / 2, self->comparison->threshold * total->before.inclusive / 4);
    }
    /* What only other threads do may go on beside the main thread's work. */
    return row->main_growth >= difference / 2 || growth_of(total) >= difference / 2;
}

static void judge_mean(const judge *self, const candidate *row, const rf_noise_change *values)
{
    rf_difference *change = row->change;
    double difference = difference_of(values);
    bool is_neutral = self->comparison->is_neutral;

    change->reason = doubt(self, values, change->p_value, chances_of(self, row->kind == REGION));
    if (change->reason != RF_REASON_NONE) {
        return;
    }
    if (difference > 0 && !is_neutral) {
        change->is_regression = is_regression(self, row, difference);
        change->reason = change->is_regression ? RF_REASON_NONE : RF_REASON_NO_LONGER;
    }
    if (change->verdict == RF_UNCHANGED) {
        change->verdict = is_neutral ? (difference > 0 ? RF_HIGHER : RF_LOWER)
                                     : (difference > 0 ? RF_SLOWER : RF_FASTER);
    }
}

/* A region that grew on a few ranks barely moves the mean, but the run waits for those ranks. */
static void judge_slowest(const judge *self, const candidate *row, const rf_noise_change *values,
                          double p_value)
{
    const rf_comparison *comparison = self->comparison;
    rf_difference *change = row->change;
    double difference = difference_of(values);
    double mean_difference = change->after.exclusive - change->before.exclusive;
    /* A machine that was slower throughout leaves the ratio of the slowest to the mean alone. */
    bool is_less_even =
        change->before.exclusive == 0 ||
        values->after.mean / change->after.exclusive >
            (1 + comparison->threshold) * values->before.mean / change->before.exclusive;
    bool is_felt = isnan(growth_of(&comparison->slowest))
                       ? difference > comparison->threshold * comparison->total.before.inclusive &&
                             row->main_growth > 0
                       : is_felt_in(self, &comparison->slowest, difference);

    if (is_felt && is_less_even && difference > 2 * mean_difference && !row->is_waiting &&
        doubt(self, values, p_value, chances_of(self, false)) == RF_REASON_NONE) {
        change->verdict = change->verdict == RF_NEW ? RF_NEW : RF_SLOWER;
        change->reason = RF_REASON_SLOWEST_RANK;
        change->p_value = p_value;
        change->is_regression = true;
    }
}

static void judge_family(const judge *self, const family *members)
{
    rf_comparison *comparison = self->comparison;
    size_t after_count = comparison->series.run_count - comparison->before_count;
    double *chances = comparison->is_tested
                          ? rf_noise_run_chances(members->changes, members->count,
                                                 comparison->before_count, after_count)
                          : NULL;

    for (size_t i = 0; i < members->count; i++) {
        const candidate *row = &members->rows[i];
        double p_value = chances ? chances[i] : NAN;
        bool was_regression = row->change->is_regression;

        if (members == &self->means) {
            row->change->p_value = p_value;
            judge_mean(self, row, &members->changes[i]);
        } else {
            judge_slowest(self, row, &members->changes[i], p_value);
        }
        comparison->regression_count += row->change->is_regression && !was_regression;
    }
    free(chances);
}

static bool is_sped_up(const rf_comparison *comparison)
{
    const rf_series *series = &comparison->series;
    const rf_difference *whole =
        isnan(growth_of(&comparison->elapsed)) ? &comparison->total : &comparison->elapsed;
    double threads[2] = {0};

    for (size_t run = 0; run < series->run_count; run++) {
        threads[run >= comparison->before_count] += series->runs[run].threads;
    }
    return threads[1] / (double)(series->run_count - comparison->before_count) >=
               threads[0] / (double)comparison->before_count + 0.5 &&
           -growth_of(whole) > comparison->threshold * whole->before.inclusive / 2;
}

/* Regions with few samples come and go by chance, so they show no failure to match. */
static void measure_unmatched(rf_comparison *comparison, bool counts_rare_regions)
{
    double before = 0;
    double after = 0;
    double vanished = 0;
    double added = 0;

    for (size_t region = 0; region < comparison->series.regions.count; region++) {
        const rf_difference *change = &comparison->regions[region];
        bool counts = counts_rare_regions || change->reason != RF_REASON_FEW_SAMPLES;

        if (rf_series_is_in_total(&comparison->series, region)) {
            before += change->before.exclusive;
            after += change->after.exclusive;
            vanished += counts && change->verdict == RF_VANISHED ? change->before.exclusive : 0;
            added += counts && change->verdict == RF_NEW ? change->after.exclusive : 0;
        }
    }
    comparison->vanished_share = before > 0 ? vanished / before : 0;
    comparison->new_share = after > 0 ? added / after : 0;
}

/* More of a rate may be good, as of FLOP/s, or either, as of a bandwidth. A few are costs. */
static bool is_neutral(const rf_series *series)
{
    static const char *const costs[] = {"CPI", "miss", "Miss", "MISS", "stall", "Stall", "STALL"};
    bool is_cost = series->aggregation != RF_AGGREGATION_RATIO;

    for (size_t i = 0; !is_cost && i < RF_COUNT_OF(costs); i++) {
        is_cost = strstr(series->metric, costs[i]) != NULL;
    }
    return !is_cost;
}

static family create_family(size_t capacity)
{
    return (family){rf_allocate(capacity, sizeof(candidate)),
                    rf_allocate(capacity, sizeof(rf_noise_change))};
}

void rf_compare(rf_comparison *comparison, double min_share)
{
    const rf_series *series = &comparison->series;
    judge self = {
        .comparison = comparison,
        .means = create_family(3 + series->regions.count + series->tree.count),
        .slowest = create_family(series->regions.count),
        .growths_below_mpi = rf_allocate_zeroed(series->regions.count, sizeof(double)),
        .values = rf_allocate(series->run_count, sizeof *self.values),
        .samples = rf_allocate(series->run_count, sizeof *self.samples),
    };

    for (size_t run = 0;
         series->aggregation == RF_AGGREGATION_SUM && run < comparison->before_count; run++) {
        self.min_difference +=
            min_share * series->runs[run].total / (double)comparison->before_count;
    }
    comparison->regions = rf_allocate(series->regions.count, sizeof(rf_difference));
    comparison->nodes =
        series->has_flat_run ? NULL : rf_allocate(series->tree.count, sizeof(rf_difference));
    comparison->is_tested = series->run_count > 2;
    comparison->is_neutral = is_neutral(series);
    if (comparison->nodes) {
        sum_mpi_growths(&self);
    }
    add_rows(&self);
    self.is_sped_up = is_sped_up(comparison);
    judge_family(&self, &self.means);
    judge_family(&self, &self.slowest);
    /* Regions that samples may have missed by chance raise no warning, but are in its shares. */
    measure_unmatched(comparison, false);
    if (rf_comparison_is_poorly_matched(comparison)) {
        measure_unmatched(comparison, true);
    }
    free(self.means.rows);
    free(self.means.changes);
    free(self.slowest.rows);
    free(self.slowest.changes);
    free(self.mpi_growths);
    free(self.growths_below_mpi);
    free(self.values);
    free(self.samples);
}
