#include "analysis/gpu/gpu_log.h"

#include "analysis/gpu/gpu_recording.h"
#include "analysis/trace/rank_range.h"
#include "comm/alltoallv.h"

enum { PAGE_BITS = 9, KEPT_BYTES = 4 << 20, CACHE_BYTES = 4 << 20, RECORDS_A_ROUND = 1 << 16 };

rf_gpu_log *rf_gpu_log_create(const rf_comm *comm, const rf_trace *trace,
                              const rf_metadata *options)
{
    static const size_t record_bytes[RF_GPU_LIST_COUNT] = {
        [RF_LIST_INTERVALS] = sizeof(rf_host_interval),
        [RF_LIST_LAUNCHES] = sizeof(rf_launch),
        [RF_LIST_WORK] = sizeof(rf_device_work),
        [RF_LIST_COLLECTIVES] = sizeof(rf_group_call),
        [RF_LIST_STEPS] = sizeof(rf_gpu_period),
        [RF_LIST_PAUSES] = sizeof(rf_gpu_period),
        [RF_LIST_STARTS] = sizeof(rf_gpu_period),
    };
    rf_gpu_recording *recording = rf_gpu_recording_create(trace, options);

    if (!recording) {
        return NULL;
    }
    rf_gpu_log *log = rf_allocate(1, sizeof *log);

    *log = (rf_gpu_log){comm, trace, .recording = recording};
    log->bounds = rf_comm_offsets(comm, trace->own_end - trace->own_first);
    for (size_t list = 0; list < RF_GPU_LIST_COUNT; list++) {
        log->lists[list] = rf_paged_create(record_bytes[list], PAGE_BITS, KEPT_BYTES, CACHE_BYTES);
    }
    return log;
}

void rf_gpu_log_destroy(rf_gpu_log *log)
{
    if (log) {
        for (size_t list = 0; list < RF_GPU_LIST_COUNT; list++) {
            rf_paged_release(&log->lists[list]);
        }
        rf_gpu_recording_destroy(log->recording);
        free(log->bounds);
        free(log);
    }
}

void rf_gpu_log_begin(rf_gpu_log *log, size_t location)
{
    rf_gpu_recording_begin(log->recording, (uint32_t)location,
                           log->trace->locations[location].kind);
}

void rf_gpu_log_take(rf_gpu_log *log, const rf_intervals *batch)
{
    rf_gpu_recording_take(log->recording, batch, log->lists);
}

static size_t count_before(rf_paged *list, size_t location)
{
    size_t low = 0;

    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (((const rf_gpu_place *)rf_paged_get(list, middle))->location < location) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

rf_partition rf_gpu_log_find(rf_gpu_log *log, rf_gpu_list list, rf_partition locations)
{
    size_t first = count_before(&log->lists[list], locations.first);

    return (rf_partition){first, count_before(&log->lists[list], locations.end)};
}

bool rf_gpu_log_next_rank(const rf_gpu_log *log, rf_partition *rank)
{
    const rf_trace *trace = log->trace;

    for (size_t next = RF_MAX(rank->end, trace->own_first); next < trace->own_end;
         next = rank->end) {
        *rank = rf_rank_range_around(trace, next);
        if (rank->first >= trace->own_first) {
            return true;
        }
    }
    return false;
}

static void copy_record(const rf_paged *list, const void *from, const uint32_t *new_nodes,
                        rf_gpu_place *to)
{
    memcpy(to, from, list->item_bytes);
    to->node = to->node == RF_NONE ? RF_NONE : new_nodes[to->node];
}

/* Collective. Sends the first `count` records of a list to `home`. */
static void send_list(const rf_comm *comm, rf_paged *list, size_t count, size_t home,
                      const rf_node_ids *nodes)
{
    rf_alltoallv bag = rf_alltoallv_create(comm);

    for (size_t sent = 0; rf_comm_any(comm, sent < count);) {
        for (size_t end = RF_MIN(sent + RECORDS_A_ROUND, count); sent < end; sent++) {
            copy_record(list, rf_paged_get(list, sent), nodes->shared,
                        rf_buffer_extend(&bag.to[home], list->item_bytes));
        }
        rf_span arrived = rf_alltoallv_exchange(&bag);

        for (size_t at = 0; at < arrived.length; at += list->item_bytes) {
            copy_record(list, arrived.start + at, nodes->own, rf_paged_append(list));
        }
    }
    rf_alltoallv_release(&bag);
}

/* Only a process's first rank can have another home. The nearest sends first, to keep the order. */
void rf_gpu_log_send_home(rf_gpu_log *log, const rf_node_ids *nodes)
{
    const rf_trace *trace = log->trace;
    size_t process = rf_comm_process(log->comm);
    size_t home = process;
    size_t counts[RF_GPU_LIST_COUNT] = {0};

    if (trace->own_first < trace->own_end) {
        rf_partition rank = rf_rank_range_around(trace, trace->own_first);

        home = rf_partition_owner(log->bounds, rf_comm_size(log->comm), rank.first);
        for (size_t list = 0; list < RF_GPU_LIST_COUNT; list++) {
            counts[list] = count_before(&log->lists[list], rank.end);
        }
    }
    int64_t turns = (int64_t)(process - home);

    rf_comm_max(log->comm, &turns, 1);
    for (size_t turn = 1; turn <= (size_t)turns; turn++) {
        for (size_t list = 0; list < RF_GPU_LIST_COUNT; list++) {
            send_list(log->comm, &log->lists[list], process - home == turn ? counts[list] : 0, home,
                      nodes);
        }
    }
}

bool rf_gpu_log_check(const rf_gpu_log *log, rf_error *error)
{
    for (size_t list = 0; list < RF_GPU_LIST_COUNT; list++) {
        if (!rf_paged_check(&log->lists[list], error)) {
            return false;
        }
    }
    return true;
}
