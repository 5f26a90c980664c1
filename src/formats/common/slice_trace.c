#include "formats/common/slice_trace.h"

#include "analysis/unify/unify.h"
#include "comm/alltoallv.h"
#include "comm/partition.h"
#include "formats/common/slice_events.h"

enum {
    LOG_PAGE_BITS = 12,
    LOG_KEPT_BYTES = 8 << 20,
    LOG_CACHE_BYTES = 1 << 20,
    RUN_LENGTH = 1 << 18, /* 16 MB */

    /* All processes together send about this many slices in a round, as one may get them all. */
    ROUND_LENGTH = 1 << 18,
    MIN_ROUND_LENGTH = 1 << 10,
};

/* What rf_trace_read() resets, although it is known before. */
typedef struct {
    bool complete;
    uint64_t unknown_records;
} location_state;

typedef struct {
    rf_slice_sorter *sorter;
    location_state *states; /* of the own locations */
} reader;

typedef struct {
    const rf_slice_route *routes;
    const uint32_t *communicators;
    uint32_t *regions;
    uint32_t *counters;
    uint64_t *bounds;
} renumbering;

rf_paged rf_slice_trace_create_log(void)
{
    return rf_paged_create(sizeof(rf_slice), LOG_PAGE_BITS, LOG_KEPT_BYTES, LOG_CACHE_BYTES);
}

static void close_reader(void *state)
{
    reader *self = state;

    rf_slice_sorter_destroy(self->sorter);
    free(self->states);
    free(self);
}

static bool read_location(rf_trace *trace, size_t location, rf_event_sink sink, rf_error *error)
{
    const reader *self = trace->reader;
    location_state state = self->states[location - trace->own_first];

    trace->locations[location].complete = state.complete;
    trace->locations[location].unknown_records = state.unknown_records;
    return rf_slice_events_stream(self->sorter, trace, location, sink, error);
}

static rf_slice renumber(const renumbering *by, rf_slice slice)
{
    const rf_slice_route *route = &by->routes[slice.track];
    bool is_reading = slice.kind == RF_SLICE_READING;

    slice.track = route->location;
    slice.start = (int64_t)((uint64_t)slice.start + route->time_offset);
    slice.end = (int64_t)((uint64_t)slice.end + route->time_offset);
    slice.id = (is_reading ? by->counters : by->regions)[slice.id];
    slice.depth = route->keeps_depth ? slice.depth : 0;
    if (!is_reading && slice.kind != RF_SLICE_STEP && slice.correlation != RF_NO_CORRELATION) {
        slice.correlation += route->correlation_offset;
    }
    if (slice.is_collective && slice.communicator != RF_NONE) {
        slice.communicator = by->communicators[slice.communicator];
    }
    return slice;
}

/* Collective. */
static bool distribute(const rf_comm *comm, rf_paged *log, const renumbering *by,
                       rf_slice_sorter *sorter, rf_error *error)
{
    size_t size = rf_comm_size(comm);
    size_t process = rf_comm_process(comm);
    uint64_t round_length = RF_MAX(ROUND_LENGTH / size, MIN_ROUND_LENGTH);
    rf_alltoallv exchange = rf_alltoallv_create(comm);
    bool ok = true;

    for (uint64_t next = 0; ok && rf_comm_any(comm, next < log->count);) {
        for (uint64_t end = RF_MIN(next + round_length, log->count); ok && next < end; next++) {
            const rf_slice *logged = rf_paged_get(log, next);

            if (!(ok = rf_paged_check(log, error))) {
                break;
            }
            rf_slice slice = renumber(by, *logged);
            size_t owner = rf_partition_owner(by->bounds, size, slice.track);

            if (owner == process) {
                ok = rf_slice_sorter_add(sorter, &slice, error);
            } else {
                rf_buffer_append(&exchange.to[owner], &slice, sizeof slice);
            }
        }
        for (rf_span arrived = rf_alltoallv_exchange(&exchange); ok && arrived.length > 0;) {
            rf_slice slice;

            rf_unpack(&arrived, &slice, sizeof slice);
            ok = rf_slice_sorter_add(sorter, &slice, error);
        }
        ok = rf_comm_agree(comm, ok, error);
    }
    rf_alltoallv_release(&exchange);
    return ok;
}

/* Returns which process owns which locations. */
static uint64_t *partition_locations(const rf_comm *comm, rf_trace *trace)
{
    uint64_t *weights = rf_allocate(trace->location_count, sizeof *weights);

    for (size_t i = 0; i < trace->location_count; i++) {
        weights[i] = trace->locations[i].bytes + 1;
    }
    uint64_t *bounds = rf_partition_bounds(weights, trace->location_count, rf_comm_size(comm));

    trace->own_first = bounds[rf_comm_process(comm)];
    trace->own_end = bounds[rf_comm_process(comm) + 1];
    free(weights);
    return bounds;
}

bool rf_slice_trace_open(const rf_comm *comm, rf_paged *log, const rf_slice_route *routes,
                         const uint32_t *communicators, rf_trace *trace, rf_error *error)
{
    reader *self = rf_allocate_zeroed(1, sizeof *self);
    renumbering by = {routes, communicators};

    by.regions = rf_unify_regions(comm, &trace->regions);
    by.counters = rf_unify_metrics(comm, &trace->counters);
    by.bounds = partition_locations(comm, trace);
    trace->reader = self;
    trace->read = read_location;
    trace->close = close_reader;
    self->sorter = rf_slice_sorter_create(RUN_LENGTH);
    self->states = rf_allocate(trace->own_end - trace->own_first, sizeof *self->states);
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        self->states[i - trace->own_first] =
            (location_state){trace->locations[i].complete, trace->locations[i].unknown_records};
    }
    bool ok = distribute(comm, log, &by, self->sorter, error);

    rf_paged_release(log);
    free(by.regions);
    free(by.counters);
    free(by.bounds);
    return ok && rf_comm_agree(comm, rf_slice_sorter_finish(self->sorter, error), error);
}
