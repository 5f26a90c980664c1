/* Decides which processes take which run: small runs side by side, a large one on many. */
#ifndef RF_BATCH_SCHEDULE_H
#define RF_BATCH_SCHEDULE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double seconds; /* on one process; above 0 */
    size_t min_processes;
    size_t max_processes;
    bool goes_last;
} rf_load;

typedef struct {
    size_t load;
    size_t first_process;
    size_t process_count;
} rf_slot;

/*
 * Returns a slot for each load, the light ones first; the caller frees them. If every process works
 * through its slots in this order, there is no deadlock.
 */
rf_slot *rf_schedule(const rf_load *loads, size_t count, size_t processes);

#endif
