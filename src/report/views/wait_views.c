#include "report/views/wait_views.h"

#include "base/memory.h"
#include "base/units.h"
#include "formats/summary/trace_stats.h"
#include "model/gpu_regions.h"
#include "model/selection_record.h"
#include "model/summary_schema.h"
#include "report/text/verdict.h"
#include "report/text/wait_text.h"
#include "report/views/call_paths.h"

#include <math.h>

static const char *lacks_waits(const rf_summary *summary)
{
    return summary->profile.trace_stats.has_waits ? NULL : "a trace, read without --no-waits";
}

/* People see no column `guessed`, so the label says it, beside the cause. */
static void put_kind(const rf_view_request *request, rf_wait_kind kind, bool is_guessed,
                     rf_table *table)
{
    if (!request->is_human_readable) {
        rf_table_put_text(table, rf_wait_kind_name(kind));
        return;
    }
    char *label =
        rf_text_format("%s%s", rf_wait_kind_label(kind), is_guessed ? ", cause guessed" : "");

    rf_table_put_text(table, label);
    free(label);
}

/* People see no column `predicted`, so a further one words the seconds as the first screen does. */
static rf_table build_findings(const rf_view_request *request)
{
    const rf_diagnosis *diagnosis = &request->summary->diagnosis;
    rf_table table = rf_schema_create_table(&rf_findings_schema);
    rf_buffer gain = {0};

    if (request->is_human_readable) {
        rf_table_add_column(&table, (rf_column){"gain", RF_COLUMN_TEXT});
    }
    for (size_t i = 0; i < diagnosis->finding_count; i++, gain.length = 0) {
        rf_schema_put(&rf_findings_schema, &diagnosis->findings[i], &table);
        if (request->is_human_readable) {
            rf_verdict_print_gain(&diagnosis->findings[i], &gain);
            rf_table_put_text(&table, rf_buffer_text(&gain));
        }
    }
    rf_buffer_release(&gain);
    return table;
}

const rf_view rf_view_findings = {
    .name = "findings",
    .description = "what to fix, by the seconds of run time to be gained",
    .build = build_findings,
    .human_columns = (const char *const[]){"gain", "text", NULL},
};

/* The one row is too wide for a terminal, so each value that is known gets a line. */
static rf_table list_efficiency(const rf_table *wide)
{
    static const rf_column columns[] = {{"name", RF_COLUMN_TEXT}, {"value", RF_COLUMN_TEXT}};
    rf_table table = rf_table_create(wide->name, columns, RF_COUNT_OF(columns));

    for (size_t i = 0; rf_table_row_count(wide) > 0 && i < wide->column_count; i++) {
        const rf_column *column = &wide->columns[i];
        rf_cell cell = rf_table_row(wide, 0)[i];
        bool is_count = column->type == RF_COLUMN_INTEGER;

        if (is_count ? cell.integer == 0 : isnan(cell.real)) {
            continue;
        }
        char *value = is_count ? rf_text_copy(rf_units_label_count((double)cell.integer).text)
                      : *column->unit ? rf_text_copy(rf_units_label_seconds(cell.real).text)
                                      : rf_text_format("%.1f%%", 100 * cell.real);

        rf_table_put_text(&table, column->name);
        rf_table_put_text(&table, value);
        free(value);
    }
    return table;
}

static rf_table build_efficiency(const rf_view_request *request)
{
    rf_table table = rf_efficiency_table(request->comm, request->summary);

    if (!request->is_human_readable) {
        return table;
    }
    rf_table list = list_efficiency(&table);

    rf_table_release(&table);
    return list;
}

static const char *lacks_efficiency(const rf_summary *summary)
{
    return summary->diagnosis.efficiency.is_known
               ? NULL
               : "times of MPI calls or OpenMP teams on a whole rank; if sampled, more samples";
}

const rf_view rf_view_efficiency = {
    .name = "efficiency",
    .description = "POP's efficiencies: over all threads, of MPI and of OpenMP",
    .build = build_efficiency,
    .lacks = lacks_efficiency,
};

