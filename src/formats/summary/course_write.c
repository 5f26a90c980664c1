#include "formats/summary/course.h"

#include "base/memory.h"
#include "formats/summary/rows.h"

static rf_table waits_table(const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},
        {"location", RF_COLUMN_INTEGER},
        {"node", RF_COLUMN_INTEGER},
        {"seconds", RF_COLUMN_REAL, "s"},
        {"cause_location", RF_COLUMN_INTEGER},
        {"cause_node", RF_COLUMN_INTEGER},
    };
    const rf_profile *profile = &summary->profile;
    rf_table table = rf_table_create("waits", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_waits *waits = &profile->locations[i].waits;

        rf_table_reserve(&table, waits->count);
        for (size_t j = 0; j < waits->count; j++) {
            const rf_wait *wait = &waits->items[j];

            rf_table_lend_text(&table, rf_wait_kind_name(wait->kind));
            rf_table_put_size(&table, profile->first_location + i);
            rf_table_put_id(&table, wait->node);
            rf_table_put_real(&table, wait->seconds);
            rf_table_put_integer(
                &table, rf_census_find(&summary->census, wait->cause.rank, wait->cause.thread));
            rf_table_put_id(&table, wait->cause.node);
        }
    }
    return table;
}

/* Collective. */
static rf_table critical_path_table(const rf_comm *comm, const rf_diagnosis *diagnosis)
{
    static const rf_column columns[] = {
        {"node", RF_COLUMN_INTEGER},
        {"seconds", RF_COLUMN_REAL, "s"},
        {"mean", RF_COLUMN_REAL, "s"},
        {"imbalance", RF_COLUMN_REAL, "s"},
    };
    rf_table table = rf_table_create("critical_path", columns, RF_COUNT_OF(columns));
    size_t count = diagnosis->critical_count;
    rf_buffer received = {0};

    rf_comm_broadcast(comm, 0, &count, sizeof count);
    rf_share own = rf_summary_own_rows(comm, count);
    const rf_critical_node *nodes =
        rf_summary_scatter_rows(comm, diagnosis->critical, count, sizeof *nodes, &received);

    rf_table_reserve(&table, own.end - own.first);
    for (size_t i = 0; i < own.end - own.first; i++) {
        rf_table_put_id(&table, nodes[i].node);
        rf_table_put_real(&table, nodes[i].seconds);
        rf_table_put_real(&table, nodes[i].mean);
        rf_table_put_real(&table, nodes[i].imbalance);
    }
    rf_buffer_release(&received);
    return table;
}

rf_table rf_message_sizes_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"least", RF_COLUMN_REAL, "B"},
        {"most", RF_COLUMN_REAL, "B"},
        {"count", RF_COLUMN_INTEGER},
        {"bytes", RF_COLUMN_INTEGER, "B"},
    };
    const rf_message_sizes *sizes = &summary->profile.course.sizes;
    rf_table table = rf_table_create("message_sizes", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; rf_comm_is_first(comm) && i < RF_SIZE_CLASS_COUNT; i++) {
        if (sizes->counts[i] > 0) {
            rf_table_put_real(&table, (double)rf_size_class_least(i));
            rf_table_put_real(&table, (double)rf_size_class_most(i));
            rf_table_put_size(&table, sizes->counts[i]);
            rf_table_put_size(&table, sizes->bytes[i]);
        }
    }
    return table;
}

rf_table rf_efficiency_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"parallel", RF_COLUMN_REAL},         {"load_balance", RF_COLUMN_REAL},
        {"communication", RF_COLUMN_REAL},    {"runtime", RF_COLUMN_REAL, "s"},
        {"useful_mean", RF_COLUMN_REAL, "s"}, {"useful_max", RF_COLUMN_REAL, "s"},
    };
    const rf_efficiency *efficiency = &summary->diagnosis.efficiency;
    rf_table table = rf_table_create("efficiency", columns, RF_COUNT_OF(columns));

    if (rf_comm_is_first(comm) && efficiency->is_known) {
        rf_table_put_real(&table, efficiency->parallel);
        rf_table_put_real(&table, efficiency->load_balance);
        rf_table_put_real(&table, efficiency->communication);
        rf_table_put_real(&table, efficiency->runtime);
        rf_table_put_real(&table, efficiency->useful_mean);
        rf_table_put_real(&table, efficiency->useful_max);
    }
    return table;
}

