#include "formats/tau/trace/meanings.h"

#include "base/memory.h"
#include "formats/tau/profile/rows.h"
#include "formats/tau/trace/unwrap.h"

enum { TAG_COUNTER = 1, TAG_SEND = -7, TAG_RECEIVE = -8 };

/* Merging renumbers these, so they go by name; the ids serve where an .edf file lost its end. */
static const struct {
    const char *name;
    rf_tau_definition definition;
} special_events[] = {
    {"EV_INIT", {RF_TAU_ID_INIT, {RF_TAU_MARKER, RF_MARKER_PROGRAM_BEGIN}}},
    {"FLUSH_CLOSE", {RF_TAU_ID_CLOSE, {RF_TAU_MARKER, RF_MARKER_PROGRAM_END}}},
    {"WALL_CLOCK", {RF_TAU_ID_WALL_CLOCK, {RF_TAU_MARKER, RF_MARKER_WALL_CLOCK}}},
    {"MESSAGE_SEND", {RF_TAU_ID_SEND, {RF_TAU_SEND, 0}}},
    {"MESSAGE_RECV", {RF_TAU_ID_RECEIVE, {RF_TAU_RECEIVE, 0}}},
};

void rf_tau_meanings_release(rf_tau_meanings *meanings)
{
    free(meanings->items);
    rf_metadata_release(&meanings->settings);
    *meanings = (rf_tau_meanings){0};
}

static rf_tau_meaning define_setting(rf_span name, rf_metadata *settings, rf_strings *strings)
{
    rf_span key;

    rf_span_next_field(&name, RF_EDF_METADATA_MARK, &key);
    const char *kept_key = rf_strings_keep(strings, key);

    rf_metadata_add(settings, kept_key, rf_strings_keep(strings, name));
    return (rf_tau_meaning){RF_TAU_METADATA, (uint32_t)settings->count - 1};
}

static rf_tau_meaning define_trigger(const rf_edf_line *line, rf_trace *trace)
{
    if (line->tag == TAG_COUNTER) {
        const char *unit = rf_tau_metric_unit(rf_strings_keep(&trace->strings, line->name));

        return (rf_tau_meaning){
            RF_TAU_COUNTER, rf_metrics_add(&trace->counters, line->name, unit, RF_METRIC_TOTAL)};
    }
    for (uint32_t field = 0; field < RF_TAU_FULL_FIELD_COUNT; field++) {
        if (rf_span_is(line->name, rf_tau_full_field_name((rf_tau_full_field)field))) {
            return (rf_tau_meaning){RF_TAU_FULL_FIELD, field};
        }
    }
    bool is_single = rf_span_starts_with(line->name, RF_TAU_CLOCK_OFFSET);

    return (rf_tau_meaning){is_single ? RF_TAU_SINGLE_EVENT : RF_TAU_USER_EVENT,
                            rf_metrics_add(&trace->counters, line->name, "", RF_METRIC_USER_EVENT)};
}

static rf_tau_meaning define_event(const rf_edf_line *line, rf_trace *trace)
{
    if (rf_span_is(line->kind, "EntryExit")) {
        uint32_t region = rf_regions_add(&trace->regions, line->name);

        rf_regions_set_group(&trace->regions, region, line->group);
        return (rf_tau_meaning){RF_TAU_TIMER, region};
    }
    if (line->tag == TAG_SEND || line->tag == TAG_RECEIVE) {
        return (rf_tau_meaning){line->tag == TAG_SEND ? RF_TAU_SEND : RF_TAU_RECEIVE, 0};
    }
    if (rf_span_is(line->kind, "TriggerValue")) {
        return define_trigger(line, trace);
    }
    for (size_t i = 0; i < RF_COUNT_OF(special_events); i++) {
        if (rf_span_is(rf_span_trim(line->name), special_events[i].name)) {
            return special_events[i].definition.meaning;
        }
    }
    if (rf_span_is(line->name, RF_EDF_UNDEFINED)) {
        return (rf_tau_meaning){RF_TAU_UNDEFINED};
    }
    return (rf_tau_meaning){RF_TAU_MARKER, RF_MARKER_OTHER};
}

rf_tau_meanings rf_tau_meanings_define(const rf_edf *edf, bool is_merged, rf_trace *trace)
{
    rf_tau_meanings meanings = {
        .items = rf_allocate(edf->count + RF_COUNT_OF(special_events), sizeof *meanings.items),
    };

    /* Later definitions override these. */
    for (size_t i = 0; !is_merged && i < RF_COUNT_OF(special_events); i++) {
        meanings.items[meanings.count++] = special_events[i].definition;
    }
    for (size_t i = 0; i < edf->count; i++) {
        const rf_edf_line *line = &edf->lines[i];
        rf_tau_meaning meaning =
            rf_edf_is_metadata(edf, line, is_merged)
                ? define_setting(line->name, &meanings.settings, &trace->strings)
                : define_event(line, trace);

        meanings.items[meanings.count++] = (rf_tau_definition){line->id, meaning};
    }
    return meanings;
}

void rf_tau_meanings_renumber(rf_tau_meanings *meanings, const uint32_t *new_regions,
                              const uint32_t *new_counters)
{
    for (size_t i = 0; i < meanings->count; i++) {
        rf_tau_meaning *meaning = &meanings->items[i].meaning;

        if (meaning->kind == RF_TAU_TIMER) {
            meaning->id = new_regions[meaning->id];
        } else if (meaning->kind >= RF_TAU_COUNTER && meaning->kind <= RF_TAU_SINGLE_EVENT) {
            meaning->id = new_counters[meaning->id];
        }
    }
}
