#include "report/views/wait_views.h"

#include "base/memory.h"
#include "base/units.h"
#include "formats/summary/course.h"

#include <math.h>

static const char *lacks_waits(const rf_summary *summary)
{
    return summary->profile.course.has_waits ? NULL : "a trace, read without --no-waits";
}

static void put_path(const rf_view_request *request, uint32_t node, rf_table *table)
{
    const rf_profile *profile = &request->summary->profile;
    rf_buffer path = {0};

    if (node != RF_NONE) {
        rf_tree_print_path(&profile->tree, &profile->regions, node, " => ", &path);
    }
    rf_table_put_text(table, rf_buffer_text(&path));
    rf_buffer_release(&path);
}

static void put_kind(const rf_view_request *request, rf_wait_kind kind, rf_table *table)
{
    rf_table_put_text(table,
                      request->is_for_people ? rf_wait_kind_label(kind) : rf_wait_kind_name(kind));
}

static rf_table build_findings(const rf_view_request *request)
{
    return rf_findings_table(request->comm, request->summary);
}

const rf_view rf_view_findings = {
    .name = "findings",
    .description = "what to fix, by the seconds of run time to be gained",
    .build = build_findings,
    .columns_for_people = (const char *const[]){"seconds", "text", NULL},
};

static rf_table build_efficiency(const rf_view_request *request)
{
    return rf_efficiency_table(request->comm, request->summary);
}

static const char *lacks_efficiency(const rf_summary *summary)
{
    return summary->diagnosis.efficiency.is_known ? NULL : "times of MPI calls on a whole rank";
}

const rf_view rf_view_efficiency = {
    .name = "efficiency",
    .description = "POP's parallel efficiency, load balance and communication efficiency",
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
    };
    const rf_diagnosis *diagnosis = &request->summary->diagnosis;
    double total = rf_summary_total(request->summary, 0);
    rf_table table = rf_table_create("waits", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const rf_wait_site *site = &diagnosis->sites[i];

        put_kind(request, site->kind, &table);
        rf_table_put_real(&table, site->seconds);
        rf_table_put_real(&table, rf_percent(site->seconds, total));
        rf_table_put_integer(&table, site->cause.rank);
        rf_table_put_real(&table, site->cause.rank >= 0 ? site->cause_seconds : NAN);
        rf_table_put_integer(&table, site->kind != RF_WAIT_WRONG_ORDER);
        put_path(request, site->node, &table);
        put_path(request, site->cause.node, &table);
    }
    return table;
}

const rf_view rf_view_waits = {
    .name = "waits",
    .description = "each kind of wait on each call path, and the rank that caused most of it",
    .build = build_waits,
    .lacks = lacks_waits,
    .summed = (const char *const[]){"seconds", "percent", NULL},
    .columns_for_people = (const char *const[]){"percent", "seconds", "kind", "cause_rank",
                                                "cause_seconds", "name", NULL},
};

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
    };
    const rf_profile *profile = &request->summary->profile;
    double total = rf_diagnosis_idle_seconds(&request->summary->diagnosis);
    rf_table table = rf_table_create("causes", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        for (size_t j = 0; j < location->waits.count; j++) {
            const rf_wait *wait = &location->waits.items[j];

            if (rf_wait_is_idle(wait->kind)) {
                put_kind(request, wait->kind, &table);
                rf_table_put_integer(&table, location->facts.rank);
                rf_table_put_integer(&table, location->facts.thread);
                rf_table_put_real(&table, wait->seconds);
                rf_table_put_real(&table, rf_percent(wait->seconds, total));
                rf_table_put_integer(&table, wait->cause.rank);
                rf_table_put_integer(&table, wait->cause.thread);
                put_path(request, wait->node, &table);
                put_path(request, wait->cause.node, &table);
            }
        }
    }
    return table;
}

const rf_view rf_view_causes = {
    .name = "causes",
    .description = "who waited for whom, and where each of them was",
    .build = build_causes,
    .is_collective = true,
    .lacks = lacks_waits,
    .default_sort = "seconds",
    .summed = (const char *const[]){"seconds", "percent", NULL},
    .columns_for_people =
        (const char *const[]){"percent", "seconds", "kind", "rank", "cause_rank", "name", NULL},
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

        rf_table_put_real(
            &table, rf_percent(part->seconds, diagnosis->wait_seconds[RF_WAIT_CRITICAL_PATH]));
        rf_table_put_real(&table, part->seconds);
        rf_table_put_real(&table, part->mean);
        rf_table_put_real(&table, part->imbalance);
        put_path(request, part->node, &table);
    }
    return table;
}

const rf_view rf_view_critical_path = {
    .name = "critical-path",
    .description = "the call paths that set the run time, and by how much they exceed the mean",
    .build = build_critical_path,
    .lacks = lacks_waits,
    .summed = (const char *const[]){"percent", "seconds", "mean", "imbalance", NULL},
};

static void put_bin(const rf_view_request *request, size_t bin, rf_table *table)
{
    const rf_profile *profile = &request->summary->profile;
    const rf_timeline *timeline = &profile->course.timeline;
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

        if (seconds > 0 && (i == heaviest || !request->is_for_people)) {
            rf_table_put_real(table, (double)bin * timeline->bin_seconds);
            rf_table_put_real(table, (double)(bin + 1) * timeline->bin_seconds);
            rf_table_put_real(table, seconds);
            rf_table_put_real(table, rf_percent(seconds, total));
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

    for (size_t bin = 0; bin < request->summary->profile.course.timeline.bin_count; bin++) {
        put_bin(request, bin, &table);
    }
    return table;
}

static const char *lacks_timeline(const rf_summary *summary)
{
    return summary->profile.course.timeline.bin_count > 0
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

static rf_table build_message_sizes(const rf_view_request *request)
{
    return rf_message_sizes_table(request->comm, request->summary);
}

const rf_view rf_view_message_sizes = {
    .name = "message-sizes",
    .description = "how many messages of a trace were sent in each class of size",
    .build = build_message_sizes,
    .summed = (const char *const[]){"count", "bytes", NULL},
};

static rf_table build_clocks(const rf_view_request *request)
{
    return rf_clocks_table(request->comm, request->summary);
}

static const char *lacks_clocks(const rf_summary *summary)
{
    return rf_course_was_matched(&summary->profile.course) ? NULL : lacks_waits(summary);
}

const rf_view rf_view_clocks = {
    .name = "clocks",
    .description = "receives before their sends, what was done about it, and unmatched messages",
    .build = build_clocks,
    .lacks = lacks_clocks,
};
