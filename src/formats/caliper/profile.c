/*
 * Several files are scattered over the processes. Nodes lie anywhere in a file, so all processes
 * read a lone one, and each keeps its share of the ranks.
 */
#include "formats/caliper/profile.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/stop.h"
#include "formats/caliper/columns.h"
#include "formats/common/sources.h"
#include "model/averaged_ranks.h"

#include <math.h>

typedef struct {
    const rf_source *source;
    rf_profile *profile;
    size_t part; /* this process keeps the ranks that leave this remainder */
    size_t parts;

    rf_caliper_stream stream;
    rf_caliper_columns columns;
    int64_t file_rank; /* of snapshots that name none */
    double most_ranks; /* that an aggregate has on one path */
    rf_map location_of_rank;
    rf_map entry_of_path; /* by location and tree node */
    rf_map path_of_node;  /* by the tree node above, and the file's node */
    uint32_t *unplaced;
    size_t unplaced_capacity;
} reader;

static uint32_t nested_node_from(const reader *self, uint32_t node)
{
    return node == RF_NONE ? RF_NONE : self->stream.nodes[node].nearest[RF_CALIPER_NESTED];
}

/* The tree node that the nested values of `reference` lead to from `base`. */
static uint32_t extend_path(reader *self, uint32_t base, uint32_t reference)
{
    const rf_caliper_node *nodes = self->stream.nodes;
    uint32_t path = RF_NONE;
    size_t count = 0;

    for (uint32_t node = nested_node_from(self, reference);
         node != RF_NONE &&
         (path = rf_map_get(&self->path_of_node, rf_map_pair(base, node))) == RF_NONE;
         node = nested_node_from(self, nodes[node].parent)) {
        RF_RESERVE(self->unplaced, self->unplaced_capacity, count + 1);
        self->unplaced[count++] = node;
    }
    for (path = path == RF_NONE ? base : path; count > 0;) {
        uint32_t node = self->unplaced[--count];
        uint32_t region =
            rf_caliper_stream_add_region(&self->profile->regions, nodes[node].value,
                                         self->stream.attributes[nodes[node].attribute].name);

        path = rf_tree_child(&self->profile->tree, path, region);
        rf_map_put(&self->path_of_node, rf_map_pair(base, node), path);
    }
    return path;
}

static uint32_t location_of(reader *self, int64_t rank)
{
    uint32_t number = rf_map_get(&self->location_of_rank, (uint64_t)rank);

    if (number == RF_NONE) {
        number = (uint32_t)self->profile->location_count;
        rf_map_put(&self->location_of_rank, (uint64_t)rank, number);
        rf_location *location =
            rf_profile_add_location(self->profile, (int32_t)rank, 0, self->source->path,
                                    self->columns.metrics, self->columns.metric_count);

        rf_caliper_stream_copy_globals(&self->stream, &location->metadata, &self->profile->strings);
        location->facts.unattributed = self->columns.time != RF_NONE ? 0 : NAN;
    }
    return number;
}

/* Gives the path's ancestors their entries first, so that each entry comes after its parent's. */
static double *cells_of(reader *self, uint32_t location, uint32_t path)
{
    rf_values *values = &self->profile->locations[location].tree;
    size_t count = 0;

    for (uint32_t node = path;
         node != RF_NONE &&
         rf_map_get(&self->entry_of_path, rf_map_pair(location, node)) == RF_NONE;
         node = self->profile->tree.nodes[node].parent) {
        RF_RESERVE(self->unplaced, self->unplaced_capacity, count + 1);
        self->unplaced[count++] = node;
    }
    while (count > 0) {
        uint32_t node = self->unplaced[--count];

        rf_map_put(&self->entry_of_path, rf_map_pair(location, node), (uint32_t)values->count);
        double *cells = rf_values_add(values, node);

        for (size_t cell = RF_INCLUSIVE(self->columns.sum_count); cell < rf_values_width(values);
             cell++) {
            cells[cell] = NAN;
        }
    }
    return rf_values_cells(values, rf_map_get(&self->entry_of_path, rf_map_pair(location, path)));
}

static bool parse_value(rf_span text, double *value)
{
    return text.length > 0 && rf_number_parse_real(text, value) && isfinite(*value);
}

/* Every process checks every snapshot, so that all of them agree about the damage. */
static bool check_values(reader *self)
{
    const rf_caliper_snapshot *snapshot = &self->stream.snapshot;

    for (size_t i = 0; i < snapshot->entry_count; i++) {
        rf_caliper_entry entry = snapshot->entries[i];
        double value;

        if (self->columns.items[entry.attribute].cell != RF_NONE &&
            !parse_value(entry.value, &value)) {
            return false;
        }
        if (entry.attribute == self->columns.rank_count && parse_value(entry.value, &value)) {
            self->most_ranks = fmax(self->most_ranks, value);
        }
    }
    return true;
}

