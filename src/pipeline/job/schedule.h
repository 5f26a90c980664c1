/* Decides which processes take which run: small runs side by side, a large one on many. */
#ifndef RF_PIPELINE_JOB_SCHEDULE_H
#define RF_PIPELINE_JOB_SCHEDULE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double seconds; /* on one process; above 0 */
    size_t least_processes;
    size_t most_processes;
    bool goes_last;
} rf_load;

typedef struct {
    size_t load;
    size_t first_process;
    size_t process_count;
} rf_slot;

/*
 * A slot for each load, light ones first. If every process takes its slots in this order, none
 * waits for ever. The caller frees them.
 */
rf_slot *rf_schedule(const rf_load *loads, size_t count, size_t processes);

#endif
