/* Reads what the analyses found. Views index with these numbers, so each is checked here. */
#include "formats/summary/reader.h"

#include "base/memory.h"

static void read_has_values(const rf_summary_reader *self, rf_location_table *location_table)
{
    rf_cell *ends = rf_allocate(location_table->count + 1, sizeof *ends);

    rf_h5_read_cells(self->file, "regions/values", (rf_column){"indptr", RF_COLUMN_INTEGER}, 0,
                     (rf_partition){0, location_table->count + 1}, ends);
    location_table->has_values =
        rf_allocate(location_table->count, sizeof *location_table->has_values);
    for (size_t i = 0; i < location_table->count; i++) {
        location_table->has_values[i] = ends[i + 1].integer > ends[i].integer &&
                                        location_table->locations[i].kind != RF_LOCATION_METRICS;
    }
    free(ends);
}

/* Only the analyses need the totals, which are left out. */
static void read_location_table(const rf_summary_reader *self, rf_location_table *location_table)
{
    rf_records rows = rf_records_open_all(self->file, &rf_locations_schema);
    rf_location_record record;
    uint64_t min_key = 0;

    location_table->locations =
        rf_allocate(self->location_count, sizeof *location_table->locations);
    while (rf_summary_reader_next_location(self, &rows, &record)) {
        uint64_t key = rf_location_key(record.facts.rank, record.facts.thread);

        rf_records_require(&rows, key >= min_key);
        min_key = key + 1;
        record.facts.host = rf_strings_keep_text(&location_table->hosts, record.facts.host);
        record.facts.name = rf_strings_keep_text(&location_table->names, record.facts.name);
        location_table->locations[location_table->count++] = record.facts;
    }
    read_has_values(self, location_table);
    rf_location_table_finish(location_table);
}

static void read_row_sums(rf_h5_reader *file, const char *group, rf_statistics *statistics)
{
    rf_schema schema = rf_row_sums_schema;
    rf_row_sums sums;

    schema.name = group;
    rf_records rows = rf_records_open(file, &schema, (rf_partition){0, statistics->row_count});

    for (size_t row = 0; rf_records_next(&rows, &sums); row++) {
        statistics->sums[row] = sums;
        statistics->total_calls += sums.calls;
    }
}

static void read_distributions(rf_h5_reader *file, const char *group, const rf_field *field,
                               bool is_exclusive, rf_statistics *statistics)
{
    char *name = rf_text_format("%s_%s", is_exclusive ? "exclusive" : "inclusive", field->name);
    rf_column column = {name, rf_field_column(field).type};
    rf_cell *cells = rf_allocate(statistics->row_count, sizeof *cells);

    for (size_t metric = 0; metric < statistics->metric_count; metric++) {
        rf_h5_read_cells(file, group, column, metric, (rf_partition){0, statistics->row_count},
                         cells);
        for (size_t row = 0; row < statistics->row_count; row++) {
            rf_field_set(field, cells[row],
                         rf_inclusive_of(statistics, row, metric) + is_exclusive);
        }
    }
    free(cells);
    free(name);
}

static rf_statistics read_statistics(const rf_summary_reader *self, const char *group,
                                     size_t row_count)
{
    size_t distribution_count = 2 * self->metric_count * row_count;
    rf_statistics statistics = {
        .metric_count = self->metric_count,
        .row_count = row_count,
        .sums = rf_allocate_zeroed(row_count, sizeof(rf_row_sums)),
        .distributions = rf_allocate_zeroed(distribution_count, sizeof(rf_distribution)),
    };

    read_row_sums(self->file, group, &statistics);
    for (size_t i = 0; i < 2 * rf_distribution_schema.field_count; i++) {
        read_distributions(self->file, group, &rf_distribution_schema.fields[i / 2], i % 2,
                           &statistics);
    }
    for (size_t i = 0; i < distribution_count; i++) {
        const rf_distribution *distribution = &statistics.distributions[i];

        rf_h5_require(
            self->file,
            (distribution->max_location == -1 ||
             rf_summary_reader_is_below(distribution->max_location, self->location_count)) &&
                distribution->top_rank >= -1 && distribution->top_rank < INT32_MAX,
            group);
    }
    return statistics;
}

static void read_clusters(const rf_summary_reader *self, rf_summary *summary)
{
    rf_records rows = rf_records_open_all(self->file, &rf_clusters_schema);
    rf_cluster_record record;

    summary->clusters = rf_allocate(rows.unread.end, sizeof *summary->clusters);
    while (rf_records_next(&rows, &record)) {
        rf_records_require(&rows, record.cluster.representative < self->location_count &&
                                      record.cluster.size <= self->location_count);
        summary->clusters[summary->cluster_count++] = record.cluster;
    }
    for (size_t i = 0; i < summary->location_table.count; i++) {
        rf_records_require(&rows, summary->location_table.locations[i].cluster <
                                      (int64_t)summary->cluster_count);
    }
}