static void add_snapshot(reader *self, uint32_t location)
{
    const rf_caliper_snapshot *snapshot = &self->stream.snapshot;
    uint32_t path = RF_NONE;

    for (size_t i = 0; i < snapshot->reference_count; i++) {
        path = extend_path(self, path, snapshot->references[i]);
    }
    double *cells = path != RF_NONE ? cells_of(self, location, path) : NULL;

    for (size_t i = 0; i < snapshot->entry_count; i++) {
        rf_caliper_entry entry = snapshot->entries[i];
        rf_caliper_column column = self->columns.items[entry.attribute];
        double value;

        if (column.cell == RF_NONE || !parse_value(entry.value, &value)) {
            continue;
        }
        value *= column.factor;
        if (cells && column.cell < RF_INCLUSIVE(self->columns.sum_count)) {
            cells[column.cell] += value;
        } else if (cells) {
            /* The extremes of a path's parts do not tell those of their sum. */
            cells[column.cell] = isnan(cells[column.cell]) ? value : INFINITY;
        } else if (entry.attribute == self->columns.time) {
            self->profile->locations[location].facts.unattributed += value;
        }
    }
}

static void read_snapshots(reader *self)
{
    rf_caliper_stream *stream = &self->stream;

    self->file_rank = rf_caliper_stream_global(stream, "mpi.rank", 0);
    while (rf_caliper_stream_next(stream)) {
        rf_span channel = stream->snapshot.values[RF_CALIPER_CHANNEL];
        bool has_rank = stream->snapshot.values[RF_CALIPER_RANK].start;
        int64_t rank = self->columns.is_aggregate ? 0
                       : has_rank ? rf_caliper_stream_integer(stream, RF_CALIPER_RANK, -1)
                                  : self->file_rank;

        /* An aggregate's time series repeat its paths. */
        if (channel.start && !rf_span_is(channel, "regionprofile")) {
            continue;
        }
        if (rank < 0 || rank >= RF_MAX_RANKS || !check_values(self)) {
            rf_caliper_stream_reject(stream);
        } else if ((size_t)rank % self->parts == self->part) {
            add_snapshot(self, location_of(self, rank));
        }
    }
}

/* A cut file has lost its globals, but some path is nearly always on all ranks. */
static int64_t count_ranks(const reader *self)
{
    int64_t count = rf_caliper_stream_global(&self->stream, "mpi.world.size",
                                             rf_caliper_stream_global(&self->stream, "jobsize", 0));

    return count > 0 && count <= RF_MAX_RANKS
               ? count
               : (int64_t)fmin(fmax(self->most_ranks, 1), RF_MAX_RANKS);
}

static void take_means(const reader *self, rf_location *location)
{
    int64_t ranks = count_ranks(self);
    char *text = rf_text_format("%lld", (long long)ranks);

    for (size_t i = 0; i < self->stream.attribute_count; i++) {
        rf_caliper_column column = self->columns.items[i];

        for (size_t entry = 0; column.is_sum_over_ranks && entry < location->tree.count; entry++) {
            rf_values_cells(&location->tree, entry)[column.cell] /= (double)ranks;
        }
        if (column.is_sum_over_ranks && i == self->columns.time) {
            location->facts.unattributed /= (double)ranks;
        }
    }
    if (ranks > 1) {
        location->facts.name = "mean of the ranks";
    }
    rf_metadata_add(&location->metadata, RF_AVERAGED_RANKS_KEY,
                    rf_strings_keep_text(&self->profile->strings, text));
    free(text);
}

