#include "analysis/findings/outliers.h"

#include "analysis/stats/sample_noise.h"

rf_outliers rf_outliers_find(const double *seconds, const int32_t *numbers, size_t count)
{
    rf_outliers slow = {0};
    double sum = 0;

    for (size_t i = 0; i < count; i++) {
        sum += seconds[i];
        slow.slowest = seconds[i] > seconds[slow.slowest] ? i : slow.slowest;
    }
    slow.excess = seconds[slow.slowest] - sum / (double)count;
    for (size_t i = 0; i < count; i++) {
        if (seconds[i] > seconds[slow.slowest] - slow.excess / 2) {
            rf_ranges_add(&slow.numbers, numbers[i], numbers[i]);
            slow.mean += seconds[i];
            slow.count++;
        } else {
            slow.others_mean += seconds[i];
            slow.absent_count += !(seconds[i] > 0);
        }
    }
    if (slow.count == 0 || slow.count == count) {
        slow.count = 0;
        return slow;
    }
    slow.other_count = count - slow.count;
    slow.mean /= (double)slow.count;
    slow.others_mean /= (double)slow.other_count;
    return slow;
}

bool rf_outliers_stand_out(const rf_outliers *slow, double min_ratio, double sample_seconds)
{
    return slow->count > 0 && slow->mean >= min_ratio * slow->others_mean &&
           rf_sample_noise_is_exceeded(slow->mean, slow->others_mean,
                                       slow->count + slow->other_count, sample_seconds);
}
