#include "analysis/filter/filter.h"

#include "analysis/filter/stage.h"

typedef struct {
    rf_stage stage;
    rf_regions regions;
    uint32_t *new_ids;
} renamer;

static void begin(rf_stage *stage, size_t location)
{
    (void)stage;
    (void)location;
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    renamer *self = state;

    for (const rf_event *event = events; event < events + count; event++) {
        rf_event *held = rf_stage_hold(&self->stage, event);

        if (rf_event_is_enter_or_leave(event->kind)) {
            held->id = self->new_ids[event->id];
        }
    }
    return rf_stage_pass(&self->stage, self->stage.held_count, error);
}

static void release(rf_stage *stage)
{
    renamer *self = (renamer *)stage;

    rf_regions_release(&self->regions);
    free(self->new_ids);
}

void rf_filter_names(rf_trace *trace, const rf_renaming *renaming)
{
    renamer *self = rf_allocate(1, sizeof *self);

    *self = (renamer){.stage = {begin, take, NULL, release}};
    self->new_ids = rf_renaming_apply(renaming, &trace->regions, &self->regions);
    rf_stage_install(&self->stage, trace, &self->stage.discarded);
    trace->regions = self->regions;
}