/* Derives the inclusive values from the exclusive ones, or the other way round. */
static void complete_values(const reader *self, uint32_t number)
{
    const rf_caliper_columns *columns = &self->columns;
    rf_location *location = &self->profile->locations[number];
    double covered = 0;

    /* Until an entry's turn comes, the cell that it lacks collects its children's inclusive values.
     */
    for (size_t entry = location->tree.count; entry-- > 0;) {
        uint32_t parent = self->profile->tree.nodes[location->tree.index[entry]].parent;
        double *cells = rf_values_cells(&location->tree, entry);
        double *above =
            parent == RF_NONE
                ? NULL
                : rf_values_cells(&location->tree,
                                  rf_map_get(&self->entry_of_path, rf_map_pair(number, parent)));

        for (size_t place = 0; place < columns->sum_count; place++) {
            double *inclusive = &cells[RF_INCLUSIVE(place)];
            double *exclusive = &cells[RF_EXCLUSIVE(place)];

            if (columns->is_inclusive[place]) {
                *inclusive = *inclusive != 0 ? *inclusive : *exclusive;
                *exclusive = fmax(*inclusive - *exclusive, 0);
            } else {
                *inclusive += *exclusive;
            }
            if (above) {
                above[columns->is_inclusive[place] ? RF_EXCLUSIVE(place) : RF_INCLUSIVE(place)] +=
                    *inclusive;
            }
        }
        for (size_t cell = RF_INCLUSIVE(columns->sum_count);
             cell < rf_values_width(&location->tree); cell++) {
            cells[cell] = isfinite(cells[cell]) ? cells[cell] : NAN;
        }
        if (above) {
            above[RF_CHILD_CALLS] += cells[RF_CALLS];
        }
        covered += columns->time != RF_NONE ? cells[RF_EXCLUSIVE(0)] : 0;
    }
    location->facts.elapsed = covered + location->facts.unattributed;
}

static void finish_locations(const reader *self, size_t first, bool is_whole)
{
    rf_profile *profile = self->profile;

    for (size_t i = first; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        location->facts.complete = is_whole;
        if (self->columns.is_aggregate) {
            take_means(self, location);
        }
        if (self->columns.time != RF_NONE) {
            rf_metadata_add(&location->metadata, "Metric Name",
                            rf_strings_keep_text(&profile->strings,
                                                 self->stream.attributes[self->columns.time].name));
        }
        complete_values(self, (uint32_t)i);
    }
}

static void read_file(reader *self)
{
    size_t first = self->profile->location_count;
    rf_error damage;

    if (!rf_caliper_stream_open(&self->stream, self->source->path, &damage)) {
        rf_source_report(self->source, RF_INPUT_UNREADABLE, damage.message, &self->profile->inputs);
        return;
    }
    rf_caliper_stream_read_definitions(&self->stream);
    self->columns = rf_caliper_columns_choose(&self->stream, &self->profile->metrics);
    if (self->columns.sum_count == 0) {
        rf_source_report(self->source, RF_INPUT_UNREADABLE,
                         "has no times or other sums; record with Caliper's event-trace, "
                         "hatchet-region-profile or spot",
                         &self->profile->inputs);
        return;
    }
    rf_caliper_stream_seek(&self->stream, 0);
    read_snapshots(self);
    finish_locations(self, first,
                     rf_caliper_stream_report(&self->stream, self->source, &self->profile->inputs));
}

/* Collective. The run's metadata comes only from complete locations, but this key must hold. */
static void mark_aggregate(const rf_comm *comm, rf_profile *profile)
{
    int64_t ranks = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        const char *text = rf_metadata_take(&profile->locations[i].metadata, RF_AVERAGED_RANKS_KEY);

        if (text) {
            rf_number_parse_integer(rf_span_of(text), &ranks);
        }
    }
    rf_comm_max(comm, &ranks, 1);
    if (ranks > 1) {
        char *text = rf_text_format("%lld", (long long)ranks);

        rf_profile_set_metadata(profile, rf_span_of(RF_AVERAGED_RANKS_KEY), rf_span_of(text));
        free(text);
    }
}

bool rf_caliper_profile_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                             rf_error *error)
{
    bool is_shared = sources.count == 1;
    rf_partition own =
        is_shared ? (rf_partition){0, 1} : rf_sources_scatter(context->comm, sources);
    bool ok = true;

    rf_profile_raise_tree_kind(profile, RF_TREE_EXACT);
    for (size_t i = own.first; ok && i < own.end; i++) {
        reader self = {&sources.items[i], profile, is_shared ? rf_comm_process(context->comm) : 0,
                       is_shared ? rf_comm_size(context->comm) : 1};

        read_file(&self);
        ok = is_shared || !self.columns.is_aggregate ||
             rf_fail(error,
                     "%s: is the aggregate of a whole run, and cannot be added to the other files; "
                     "name one, or compare them with 'rankfold diff' or 'rankfold scaling'",
                     self.source->path);
        ok = ok && rf_stop_may_continue(error);
        rf_caliper_stream_close(&self.stream);
        rf_caliper_columns_release(&self.columns);
        rf_map_release(&self.location_of_rank);
        rf_map_release(&self.entry_of_path);
        rf_map_release(&self.path_of_node);
        free(self.unplaced);
    }
    mark_aggregate(context->comm, profile);
    return ok;
}