static rf_table build_waits(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},
        {"seconds", RF_COLUMN_REAL, "s"},
        {"percent", RF_COLUMN_REAL, "%"},
        {"cause_rank", RF_COLUMN_INTEGER},
        {"cause_seconds", RF_COLUMN_REAL, "s"},
        {"additive", RF_COLUMN_INTEGER},
        {"name", RF_COLUMN_TEXT},
        {"cause_name", RF_COLUMN_TEXT},
        {"guessed", RF_COLUMN_INTEGER},
    };
    const rf_diagnosis *diagnosis = &request->summary->diagnosis;
    double total = rf_summary_total(request->summary, 0);
    rf_table table = rf_table_create("waits", columns, RF_COUNT_OF(columns));
    rf_map guessed_nodes = rf_wait_text_guessed_nodes(diagnosis);

    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const rf_wait_site *site = &diagnosis->sites[i];
        bool is_guessed = rf_wait_text_is_guessed(&guessed_nodes, site->kind, site->node);

        if (site->kind == RF_WAIT_GUESSED) {
            continue;
        }
        put_kind(request, site->kind, is_guessed, &table);
        rf_table_put_real(&table, site->seconds);
        rf_table_put_real(&table, rf_wait_is(site->kind, RF_BETWEEN_GPUS)
                                      ? NAN
                                      : rf_units_percent(site->seconds, total));
        rf_table_put_integer(&table, site->cause.rank);
        rf_table_put_real(&table, site->cause.rank >= 0 ? site->cause_seconds : NAN);
        rf_table_put_integer(&table, rf_wait_is(site->kind, RF_IS_ADDITIVE));
        rf_call_paths_put(&table, site->node);
        rf_call_paths_put(&table, site->cause.node);
        rf_table_put_integer(&table, is_guessed);
    }
    rf_map_release(&guessed_nodes);
    return table;
}

const rf_view rf_view_waits = {
    .name = "waits",
    .description = "each kind of wait on each call path, and the rank that caused most of it",
    .build = build_waits,
    .path_columns = (const char *const[]){"name", "cause_name", NULL},
    .lacks = lacks_waits,
    .summed = (const char *const[]){"seconds", "percent", NULL},
    .human_columns = (const char *const[]){"percent", "seconds", "kind", "cause_rank",
                                           "cause_seconds", "name", NULL},
};

static rf_map guessed_nodes_of(const rf_waits *waits)
{
    rf_map nodes = {0};

    for (size_t i = 0; i < waits->count; i++) {
        if (waits->items[i].kind == RF_WAIT_GUESSED) {
            rf_map_put(&nodes, waits->items[i].node, 0);
        }
    }
    return nodes;
}

static rf_table build_causes(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},
        {"rank", RF_COLUMN_INTEGER},
        {"thread", RF_COLUMN_INTEGER},
        {"seconds", RF_COLUMN_REAL, "s"},
        {"percent", RF_COLUMN_REAL, "%"},
        {"cause_rank", RF_COLUMN_INTEGER},
        {"cause_thread", RF_COLUMN_INTEGER},
        {"name", RF_COLUMN_TEXT},
        {"cause_name", RF_COLUMN_TEXT},
        {"guessed", RF_COLUMN_INTEGER},
    };
    const rf_profile *profile = &request->summary->profile;
    const rf_diagnosis *diagnosis = &request->summary->diagnosis;
    double totals[] = {rf_diagnosis_idle_seconds(diagnosis),
                       rf_wait_sum(diagnosis->wait_seconds, RF_BETWEEN_GPUS)};
    rf_table table = rf_table_create("causes", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        rf_map guessed_nodes = guessed_nodes_of(&location->waits);

        for (size_t j = 0; j < location->waits.count; j++) {
            const rf_wait *wait = &location->waits.items[j];
            bool is_guessed = rf_wait_text_is_guessed(&guessed_nodes, wait->kind, wait->node);
            bool is_in_group = rf_wait_is(wait->kind, RF_BETWEEN_GPUS);

            if (rf_wait_is_idle(wait->kind) || is_in_group) {
                put_kind(request, wait->kind, is_guessed, &table);
                rf_table_put_integer(&table, location->facts.rank);
                rf_table_put_integer(&table, location->facts.thread);
                rf_table_put_real(&table, wait->seconds);
                rf_table_put_real(&table, rf_units_percent(wait->seconds, totals[is_in_group]));
                rf_table_put_integer(&table, wait->cause.rank);
                rf_table_put_integer(&table, wait->cause.thread);
                rf_call_paths_put(&table, wait->node);
                rf_call_paths_put(&table, wait->cause.node);
                rf_table_put_integer(&table, is_guessed);
            }
        }
        rf_map_release(&guessed_nodes);
    }
    return table;
}

