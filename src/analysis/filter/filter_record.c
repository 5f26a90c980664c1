#include "analysis/filter/filter.h"

#include "analysis/activity/region_class.h"
#include "base/memory.h"
#include "model/selection_record.h"

typedef struct {
    char *options;
    unsigned lacks;
    rf_strings texts; /* that were put into the locations' metadata */
} recorder;

/* Some readers make a location's metadata anew each time that it is read, and others keep it. */
static bool read_location(rf_trace *trace, size_t location, rf_event_sink sink, rf_error *error)
{
    recorder *self = trace->reader;
    bool ok = rf_trace_read(trace->source, location, sink, error);
    rf_metadata *metadata = &trace->locations[location].metadata;
    const char *recorded = rf_metadata_get(metadata, RF_SELECTION_KEY);
    uint32_t id = rf_strings_find(&self->texts, rf_span_of(recorded));

    if (id == RF_NONE || self->texts.items[id].start != recorded) {
        rf_selection_record_add_to(metadata, &self->texts, self->options, self->lacks);
    }
    return ok;
}

static void close_recorder(void *state)
{
    recorder *self = state;

    rf_strings_release(&self->texts);
    free(self->options);
    free(self);
}

/* Under a new root, the time between two of its calls would pass for work. */
static bool hides_activities(const rf_selection *selection, const rf_regions *regions)
{
    if (selection->under.count > 0 || selection->fold.count > 0 ||
        (selection->renaming.count > 0 &&
         !rf_renaming_keeps_meanings(&selection->renaming, regions))) {
        return true;
    }
    rf_regions renamed = {0};

    free(rf_renaming_apply(&selection->renaming, regions, &renamed));
    bool *dropped =
        rf_patterns_mark_dropped(selection->include, selection->exclude, &renamed, NULL);
    bool hides = false;

    for (size_t i = 0; dropped && i < renamed.count; i++) {
        rf_region_class class = rf_region_class_of(&renamed.items[i], false);

        hides |= dropped[i] && (class.activity != RF_ACTIVITY_USEFUL || class.is_openmp);
    }
    rf_regions_release(&renamed);
    free(dropped);
    return hides;
}

static unsigned lacks_of(const rf_trace *trace, const rf_selection *selection)
{
    unsigned lacks = rf_selection_is_part(selection) ? RF_LACKS_REST : 0;

    lacks |= rf_selection_merges_calls(selection) ? RF_LACKS_CALLS : 0;
    lacks |= hides_activities(selection, &trace->regions) ? RF_LACKS_ACTIVITIES : 0;
    for (size_t i = 0; i < trace->location_count; i++) {
        const rf_trace_location *location = &trace->locations[i];

        if (location->kind == RF_LOCATION_THREAD &&
            !rf_selection_keeps_thread(selection, location->kind, location->thread)) {
            lacks |= RF_LACKS_WORKERS;
        }
    }
    return lacks;
}

void rf_filter_record(rf_trace *trace, const rf_metadata *options, const rf_ranges *ranks,
                      const rf_selection *selection)
{
    rf_buffer text = {0};

    rf_selection_print(options, ranks, &text);
    if (text.length > 0) {
        recorder *self = rf_allocate(1, sizeof *self);

        *self = (recorder){rf_text_copy(rf_buffer_text(&text)),
                           lacks_of(trace, selection) | (ranks ? RF_LACKS_REST : 0)};
        rf_trace_wrap(trace, self, read_location, close_recorder);
    }
    rf_buffer_release(&text);
}
