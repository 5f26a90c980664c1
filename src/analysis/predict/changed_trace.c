/* The replay gives the new end of each step. The events in between follow their changed work. */
#include "analysis/predict/changed_trace.h"

#include "analysis/predict/pass.h"
#include "analysis/predict/walker.h"
#include "base/memory.h"

#include <math.h>

enum { SHIFT_MEMORY = 4 << 20 };

typedef struct {
    rf_graph graph;
    rf_pass pass;
    rf_paged end_shifts;
    rf_fork_paths *forks; /* NULL unless workers can be in a changed region */
} changed_trace;

typedef struct {
    changed_trace *trace;
    rf_event_sink sink;
    rf_walker walker;
    rf_segment_cursor segment;
    double ratios[RF_MAX_CHANGED_REGIONS];
    double shift;
    uint64_t latest;      /* of the measured times */
    uint64_t latest_new;  /* and of the new ones */
    uint64_t next_end;    /* the new end of the walker's step */
    int64_t open_records; /* those of receives and collectives whose steps have not ended yet */
} reader;

static uint64_t shifted(uint64_t time, double shift)
{
    uint64_t ticks = (uint64_t)fmin(round(fabs(shift)), 0x1p62);

    return shift < 0 ? time - RF_MIN(ticks, time) : time + RF_MIN(ticks, UINT64_MAX - time);
}

static double end_shift_of(reader *self, rf_address step)
{
    return *(const double *)rf_paged_get(&self->trace->end_shifts,
                                         rf_graph_place(&self->trace->graph, step));
}

static void begin_segment(reader *self, rf_address next)
{
    rf_graph *graph = &self->trace->graph;
    double unused = 0;

    rf_segments_apply(&self->trace->pass.segments, &self->segment, self->ratios, &unused);
    self->next_end = next.index < rf_graph_index_of(graph, next.location)->entry_count
                         ? shifted(rf_graph_step_at(graph, next).end, end_shift_of(self, next))
                         : UINT64_MAX;
}

static void spend(void *state, unsigned time_class, uint64_t ticks)
{
    reader *self = state;
    double factor = 1;

    rf_lanes_factors(&self->trace->pass.lanes, time_class, self->ratios, &factor);
    self->shift += (double)ticks * (factor - 1);
}

static void end_step(void *state, const rf_graph_step *step)
{
    reader *self = state;
    rf_address at = self->walker.next;

    self->shift = end_shift_of(self, at);
    self->open_records -= (step->flags & RF_STEP_HAS_RECORD) != 0;
    begin_segment(self, (rf_address){at.location, at.index + 1});
}

/* A call that took no time may have to wait now, and that wait must come before its record. */
static void pass_steps_of_record(reader *self, const rf_event *event)
{
    if (event->kind == RF_EVENT_RECEIVE || event->kind == RF_EVENT_COLLECTIVE_END) {
        self->open_records++;
        while (self->open_records > 0 && self->walker.step.end <= self->latest &&
               rf_walker_pass_step(&self->walker)) {
        }
    }
}

static uint64_t new_time_of(reader *self, const rf_event *event)
{
    rf_walker *walker = &self->walker;

    self->latest = RF_MAX(self->latest, event->time);
    rf_walker_advance(walker, self->latest);
    pass_steps_of_record(self, event);
    if (walker->step.flags & RF_STEP_STARTS_THREAD && walker->step.end <= self->latest) {
        rf_walker_pass_step(walker);
    }
    uint64_t time = RF_MIN(shifted(self->latest, self->shift), self->next_end);

    walker->time_class = rf_class_stack_take(&walker->stack, event)->time_class;
    rf_walker_charge(walker, event, self->latest);
    self->latest_new = RF_MAX(self->latest_new, time);
    return self->latest_new;
}

static bool take_batch(void *state, const rf_event *events, size_t count, rf_error *error)
{
    reader *self = state;
    changed_trace *trace = self->trace;
    rf_event changed[RF_BATCH_EVENTS];

    for (size_t first = 0; first < count; first += RF_BATCH_EVENTS) {
        size_t length = RF_MIN(count - first, RF_BATCH_EVENTS);

        memcpy(changed, events + first, length * sizeof *events);
        rf_class_stack_reserve(&self->walker.stack, length);
        for (rf_event *event = changed; event < changed + length; event++) {
            event->time = new_time_of(self, event);
        }
        if (!self->sink.take(self->sink.state, changed, length, error)) {
            return false;
        }
    }
    return rf_graph_check(&trace->graph, error) && rf_paged_check(&trace->end_shifts, error) &&
           rf_segments_check(&trace->pass.segments, error);
}

static bool read_changed(rf_trace *trace, size_t location, rf_event_sink sink, rf_error *error)
{
    changed_trace *changed = trace->reader;
    reader self = {changed, sink};
    rf_fork_paths *forks;

    if (!rf_segments_begin_worker(changed->forks, location, &forks, error)) {
        return false;
    }
    self.segment = rf_segments_start(&changed->pass.segments, location - trace->own_first);
    self.walker = rf_walker_create(&changed->graph, &changed->pass.lanes, forks, location,
                                   (rf_walker_sink){spend, NULL, end_step, &self});
    begin_segment(&self, self.walker.next);
    bool ok = rf_trace_read(trace->source, location, (rf_event_sink){take_batch, &self}, error);

    rf_walker_release(&self.walker);
    return ok;
}

static void close_changed(void *state)
{
    changed_trace *self = state;

    rf_fork_paths_destroy(self->forks);
    rf_paged_release(&self->end_shifts);
    rf_pass_release(&self->pass);
    rf_graph_release(&self->graph);
    free(self);
}

bool rf_changed_trace_wrap(rf_trace *trace, rf_graph *graph, const rf_lanes *lanes,
                           rf_prediction *prediction, rf_error *error)
{
    changed_trace *self = rf_allocate(1, sizeof *self);

    *self = (changed_trace){
        *graph, {*lanes}, rf_graph_create_array(graph, sizeof(double), SHIFT_MEMORY)};
    *graph = (rf_graph){0};
    rf_paged_start_zeroed(&self->end_shifts, self->graph.steps.count);
    rf_trace_wrap(trace, self, read_changed, close_changed);
    if (!rf_pass_run(&self->pass, &self->graph, trace->source, &self->end_shifts, error)) {
        return false;
    }
    *prediction = self->pass.predictions[0];
    if (lanes->inclusive) {
        self->forks = rf_fork_paths_create(self->graph.comm, trace->source, error);
    }
    return self->forks || !lanes->inclusive;
}
