#include "formats/common/slice_events.h"

#include "formats/common/batch.h"

typedef struct {
    uint64_t end;
    uint32_t region;
    uint8_t kind;
    uint64_t correlation; /* RF_NO_CORRELATION unless the call may be repeated */
} open_call;

typedef struct {
    rf_batch batch;
    bool is_stream;
    open_call *stack;
    size_t depth;
    size_t capacity;
    uint64_t first_start;
    uint64_t last_end;
    rf_repair_log overlaps;
} nester;

static void leave(nester *self)
{
    open_call call = self->stack[--self->depth];

    rf_batch_add(&self->batch, RF_EVENT_LEAVE, call.region, call.end);
}

static void leave_before(nester *self, uint64_t time)
{
    while (self->depth > 0 && self->stack[self->depth - 1].end < time) {
        leave(self);
    }
}

static void add_work(nester *self, const rf_slice *slice, rf_gpu_work_kind kind, uint64_t time)
{
    rf_batch_add(&self->batch, RF_EVENT_GPU_START, kind, time)->work = (rf_gpu_work){
        .correlation = slice->correlation,
        .delay = time - (uint64_t)slice->start,
        .duration = (uint64_t)(slice->end - slice->start),
    };
}

static void describe_call(nester *self, const rf_slice *slice, uint64_t time)
{
    switch (slice->kind) {
    case RF_SLICE_STEP:
        rf_batch_add(&self->batch, RF_EVENT_STEP, 0, time)->step = slice->step;
        break;
    case RF_SLICE_LAUNCH:
        rf_batch_add(&self->batch, RF_EVENT_GPU_LAUNCH, 0, time)->work =
            (rf_gpu_work){slice->correlation};
        break;
    case RF_SLICE_KERNEL:
        add_work(self, slice, RF_GPU_KERNEL, time);
        break;
    case RF_SLICE_MEMORY_COPY:
        add_work(self, slice, RF_GPU_MEMORY_COPY, time);
        break;
    case RF_SLICE_MEMORY_SET:
        add_work(self, slice, RF_GPU_MEMORY_SET, time);
        break;
    default:
        break;
    }
    if (slice->is_collective) {
        rf_batch_add(&self->batch, RF_EVENT_GROUP_COLLECTIVE, slice->communicator, time)
            ->collective =
            (rf_collective){-1, slice->operation, slice->bytes_sent, slice->bytes_received};
    }
}

static void add_call(nester *self, const rf_slice *slice)
{
    uint64_t start = (uint64_t)slice->start;
    uint64_t end = (uint64_t)slice->end;

    if (slice->depth > 0) {
        while (self->depth >= slice->depth) {
            leave(self);
        }
    } else {
        if (self->is_stream && start < self->last_end) {
            rf_repair_log_add(&self->overlaps, RF_OVERLAPPED, slice->id, start,
                              RF_MIN(end, self->last_end));
            start = self->last_end;
            end = RF_MAX(end, start);
        }
        leave_before(self, start + 1);
    }
    if (self->depth > 0) {
        end = RF_MIN(end, self->stack[self->depth - 1].end);
    }
    RF_RESERVE(self->stack, self->capacity, self->depth + 1);
    self->stack[self->depth++] = (open_call){
        end, slice->id, slice->kind, slice->may_repeat ? slice->correlation : RF_NO_CORRELATION};
    self->first_start = RF_MIN(self->first_start, start);
    self->last_end = RF_MAX(self->last_end, end);
    rf_batch_add(&self->batch, RF_EVENT_ENTER, slice->id, start);
    describe_call(self, slice, start);
}

static void add_reading(nester *self, const rf_slice *slice)
{
    uint64_t time = (uint64_t)slice->start;

    /* On a stream, the last call may have been moved to after the reading. */
    if (self->batch.count > 0) {
        time = RF_MAX(time, self->batch.events[self->batch.count - 1].time);
    }
    leave_before(self, time);
    rf_batch_add(&self->batch, RF_EVENT_USER_EVENT, slice->id, time)->reading =
        (rf_reading){slice->reading};
}

static bool repeats_open_call(nester *self, const rf_slice *slice)
{
    leave_before(self, (uint64_t)slice->start);
    const open_call *call = self->depth > 0 ? &self->stack[self->depth - 1] : NULL;

    return call && call->kind == slice->kind && call->correlation == slice->correlation &&
           call->end >= (uint64_t)slice->end;
}

static bool take(void *state, const rf_slice *slice)
{
    nester *self = state;

    if (slice->kind == RF_SLICE_READING) {
        add_reading(self, slice);
    } else if (!slice->may_repeat || !repeats_open_call(self, slice)) {
        add_call(self, slice);
    }
    return self->batch.ok;
}

bool rf_slice_events_stream(const rf_slice_sorter *sorter, rf_trace *trace, size_t location,
                            rf_event_sink sink, rf_error *error)
{
    rf_trace_location *facts = &trace->locations[location];
    nester self = {.is_stream = facts->kind == RF_LOCATION_GPU, .first_start = UINT64_MAX};
    rf_repair_tally totals[RF_REPAIR_COUNT] = {0};

    rf_batch_start(&self.batch, trace, sink, error);
    bool ok = rf_slice_sorter_read(sorter, (uint32_t)location, take, &self, error);

    while (ok && self.depth > 0) {
        leave(&self);
    }
    rf_repair_log_finish(&self.overlaps, &trace->regions, facts->rank,
                         self.last_end - RF_MIN(self.first_start, self.last_end), totals);
    facts->overlaps = totals[RF_OVERLAPPED];
    free(self.stack);
    return ok && rf_batch_finish(&self.batch);
}
