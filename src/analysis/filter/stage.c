#include "analysis/filter/stage.h"

bool rf_stage_pass(rf_stage *stage, size_t count, rf_error *error)
{
    for (size_t done = 0; done < count; done += RF_BATCH_EVENTS) {
        if (!stage->next.take(stage->next.state, stage->held + done,
                              RF_MIN(RF_BATCH_EVENTS, count - done), error)) {
            return false;
        }
    }
    if (count > 0) {
        stage->held_count -= count;
        memmove(stage->held, stage->held + count, stage->held_count * sizeof *stage->held);
    }
    return true;
}

static bool read_location(rf_trace *trace, size_t location, rf_event_sink sink, rf_error *error)
{
    rf_stage *stage = trace->reader;

    stage->event_counts = stage->was_read[location] ? &stage->discarded : stage->real_event_counts;
    stage->was_read[location] = true;
    stage->next = sink;
    stage->held_count = 0;
    stage->begin(stage, location);
    if (!rf_trace_read(trace->source, location, (rf_event_sink){stage->take, stage}, error)) {
        return false;
    }
    if (stage->end) {
        stage->end(stage);
    }
    return rf_stage_pass(stage, stage->held_count, error);
}

static void close_stage(void *state)
{
    rf_stage *stage = state;

    stage->release(stage);
    free(stage->held);
    free(stage->was_read);
    free(stage);
}

void rf_stage_install(rf_stage *stage, rf_trace *trace, rf_event_counts *event_counts)
{
    stage->real_event_counts = event_counts;
    stage->was_read = rf_allocate_zeroed(trace->location_count, sizeof *stage->was_read);
    rf_trace_wrap(trace, stage, read_location, close_stage);
}