static void read_features(const rf_summary_reader *self, rf_summary *summary)
{
    rf_records rows = rf_records_open_all(self->file, &rf_features_schema);
    rf_feature_record record;

    while (rf_records_next(&rows, &record)) {
        bool is_valid = record.cluster < summary->cluster_count &&
                        summary->clusters[record.cluster].feature_count < RF_MAX_FEATURES &&
                        record.feature.region < self->region_count &&
                        rf_location_kind_from_name(record.kind, &record.feature.kind);

        if (rf_records_require(&rows, is_valid)) {
            rf_cluster *cluster = &summary->clusters[record.cluster];

            cluster->features[cluster->feature_count++] = record.feature;
        }
    }
}

static void read_efficiency(rf_h5_reader *file, rf_efficiency *efficiency)
{
    rf_records rows = rf_records_open_all(file, &rf_efficiency_schema);
    rf_efficiency record;

    while (rf_records_next(&rows, &record)) {
        *efficiency = record;
        efficiency->is_known = true;
    }
}

static void read_findings(const rf_summary_reader *self, rf_diagnosis *diagnosis)
{
    rf_records rows = rf_records_open_all(self->file, &rf_findings_schema);
    rf_finding finding;

    diagnosis->findings = rf_allocate(rows.unread.end, sizeof finding);
    while (rf_records_next(&rows, &finding)) {
        rf_records_require(&rows, finding.region == RF_NONE || finding.region < self->region_count);
        finding.kind = rf_strings_keep_text(&self->profile->strings, finding.kind);
        finding.text = rf_text_copy(finding.text);
        diagnosis->findings[diagnosis->finding_count++] = finding;
    }
}

static void read_wait_totals(rf_h5_reader *file, rf_diagnosis *diagnosis)
{
    rf_records rows = rf_records_open_all(file, &rf_wait_totals_schema);
    rf_wait_total_record record;
    rf_wait_kind kind;

    while (rf_records_next(&rows, &record)) {
        if (rf_records_require(&rows, rf_wait_kind_from_name(record.kind, &kind))) {
            diagnosis->wait_seconds[kind] = record.seconds;
        }
    }
}

static void read_wait_sites(const rf_summary_reader *self, rf_diagnosis *diagnosis)
{
    rf_records rows = rf_records_open_all(self->file, &rf_wait_sites_schema);
    rf_wait_site_record record;
    rf_wait_site *site = &record.site;

    diagnosis->sites = rf_allocate(rows.unread.end, sizeof *site);
    while (rf_records_next(&rows, &record)) {
        rf_records_require(
            &rows, rf_wait_kind_from_name(record.kind, &site->kind) &&
                       site->node < self->node_count &&
                       (site->cause.node == RF_NONE || site->cause.node < self->node_count));
        diagnosis->sites[diagnosis->site_count++] = *site;
    }
}

static void read_critical_path(const rf_summary_reader *self, rf_diagnosis *diagnosis)
{
    rf_records rows = rf_records_open_all(self->file, &rf_critical_path_schema);
    rf_critical_node part;

    diagnosis->critical = rf_allocate(rows.unread.end, sizeof part);
    while (rf_records_next(&rows, &part)) {
        rf_records_require(&rows, part.node < self->node_count);
        diagnosis->critical[diagnosis->critical_count++] = part;
    }
}

static void read_root_causes(const rf_summary_reader *self, rf_diagnosis *diagnosis)
{
    rf_records rows = rf_records_open_all(self->file, &rf_root_causes_schema);
    rf_root_cause cause;

    diagnosis->root_causes = rf_allocate(rows.unread.end, sizeof cause);
    while (rf_records_next(&rows, &cause)) {
        rf_records_require(&rows, cause.node < self->node_count);
        diagnosis->root_causes[diagnosis->root_cause_count++] = cause;
    }
}

static void read_diagnosis(const rf_summary_reader *self, rf_diagnosis *diagnosis)
{
    bool has_waits = self->profile->trace_stats.has_waits;
    bool is_root = rf_comm_is_root(self->comm);

    if (rf_h5_has_group(self->file, rf_efficiency_schema.name)) {
        read_efficiency(self->file, &diagnosis->efficiency);
    }
    if (is_root && rf_h5_has_group(self->file, rf_findings_schema.name)) {
        read_findings(self, diagnosis);
    }
    if (has_waits) {
        read_wait_totals(self->file, diagnosis);
    }
    if (is_root && has_waits) {
        read_wait_sites(self, diagnosis);
        read_critical_path(self, diagnosis);
    }
    if (is_root && rf_h5_has_group(self->file, rf_delays_schema.name) &&
        rf_h5_has_group(self->file, rf_root_causes_schema.name)) {
        read_root_causes(self, diagnosis);
    }
}

void rf_summary_reader_read_results(const rf_summary_reader *self, rf_summary *summary)
{
    bool wants_tree = self->parts & RF_PART_TREE_STATISTICS && rf_comm_is_root(self->comm);

    /* Unless a row is repeated, its number is its id in the profile. */
    rf_h5_require(self->file, self->profile->regions.count == self->region_count, "regions");
    rf_h5_require(self->file, self->profile->tree.count == self->node_count, "tree");
    read_location_table(self, &summary->location_table);
    summary->regions = read_statistics(self, "regions", self->region_count);
    summary->tree = read_statistics(self, "tree", wants_tree ? self->node_count : 0);
    if (self->parts & RF_PART_CLUSTERS) {
        read_clusters(self, summary);
        read_features(self, summary);
    }
    read_diagnosis(self, &summary->diagnosis);
}
