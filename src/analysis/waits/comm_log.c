#include "analysis/waits/comm_log.h"

#include "base/memory.h"
#include "comm/partition.h"

enum {
    ENTRY_MEMORY = 48 << 20,
    MAX_ENTRY_PAGE_BITS = 9,
    MIN_ENTRY_PAGE_BITS = 5,
    TIME_LOG_MEMORY = 8 << 20,
    TIME_LOG_CACHE = 128 << 10, /* it is written and read in order */
    TIME_LOG_PAGE_BITS = 14,
    DEPENDENCY_PAGE_BITS = 10,
    DEPENDENCY_MEMORY = 2 << 20,
    MIN_ENTRY_CACHE = 2 << 20,
};

/* The clocks may be off by 20 us, but that must not turn a short call into a wait. */
enum { CLOCK_SLACKS_PER_SECOND = 50000, CLOCK_SLACKS_PER_CALL = 100 };

/* Matching goes through all own locations side by side, and needs two pages for each. */
static rf_paged create_entries(size_t location_count)
{
    size_t row_bytes = 2 * location_count * sizeof(rf_comm_entry);
    unsigned bits = MAX_ENTRY_PAGE_BITS;

    while (bits > MIN_ENTRY_PAGE_BITS && row_bytes << bits > ENTRY_MEMORY / 2) {
        bits--;
    }
    size_t cache = RF_MAX(row_bytes << bits, MIN_ENTRY_CACHE);

    return rf_paged_create(sizeof(rf_comm_entry), bits, ENTRY_MEMORY - RF_MIN(cache, ENTRY_MEMORY),
                           cache);
}

rf_comm_log rf_comm_log_create(const rf_comm *comm, const rf_trace *trace)
{
    size_t own_count = trace->own_end - trace->own_first;

    return (rf_comm_log){
        .comm = comm,
        .trace = trace,
        .bounds = rf_comm_offsets(comm, own_count),
        .location_indexes = rf_allocate_zeroed(own_count, sizeof(rf_location_index)),
        .entries = create_entries(own_count),
        .time_log =
            rf_paged_create(sizeof(uint32_t), TIME_LOG_PAGE_BITS, TIME_LOG_MEMORY, TIME_LOG_CACHE),
        .dependencies =
            rf_paged_create(sizeof(rf_dependency), DEPENDENCY_PAGE_BITS, 0, DEPENDENCY_MEMORY),
    };
}

void rf_comm_log_release(rf_comm_log *comm_log)
{
    free(comm_log->bounds);
    free(comm_log->location_indexes);
    free(comm_log->sampled_times);
    rf_paged_release(&comm_log->entries);
    rf_paged_release(&comm_log->time_log);
    rf_paged_release(&comm_log->dependencies);
    *comm_log = (rf_comm_log){0};
}

bool rf_comm_log_check(const rf_comm_log *comm_log, rf_error *error)
{
    return rf_paged_check(&comm_log->entries, error) &&
           rf_paged_check(&comm_log->time_log, error) &&
           rf_paged_check(&comm_log->dependencies, error);
}

size_t rf_comm_log_owner(const rf_comm_log *comm_log, size_t location)
{
    return rf_partition_owner(comm_log->bounds, rf_comm_size(comm_log->comm), location);
}

const rf_communicator *rf_comm_log_window_communicator(const rf_trace *trace, uint32_t window)
{
    uint32_t id = window < trace->window_count ? trace->windows[window].communicator : RF_NONE;

    return id < trace->communicator_count && !trace->communicators[id].threads
               ? &trace->communicators[id]
               : NULL;
}

uint64_t rf_comm_log_clock_slack(const rf_comm_log *comm_log)
{
    return comm_log->trace->ticks_per_second / CLOCK_SLACKS_PER_SECOND;
}

uint64_t rf_comm_log_latest_cause(const rf_comm_log *comm_log, uint64_t enter, uint64_t leave)
{
    uint64_t slack = (leave - RF_MIN(enter, leave)) / CLOCK_SLACKS_PER_CALL;

    return leave + RF_MIN(slack, rf_comm_log_clock_slack(comm_log));
}
