#include "analysis/waits/time_slices.h"

#include "base/sort.h"

enum { SAMPLES_PER_SLICE = 16, LOCATIONS_PER_FURTHER_SAMPLE = 4 };

static int compare_times(const void *a, const void *b)
{
    return RF_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

rf_time_slices rf_time_slices_begin(rf_comm_log *comm_log)
{
    rf_sort(comm_log->sampled_times, comm_log->sample_count, sizeof(uint64_t), compare_times);
    return (rf_time_slices){comm_log, 0};
}

uint64_t rf_time_slices_next(rf_time_slices *slices)
{
    const rf_comm_log *comm_log = slices->comm_log;
    size_t own_count = comm_log->trace->own_end - comm_log->trace->own_first;
    size_t sample =
        slices->next_sample + SAMPLES_PER_SLICE + own_count / LOCATIONS_PER_FURTHER_SAMPLE;
    int64_t half = INT64_MAX; /* half a time fits, whatever the input */

    if (sample < comm_log->sample_count) {
        half = (int64_t)(comm_log->sampled_times[sample] / 2);
    }
    rf_comm_min(comm_log->comm, &half, 1);
    uint64_t horizon = 2 * (uint64_t)half + 1;

    while (slices->next_sample < comm_log->sample_count &&
           comm_log->sampled_times[slices->next_sample] <= horizon) {
        slices->next_sample++;
    }
    return horizon;
}
