#include "output/losses.h"

#include "base/memory.h"
#include "base/units.h"

#include <math.h>

void rf_losses_sum(const rf_comm *comm, const rf_trace *trace, rf_event_counts *event_counts)
{
    uint64_t tallies[RF_EVENT_KIND_COUNT * sizeof(rf_event_tally) / sizeof(uint64_t)];
    uint64_t changes[RF_MAX_CHANGES];

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        event_counts->unknown_records += trace->locations[i].unknown_records;
    }
    for (size_t i = 0; i < RF_MAX_CHANGES; i++) {
        changes[i] = event_counts->changes[i].count;
    }
    memcpy(tallies, event_counts->kinds, sizeof tallies);
    rf_comm_sum(comm, tallies, RF_COUNT_OF(tallies));
    rf_comm_sum(comm, changes, RF_MAX_CHANGES);
    rf_comm_sum(comm, event_counts->lost_markers, RF_MARKER_COUNT);
    rf_comm_sum(comm, &event_counts->unknown_records, 1);
    memcpy(event_counts->kinds, tallies, sizeof tallies);
    for (size_t i = 0; i < RF_MAX_CHANGES; i++) {
        event_counts->changes[i].count = changes[i];
    }
}

static void list_count(rf_buffer *list, const char *name, uint64_t count)
{
    if (count > 0) {
        rf_buffer_print(list, "%s%s %s", list->length > 0 ? ", " : "",
                        rf_units_label_count((double)count).text, name);
    }
}

/* Nearly every conversion loses some, so this is no warning. */
static void report_lost_markers(rf_log *log, const rf_format *format,
                                const rf_event_counts *event_counts)
{
    uint64_t unnamed = rf_event_counts_lost(event_counts->kinds[RF_EVENT_MARKER]);
    rf_buffer list = {0};

    for (size_t marker = 0; marker < RF_MARKER_COUNT; marker++) {
        list_count(&list, rf_marker_name((rf_marker)marker), event_counts->lost_markers[marker]);
        unnamed -= event_counts->lost_markers[marker];
    }
    list_count(&list, list.length > 0 ? "more" : "in all", unnamed);
    if (list.length > 0) {
        rf_note(log, "markers left out of the %s output: %s", format->name, rf_buffer_text(&list));
    }
    rf_buffer_release(&list);
}

void rf_losses_report(rf_log *log, const rf_format *format, const rf_event_counts *event_counts)
{
    rf_buffer list = {0};

    for (size_t i = 0; i < event_counts->change_count; i++) {
        if (event_counts->changes[i].count > 0 && !event_counts->changes[i].is_repair) {
            rf_warn(log, "%s: %s", event_counts->changes[i].what,
                    rf_units_label_count((double)event_counts->changes[i].count).text);
        }
    }
    for (size_t kind = 0; kind < RF_EVENT_KIND_COUNT; kind++) {
        if (!rf_event_is((rf_event_kind)kind, RF_TRAIT_MARKER)) {
            list_count(&list, rf_event_kind_name((rf_event_kind)kind),
                       rf_event_counts_lost(event_counts->kinds[kind]));
        }
    }
    list_count(&list, "of kinds that rankfold does not read", event_counts->unknown_records);
    if (list.length > 0) {
        rf_warn(log, "events left out of the %s output: %s", format->name, rf_buffer_text(&list));
    }
    rf_buffer_release(&list);
    report_lost_markers(log, format, event_counts);
}

bool rf_losses_warn_if_too_large(rf_log *log, const rf_format *format, uint64_t events)
{
    uint64_t most = format->max_events_for_viewer;

    if (most == 0 || events <= most) {
        return false;
    }
    rf_warn(log,
            "%s events or more are too many for a %s viewer, which takes about %s; keep at most "
            "1 in %s with --ranks representatives, --time START:END or --min-duration 100us",
            rf_units_label_count((double)events).text, format->name,
            rf_units_label_count((double)most).text,
            rf_units_label_count(ceil((double)events / (double)most)).text);
    return true;
}

static void add_row(rf_table *table, const char *kind, rf_event_tally tally)
{
    rf_table_put_text(table, kind);
    rf_table_put_size(table, tally.read);
    rf_table_put_size(table, tally.added);
    rf_table_put_size(table, tally.removed);
    rf_table_put_size(table, rf_event_counts_lost(tally));
    rf_table_put_size(table, tally.written);
}

rf_table rf_losses_table(const rf_event_counts *event_counts)
{
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},       {"read", RF_COLUMN_INTEGER}, {"added", RF_COLUMN_INTEGER},
        {"removed", RF_COLUMN_INTEGER}, {"lost", RF_COLUMN_INTEGER}, {"written", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("account", columns, RF_COUNT_OF(columns));
    rf_event_tally total = rf_event_counts_total(event_counts);

    for (size_t kind = 0; kind < RF_EVENT_KIND_COUNT; kind++) {
        if (event_counts->kinds[kind].read > 0) {
            add_row(&table, rf_event_kind_name((rf_event_kind)kind), event_counts->kinds[kind]);
        }
    }
    if (event_counts->unknown_records > 0) {
        add_row(&table, "unknown", (rf_event_tally){.read = event_counts->unknown_records});
        total.read += event_counts->unknown_records;
    }
    add_row(&table, "total", total);
    return table;
}
