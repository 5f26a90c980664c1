#include "formats/summary/trace_stats.h"

#include "base/memory.h"
#include "formats/summary/rank_timeline_io.h"
#include "formats/summary/rows.h"
#include "model/summary_schema.h"

static rf_table waits_table(const rf_summary *summary, bool of_delays)
{
    const rf_schema *schema = of_delays ? &rf_delays_schema : &rf_waits_schema;
    const rf_profile *profile = &summary->profile;
    rf_table table = rf_schema_create_table(schema);

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_waits *waits = &profile->locations[i].waits;

        for (size_t j = 0; j < waits->count; j++) {
            const rf_wait *wait = &waits->items[j];
            rf_wait_record record = {rf_wait_kind_name(wait->kind),
                                     (int64_t)(profile->first_location + i), *wait,
                                     rf_location_table_find(&summary->location_table,
                                                            wait->cause.rank, wait->cause.thread)};

            if (rf_wait_is(wait->kind, RF_IS_DELAY) == of_delays) {
                rf_schema_put(schema, &record, &table);
            }
        }
    }
    return table;
}

static rf_table wait_sites_table(const rf_diagnosis *diagnosis)
{
    rf_table table = rf_schema_create_table(&rf_wait_sites_schema);

    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const rf_wait_site *site = &diagnosis->sites[i];

        rf_schema_put(&rf_wait_sites_schema,
                      &(rf_wait_site_record){rf_wait_kind_name(site->kind), *site}, &table);
    }
    return table;
}

static rf_table root_causes_table(const rf_diagnosis *diagnosis)
{
    rf_table table = rf_schema_create_table(&rf_root_causes_schema);

    for (size_t i = 0; i < diagnosis->root_cause_count; i++) {
        rf_schema_put(&rf_root_causes_schema, &diagnosis->root_causes[i], &table);
    }
    return table;
}

static rf_table wait_totals_table(const rf_comm *comm, const rf_diagnosis *diagnosis)
{
    rf_table table = rf_schema_create_table(&rf_wait_totals_schema);

    for (size_t kind = 0; rf_comm_is_root(comm) && kind < RF_WAIT_KIND_COUNT; kind++) {
        rf_wait_total_record record = {rf_wait_kind_name((rf_wait_kind)kind),
                                       diagnosis->wait_seconds[kind]};

        if (record.seconds > 0) {
            rf_schema_put(&rf_wait_totals_schema, &record, &table);
        }
    }
    return table;
}

/* Collective. */
static rf_table critical_path_table(const rf_comm *comm, const rf_diagnosis *diagnosis)
{
    rf_table table = rf_schema_create_table(&rf_critical_path_schema);
    size_t count = diagnosis->critical_count;
    rf_buffer received = {0};

    rf_comm_broadcast(comm, 0, &count, sizeof count);
    rf_partition own = rf_summary_own_rows(comm, count);
    const rf_critical_node *nodes =
        rf_summary_scatter_rows(comm, diagnosis->critical, count, sizeof *nodes, &received);

    rf_table_reserve(&table, own.end - own.first);
    for (size_t i = 0; i < own.end - own.first; i++) {
        rf_schema_put(&rf_critical_path_schema, &nodes[i], &table);
    }
    rf_buffer_release(&received);
    return table;
}

rf_table rf_message_sizes_table(const rf_comm *comm, const rf_summary *summary)
{
    const rf_message_sizes *sizes = &summary->profile.trace_stats.sizes;
    rf_table table = rf_schema_create_table(&rf_message_sizes_schema);

    for (size_t i = 0; rf_comm_is_root(comm) && i < RF_SIZE_CLASS_COUNT; i++) {
        rf_message_size_record record = {(double)rf_size_class_least(i),
                                         (double)rf_size_class_most(i), sizes->counts[i],
                                         sizes->bytes[i]};

        if (record.count > 0) {
            rf_schema_put(&rf_message_sizes_schema, &record, &table);
        }
    }
    return table;
}

rf_table rf_efficiency_table(const rf_comm *comm, const rf_summary *summary)
{
    const rf_efficiency *efficiency = &summary->diagnosis.efficiency;
    rf_table table = rf_schema_create_table(&rf_efficiency_schema);

    if (rf_comm_is_root(comm) && efficiency->is_known) {
        rf_schema_put(&rf_efficiency_schema, efficiency, &table);
    }
    return table;
}

rf_table rf_clocks_table(const rf_comm *comm, const rf_summary *summary)
{
    const rf_trace_stats *trace_stats = &summary->profile.trace_stats;
    rf_table table = rf_schema_create_table(&rf_clocks_schema);

    if (rf_comm_is_root(comm) && rf_trace_stats_was_matched(trace_stats)) {
        rf_clocks_record record = {rf_clock_method_name(trace_stats->clocks.method),
                                   trace_stats->clocks, trace_stats->matches};

        rf_schema_put(&rf_clocks_schema, &record, &table);
    }
    return table;
}

static rf_table findings_table(const rf_summary *summary)
{
    rf_table table = rf_schema_create_table(&rf_findings_schema);

    for (size_t i = 0; i < summary->diagnosis.finding_count; i++) {
        rf_schema_put(&rf_findings_schema, &summary->diagnosis.findings[i], &table);
    }
    return table;
}

static rf_table gains_table(const rf_comm *comm, const rf_gains *gains)
{
    rf_table table = rf_schema_create_table(&rf_gains_schema);

    for (size_t i = 0; rf_comm_is_root(comm) && i < gains->count; i++) {
        rf_gain_record record = {rf_gains_remedy_name(gains->items[i].remedy.kind),
                                 gains->items[i]};

        rf_schema_put(&rf_gains_schema, &record, &table);
    }
    return table;
}

static void fill_timeline(const void *source, size_t plane, rf_partition part, void *values)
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
    rf_timeline own = rf_comm_is_root(comm) ? profile->trace_stats.timeline : (rf_timeline){0};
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

void rf_write_trace_stats(const rf_comm *comm, rf_h5_writer *file, const rf_summary *summary)
{
    const rf_profile *profile = &summary->profile;

    write_if(comm, file, findings_table(summary), rf_metrics_have_time(&profile->metrics));
    write_if(comm, file, rf_efficiency_table(comm, summary), false);
    write_if(comm, file, waits_table(summary, false), profile->trace_stats.has_waits);
    write_if(comm, file, wait_sites_table(&summary->diagnosis), profile->trace_stats.has_waits);
    write_if(comm, file, wait_totals_table(comm, &summary->diagnosis),
             profile->trace_stats.has_waits);
    write_if(comm, file, waits_table(summary, true), false);
    write_if(comm, file, root_causes_table(&summary->diagnosis), false);
    write_if(comm, file, critical_path_table(comm, &summary->diagnosis),
             profile->trace_stats.has_waits);
    write_if(comm, file, gains_table(comm, &profile->trace_stats.gains), false);
    write_if(comm, file, rf_clocks_table(comm, summary), false);
    write_if(comm, file, rf_message_sizes_table(comm, summary), false);
    if (profile->trace_stats.timeline.bin_count > 0) {
        write_timeline(comm, file, profile);
    }
    rf_rank_timeline_io_write(comm, file, summary);
}
