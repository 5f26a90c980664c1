#include "analysis/predict/walker.h"

#include "base/memory.h"

static bool has_step(const rf_walker *self)
{
    return self->next.index < rf_graph_index_of(self->graph, self->next.location)->entry_count;
}

static void load_step(rf_walker *self)
{
    self->is_waiting = false;
    self->step = has_step(self) ? rf_graph_step_at(self->graph, self->next)
                                : (rf_graph_step){UINT64_MAX, UINT64_MAX};
}

rf_walker rf_walker_create(rf_graph *graph, const rf_lanes *lanes, rf_fork_paths *forks,
                           size_t location, rf_walker_sink sink)
{
    const rf_location_index *index = rf_graph_index_of(graph, location);
    rf_walker walker = {
        .graph = graph,
        .sink = sink,
        .stack = rf_class_stack_create(lanes, forks),
        .now = RF_MAX(index->first_time, index->init_leave),
        .next = {(uint32_t)location, 0},
    };

    load_step(&walker);
    return walker;
}

void rf_walker_release(rf_walker *walker)
{
    rf_class_stack_release(&walker->stack);
}

static void work_until(rf_walker *self, uint64_t time)
{
    if (time <= self->now) {
        return;
    }
    uint64_t ticks = time - self->now;

    self->now = time;
    if (self->debt >= 1 && !(self->time_class & RF_CLASS_UNTIMED)) {
        uint64_t paid = self->debt < (double)ticks ? (uint64_t)self->debt : ticks;

        self->debt -= (double)paid;
        ticks -= paid;
        self->sink.spend(self->sink.state, RF_CLASS_OVERHEAD, paid);
    }
    if (self->time_class != 0 && ticks > 0) {
        self->sink.spend(self->sink.state, self->time_class, ticks);
    }
}

static void begin_step(rf_walker *self)
{
    if (!self->is_waiting) {
        work_until(self, self->step.begin);
        self->is_waiting = true;
        if (self->sink.begin_step) {
            self->sink.begin_step(self->sink.state, &self->step);
        }
    }
}

bool rf_walker_pass_step(rf_walker *walker)
{
    if (!has_step(walker)) {
        return false;
    }
    begin_step(walker);
    walker->now = RF_MAX(walker->now, walker->step.end);
    if (walker->sink.end_step) {
        walker->sink.end_step(walker->sink.state, &walker->step);
    }
    walker->next.index++;
    load_step(walker);
    return true;
}

void rf_walker_advance(rf_walker *walker, uint64_t time)
{
    while (time > walker->step.begin) {
        if (time < walker->step.end) {
            begin_step(walker);
            walker->now = RF_MAX(walker->now, time);
            return;
        }
        rf_walker_pass_step(walker);
    }
    work_until(walker, time);
}
