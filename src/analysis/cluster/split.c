#include "analysis/cluster/split.h"

#include "analysis/stats/sample_noise.h"
#include "base/memory.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define MIN_RELATIVE_DIFFERENCE 0.05

/* A few values say little about their noise, so pretend to have seen two more with this much. */
#define ASSUMED_NOISE 0.03
#define ASSUMED_SAMPLES 2.0

/* A valley must be this many standard deviations of its counts below the lower peak. */
#define VALLEY_SIGNIFICANCE 4.5

/* Among few values chance differences abound: with this many, twice as much must be at stake. */
#define FEW_VALUES 24.0

enum { MAX_GAPS = 31, BINS = 128 };

typedef struct {
    const double *values;
    size_t count;
    double min_difference;
    double sample_weight;
    double centre;
    double *sums;   /* sums[i]: of the first i values, less the centre */
    double squares; /* of all values, less the centre */
} sample;

static double mean_of(const sample *self, size_t first, size_t end)
{
    return self->centre + (self->sums[end] - self->sums[first]) / (double)(end - first);
}

static rf_split split_at(const sample *self, size_t cut, rf_split_kind kind)
{
    double difference = mean_of(self, cut, self->count) - mean_of(self, 0, cut);
    double weight = (double)cut * (double)(self->count - cut) / (double)self->count;

    return (rf_split){kind, self->values[cut], weight * difference * difference};
}

static rf_split better_of(rf_split a, rf_split b)
{
    return b.kind > a.kind || (b.kind == a.kind && b.gain > a.gain) ? b : a;
}

static bool matters(const sample *self, double low, double high)
{
    return high - low >= fmax(self->min_difference, MIN_RELATIVE_DIFFERENCE * fabs(high)) &&
           rf_sample_noise_is_exceeded(high, low, self->count, self->sample_weight);
}

static double gap_at(const sample *self, size_t cut)
{
    return self->values[cut] - self->values[cut - 1];
}

/* Returns how many there are. The widest comes first. */
static size_t find_widest_gaps(const sample *self, size_t *cuts)
{
    size_t found = 0;

    for (size_t cut = 1; cut < self->count; cut++) {
        double gap = gap_at(self, cut);

        if (gap <= 0 || (found == MAX_GAPS && gap <= gap_at(self, cuts[found - 1]))) {
            continue;
        }
        size_t place = found < MAX_GAPS ? found++ : found - 1;

        for (; place > 0 && gap_at(self, cuts[place - 1]) < gap; place--) {
            cuts[place] = cuts[place - 1];
        }
        cuts[place] = cut;
    }
    return found;
}

/* Noise leaves its widest gaps next to its outermost values, and more so in a small sample. */
static double gap_limit(size_t smaller_side, double freedom)
{
    return (2 + 2.5 / (double)smaller_side) * (1 + 6 / freedom);
}

/* `bounds` rise from 0 to the count. Each gap must stand out from the noise within the groups. */
static rf_split judge_groups(const sample *self, const size_t *bounds, size_t groups)
{
    double freedom = (double)(self->count - groups) + ASSUMED_SAMPLES;
    double within = self->squares;
    rf_split best = {0};

    for (size_t group = 0; group < groups; group++) {
        double offset = mean_of(self, bounds[group], bounds[group + 1]) - self->centre;

        within -= offset * offset * (double)(bounds[group + 1] - bounds[group]);
    }
    for (size_t i = 1; i < groups; i++) {
        double low = mean_of(self, bounds[i - 1], bounds[i]);
        double high = mean_of(self, bounds[i], bounds[i + 1]);
        double assumed = ASSUMED_NOISE * (low + high) / 2;
        double noise = sqrt((fmax(within, 0) + ASSUMED_SAMPLES * assumed * assumed) / freedom);
        size_t smaller_side = RF_MIN(bounds[i] - bounds[i - 1], bounds[i + 1] - bounds[i]);

        if (gap_at(self, bounds[i]) <= gap_limit(smaller_side, freedom) * noise) {
            return (rf_split){0};
        }
        if (matters(self, low, high)) {
            best = better_of(best, split_at(self, bounds[i], RF_SPLIT_AT_GAP));
        }
    }
    return best;
}