const rf_view rf_view_causes = {
    .name = "causes",
    .description = "who waited for whom, and where each of them was",
    .build = build_causes,
    .path_columns = (const char *const[]){"name", "cause_name", NULL},
    .parts = RF_PART_LOCATION_WAITS,
    .is_streamed = true,
    .lacks = lacks_waits,
    .default_sort = "seconds",
    .summed = (const char *const[]){"seconds", "percent", NULL},
    .human_columns =
        (const char *const[]){"percent", "seconds", "kind", "rank", "cause_rank", "name", NULL},
};

static rf_table build_delays(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},         {"rank", RF_COLUMN_INTEGER},
        {"thread", RF_COLUMN_INTEGER},    {"seconds", RF_COLUMN_REAL, "s"},
        {"percent", RF_COLUMN_REAL, "%"}, {"additive", RF_COLUMN_INTEGER},
        {"name", RF_COLUMN_TEXT},
    };
    const rf_profile *profile = &request->summary->profile;
    double total = rf_diagnosis_caused_seconds(&request->summary->diagnosis);
    rf_table table = rf_table_create("delays", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        for (size_t j = 0; j < location->waits.count; j++) {
            const rf_wait *wait = &location->waits.items[j];

            if (rf_wait_is(wait->kind, RF_IS_DELAY)) {
                bool is_waiting = rf_delay_is_waiting(wait->kind);

                put_kind(request, wait->kind, false, &table);
                rf_table_put_integer(&table, location->facts.rank);
                rf_table_put_integer(&table, location->facts.thread);
                rf_table_put_real(&table, wait->seconds);
                rf_table_put_real(&table,
                                  is_waiting ? rf_units_percent(wait->seconds, total) : NAN);
                rf_table_put_integer(&table, is_waiting);
                rf_call_paths_put(&table, wait->node);
            }
        }
    }
    return table;
}

static const char *lacks_delays(const rf_summary *summary)
{
    const rf_diagnosis *diagnosis = &summary->diagnosis;
    bool is_older = rf_diagnosis_idle_seconds(diagnosis) > 0 &&
                    rf_wait_sum(diagnosis->wait_seconds, RF_IS_DELAY) == 0;

    return is_older ? "the trace itself, as this summary has no delay costs" : lacks_waits(summary);
}

const rf_view rf_view_delays = {
    .name = "delays",
    .description = "the call paths and ranks that caused waiting, directly or through other waits",
    .build = build_delays,
    .path_columns = (const char *const[]){"name", NULL},
    .parts = RF_PART_LOCATION_WAITS,
    .is_streamed = true,
    .lacks = lacks_delays,
    .default_sort = "seconds",
    .summed = (const char *const[]){"seconds", "percent", NULL},
    .human_columns =
        (const char *const[]){"percent", "seconds", "kind", "rank", "thread", "name", NULL},
};

static rf_table build_critical_path(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"percent", RF_COLUMN_REAL, "%"}, {"seconds", RF_COLUMN_REAL, "s"},
        {"mean", RF_COLUMN_REAL, "s"},    {"imbalance", RF_COLUMN_REAL, "s"},
        {"name", RF_COLUMN_TEXT},
    };
    const rf_diagnosis *diagnosis = &request->summary->diagnosis;
    rf_table table = rf_table_create("critical-path", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < diagnosis->critical_count; i++) {
        const rf_critical_node *part = &diagnosis->critical[i];

        rf_table_put_real(&table, rf_units_percent(part->seconds,
                                                   diagnosis->wait_seconds[RF_WAIT_CRITICAL_PATH]));
        rf_table_put_real(&table, part->seconds);
        rf_table_put_real(&table, part->mean);
        rf_table_put_real(&table, part->imbalance);
        rf_call_paths_put(&table, part->node);
    }
    return table;
}

static const char *lacks_critical_path(const rf_summary *summary)
{
    return rf_gpu_regions_hide_waits(&summary->profile.regions)
               ? "to know what each call waits for, which a trace of GPUs or Gloo does not tell; "
                 "see the views 'gpu' and 'stragglers'"
               : lacks_waits(summary);
}