rf_table rf_clocks_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"method", RF_COLUMN_TEXT},
        {"violations", RF_COLUMN_INTEGER},
        {"violations_left", RF_COLUMN_INTEGER},
        {"worst_violation", RF_COLUMN_REAL, "s"},
        {"largest_shift", RF_COLUMN_REAL, "s"},
        {"matched_messages", RF_COLUMN_INTEGER},
        {"unmatched_sends", RF_COLUMN_INTEGER},
        {"unmatched_receives", RF_COLUMN_INTEGER},
        {"incomplete_collectives", RF_COLUMN_INTEGER},
    };
    const rf_course *course = &summary->profile.course;
    rf_table table = rf_table_create("clocks", columns, RF_COUNT_OF(columns));

    if (rf_comm_is_first(comm) && rf_course_was_matched(course)) {
        rf_table_put_text(&table, rf_clock_method_name(course->clocks.method));
        rf_table_put_size(&table, course->clocks.violations);
        rf_table_put_size(&table, course->clocks.violations_left);
        rf_table_put_real(&table, course->clocks.worst_violation);
        rf_table_put_real(&table, course->clocks.largest_shift);
        rf_table_put_size(&table, course->matches.messages);
        rf_table_put_size(&table, course->matches.unmatched_sends);
        rf_table_put_size(&table, course->matches.unmatched_receives);
        rf_table_put_size(&table, course->matches.incomplete_collectives);
    }
    return table;
}

rf_table rf_findings_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},      {"seconds", RF_COLUMN_REAL, "s"},
        {"region", RF_COLUMN_INTEGER}, {"rank", RF_COLUMN_INTEGER},
        {"text", RF_COLUMN_TEXT},
    };
    rf_table table = rf_table_create("findings", columns, RF_COUNT_OF(columns));

    (void)comm;
    for (size_t i = 0; i < summary->diagnosis.finding_count; i++) {
        const rf_finding *finding = &summary->diagnosis.findings[i];

        rf_table_put_text(&table, finding->kind);
        rf_table_put_real(&table, finding->seconds);
        rf_table_put_id(&table, finding->region);
        rf_table_put_integer(&table, finding->rank);
        rf_table_put_text(&table, finding->text);
    }
    return table;
}

static void fill_timeline(const void *source, size_t plane, rf_share part, void *values)
{
    const rf_timeline *timeline = source;

    memcpy(values, rf_timeline_row(timeline, plane) + part.first,
           (part.end - part.first) * sizeof(double));
}

static void write_timeline(const rf_comm *comm, rf_h5_writer *file, const rf_profile *profile)
{
    static const rf_column bin_columns[] = {{"start", RF_COLUMN_REAL, "s"},
                                            {"end", RF_COLUMN_REAL, "s"}};
    static const rf_column region_columns[] = {{"region", RF_COLUMN_INTEGER},
                                               {"name", RF_COLUMN_TEXT}};
    rf_timeline own = rf_comm_is_first(comm) ? profile->course.timeline : (rf_timeline){0};
    rf_table bins = rf_table_create("timeline", bin_columns, RF_COUNT_OF(bin_columns));
    rf_table labels = rf_table_create("", region_columns, RF_COUNT_OF(region_columns));
    rf_h5_array array = {"seconds", RF_H5_REAL, "s", {0}, 2, fill_timeline, &own};

    for (size_t bin = 0; bin < own.bin_count; bin++) {
        rf_table_put_real(&bins, (double)bin * own.bin_seconds);
        rf_table_put_real(&bins, (double)(bin + 1) * own.bin_seconds);
    }
    for (size_t i = 0; i < own.region_count; i++) {
        uint32_t region = own.regions[i];

        rf_table_put_id(&labels, region);
        rf_table_put_text(&labels,
                          region == RF_NONE ? "(others)" : profile->regions.items[region].name);
    }
    array.axes[1] = rf_h5_write_table(file, &bins);
    array.axes[0] = rf_h5_add_labelled_axis(file, &labels);
    rf_h5_write_array(file, &array);
    rf_table_release(&bins);
    rf_table_release(&labels);
}

static void write_if(const rf_comm *comm, rf_h5_writer *file, rf_table table, bool even_if_empty)
{
    if (even_if_empty || rf_comm_any(comm, table.cell_count > 0)) {
        rf_h5_write_table(file, &table);
    }
    rf_table_release(&table);
}

void rf_write_course(const rf_comm *comm, rf_h5_writer *file, const rf_summary *summary)
{
    const rf_profile *profile = &summary->profile;

    write_if(comm, file, rf_findings_table(comm, summary), rf_metrics_have_time(&profile->metrics));
    write_if(comm, file, rf_efficiency_table(comm, summary), false);
    write_if(comm, file, waits_table(summary), profile->course.has_waits);
    write_if(comm, file, critical_path_table(comm, &summary->diagnosis), profile->course.has_waits);
    write_if(comm, file, rf_clocks_table(comm, summary), false);
    write_if(comm, file, rf_message_sizes_table(comm, summary), false);
    if (profile->course.timeline.bin_count > 0) {
        write_timeline(comm, file, profile);
    }
}