/* Among several groups no single gap stands out, so try the widest one, two, three and so on. */
static rf_split find_gap(const sample *self)
{
    size_t cuts[MAX_GAPS];
    size_t bounds[MAX_GAPS + 2] = {0, self->count};
    size_t gap_count = find_widest_gaps(self, cuts);
    rf_split found = {0};

    /* Groups of one would leave nothing by which to judge the noise. */
    gap_count = RF_MIN(gap_count, RF_MAX(self->count / 2, 2) - 1);

    for (size_t used = 0; used < gap_count && found.kind == RF_SPLIT_IMPOSSIBLE; used++) {
        size_t place = used + 2;

        for (; bounds[place - 1] > cuts[used]; place--) {
            bounds[place] = bounds[place - 1];
        }
        bounds[place] = cuts[used];
        found = judge_groups(self, bounds, used + 2);
    }
    return found;
}

/* `below[i]` values lie below the lower edge of bin i. */
typedef struct {
    size_t below[BINS + 1];
    double start;
    double bin_width;
} histogram;

static histogram count_in_bins(const sample *self)
{
    /* Leaving out the extremes keeps one wild value from squeezing the rest into a bin. */
    size_t position = self->count / 200;
    histogram bins = {.start = self->values[position]};

    bins.bin_width = (self->values[self->count - 1 - position] - bins.start) / (BINS - 1);
    for (size_t bin = 0; bin <= BINS; bin++) {
        while (position < self->count &&
               self->values[position] < bins.start + (double)bin * bins.bin_width) {
            position++;
        }
        bins.below[bin] = position;
    }
    return bins;
}

static double window_count(const histogram *bins, size_t first, size_t width)
{
    return (double)(bins->below[first + width] - bins->below[first]);
}

/* The fullest window that starts in `first` to `last`. */
static size_t peak_between(const histogram *bins, size_t first, size_t last, size_t width)
{
    size_t peak = first;

    for (size_t bin = first; bin <= last; bin++) {
        peak = window_count(bins, bin, width) > window_count(bins, peak, width) ? bin : peak;
    }
    return peak;
}

/* The cut in the clearest valley of this width, or 0. */
static size_t find_valley_of_width(const sample *self, const histogram *bins, size_t width)
{
    double clearest = VALLEY_SIGNIFICANCE;
    size_t cut = 0;

    for (size_t bin = width; bin + 2 * width <= BINS; bin++) {
        size_t left = peak_between(bins, 0, bin - width, width);
        size_t right = peak_between(bins, bin + width, BINS - width, width);
        double peak = fmin(window_count(bins, left, width), window_count(bins, right, width));
        double valley = window_count(bins, bin, width);

        if (4 * valley >= peak ||
            !matters(self, mean_of(self, bins->below[left], bins->below[left + width]),
                     mean_of(self, bins->below[right], bins->below[right + width]))) {
            continue;
        }
        double significance = (peak - valley) / sqrt(peak + valley);

        if (significance > clearest) {
            clearest = significance;
            cut = bins->below[bin + width / 2];
        }
    }
    return cut;
}

static rf_split find_valley(const sample *self)
{
    if ((double)self->count < 2 * VALLEY_SIGNIFICANCE * VALLEY_SIGNIFICANCE) {
        return (rf_split){0};
    }
    histogram bins = count_in_bins(self);

    for (size_t width = BINS / 4; width >= 2; width /= 2) {
        size_t cut = find_valley_of_width(self, &bins, width);

        if (cut > 0) {
            return split_at(self, cut, RF_SPLIT_AT_VALLEY);
        }
    }
    return (rf_split){0};
}

static rf_split force_split(const sample *self)
{
    rf_split best = {0};

    for (size_t cut = 1; cut < self->count; cut++) {
        if (gap_at(self, cut) > 0) {
            best = better_of(best, split_at(self, cut, RF_SPLIT_FORCED));
        }
    }
    return best;
}

rf_split rf_split_find(const double *sorted, size_t count, double min_difference,
                       double sample_weight)
{
    if (count < 2) {
        return (rf_split){0};
    }
    min_difference *= 1 + FEW_VALUES / (double)count;
    sample self = {sorted,
                   count,
                   min_difference,
                   sample_weight,
                   sorted[count / 2],
                   rf_allocate_zeroed(count + 1, sizeof(double)),
                   0};
    rf_split split = {0};

    for (size_t i = 0; i < count; i++) {
        double offset = sorted[i] - self.centre;

        self.sums[i + 1] = self.sums[i] + offset;
        self.squares += offset * offset;
    }
    if (matters(&self, sorted[0], sorted[count - 1])) {
        split = find_gap(&self);
        split = split.kind == RF_SPLIT_IMPOSSIBLE ? find_valley(&self) : split;
    }
    split = split.kind == RF_SPLIT_IMPOSSIBLE ? force_split(&self) : split;
    free(self.sums);
    return split;
}