const rf_view rf_view_critical_path = {
    .name = "critical-path",
    .description = "the call paths that set the run time, and by how much they exceed the mean",
    .build = build_critical_path,
    .path_columns = (const char *const[]){"name", NULL},
    .lacks = lacks_critical_path,
    .summed = (const char *const[]){"percent", "seconds", "mean", "imbalance", NULL},
};

static void put_bin(const rf_view_request *request, size_t bin, rf_table *table)
{
    const rf_profile *profile = &request->summary->profile;
    const rf_timeline *timeline = &profile->trace_stats.timeline;
    double total = 0;
    size_t heaviest = 0;

    for (size_t i = 0; i < timeline->region_count; i++) {
        double seconds = rf_timeline_row(timeline, i)[bin];

        total += seconds;
        heaviest = seconds > rf_timeline_row(timeline, heaviest)[bin] ? i : heaviest;
    }
    for (size_t i = 0; i < timeline->region_count; i++) {
        double seconds = rf_timeline_row(timeline, i)[bin];
        uint32_t region = timeline->regions[i];

        if (seconds > 0 && (i == heaviest || !request->is_human_readable)) {
            rf_table_put_real(table, (double)bin * timeline->bin_seconds);
            rf_table_put_real(table, (double)(bin + 1) * timeline->bin_seconds);
            rf_table_put_real(table, seconds);
            rf_table_put_real(table, rf_units_percent(seconds, total));
            rf_table_put_text(table,
                              region == RF_NONE ? "(others)" : profile->regions.items[region].name);
        }
    }
}

static rf_table build_timeline(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"start", RF_COLUMN_REAL, "s"},   {"end", RF_COLUMN_REAL, "s"},
        {"seconds", RF_COLUMN_REAL, "s"}, {"percent", RF_COLUMN_REAL, "%"},
        {"name", RF_COLUMN_TEXT},
    };
    rf_table table = rf_table_create("timeline", columns, RF_COUNT_OF(columns));

    for (size_t bin = 0; bin < request->summary->profile.trace_stats.timeline.bin_count; bin++) {
        put_bin(request, bin, &table);
    }
    return table;
}

static const char *lacks_timeline(const rf_summary *summary)
{
    return summary->profile.trace_stats.timeline.bin_count > 0
               ? NULL
               : "a trace, read without --no-waits; a summary has it only for all ranks together";
}

const rf_view rf_view_timeline = {
    .name = "timeline",
    .description = "time by region in each bin of the run; as text, only the heaviest region",
    .build = build_timeline,
    .lacks = lacks_timeline,
    .summed = (const char *const[]){"seconds", NULL},
};

/* Where a selection has dropped the sizes, an empty table would say that nothing was sent. */
static const char *lacks_message_sizes(const rf_summary *summary)
{
    const rf_message_sizes *sizes = &summary->profile.trace_stats.sizes;
    bool has_any = false;

    for (size_t i = 0; i < RF_COUNT_OF(sizes->counts); i++) {
        has_any |= sizes->counts[i] > 0;
    }
    return has_any || !rf_selection_record_lacks(&summary->profile, RF_LACKS_REST)
               ? NULL
               : "messages in this part of the run; they are not recorded by call path, and a "
                 "summary has their sizes only for all ranks together";
}

static rf_table build_message_sizes(const rf_view_request *request)
{
    return rf_message_sizes_table(request->comm, request->summary);
}

const rf_view rf_view_message_sizes = {
    .name = "message-sizes",
    .description = "how many messages of a trace were sent in each class of size",
    .build = build_message_sizes,
    .lacks = lacks_message_sizes,
    .summed = (const char *const[]){"count", "bytes", NULL},
};

static rf_table build_clocks(const rf_view_request *request)
{
    return rf_clocks_table(request->comm, request->summary);
}

static const char *lacks_clocks(const rf_summary *summary)
{
    return rf_trace_stats_was_matched(&summary->profile.trace_stats) ? NULL : lacks_waits(summary);
}

static void introduce_clocks(const rf_view_request *request, rf_buffer *out)
{
    if (rf_selection_record_lacks(&request->summary->profile, RF_LACKS_REST)) {
        rf_buffer_append_text(out,
                              "Clocks and matches are the exception: they are of the whole run.\n");
    }
}

const rf_view rf_view_clocks = {
    .name = "clocks",
    .description = "receives before their sends, what was done about it, and unmatched messages",
    .build = build_clocks,
    .introduce = introduce_clocks,
    .lacks = lacks_clocks,
};
