#include "analysis/filter/filter.h"

#include "analysis/filter/stage.h"
#include "analysis/messages/message_match.h"

typedef struct {
    rf_stage stage;
    rf_message_matches *matches;
} arrow_marker;

static void begin(rf_stage *stage, size_t location)
{
    rf_message_matches_begin(((arrow_marker *)stage)->matches, location);
}

/* A batch without messages passes without being copied. */
static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    arrow_marker *self = state;
    rf_stage *stage = &self->stage;
    const rf_event *batch = events;

    for (size_t i = 0; i < count; i++) {
        if (!rf_message_matches_cover(events[i].kind)) {
            continue;
        }
        if (batch == events) {
            RF_RESERVE(stage->held, stage->held_capacity, count);
            batch = memcpy(stage->held, events, count * sizeof *events);
        }
        stage->held[i].message.request = rf_message_matches_next(self->matches).id;
    }
    return rf_message_matches_check(self->matches, error) &&
           stage->next.take(stage->next.state, batch, count, error);
}

static void release(rf_stage *stage)
{
    rf_message_matches_destroy(((arrow_marker *)stage)->matches);
}

bool rf_arrows_mark(const rf_comm *comm, rf_trace *trace, rf_event_counts *event_counts,
                    rf_error *error)
{
    arrow_marker *self = rf_allocate(1, sizeof *self);

    *self = (arrow_marker){{begin, take, NULL, release}};
    rf_stage_install(&self->stage, trace, event_counts);
    self->matches = rf_message_matches_create(comm, trace->source, error);
    return self->matches != NULL;
}
