/*
 * Values are held by location, but a quartile needs them by row. So each process owns a range of
 * rows, and is sent a few of them at a time, in the order of the locations. Sums therefore come out
 * the same at any process count, and the memory needed is that of one round.
 */
#include "analysis/stats/statistics.h"

#include "analysis/stats/formula_stats.h"
#include "analysis/stats/rank_stats.h"
#include "analysis/unify/redistribute.h"
#include "base/memory.h"
#include "comm/alltoallv.h"
#include "comm/partition.h"
#include "model/averaged_ranks.h"
#include "model/derived.h"
#include "model/row_stats.h"

#include <math.h>

/* For each process. A round of this size stays in the cache. */
enum { CELLS_PER_ROUND = 1 << 18 };

/* For each process too, so that a location's packets are worth sending. */
enum { MIN_ROWS_PER_ROUND = 4 };

/* What describing and writing a row costs beside its values, counted in values. */
enum { WEIGHT_OF_ROW = 16 };

enum { PREFETCH_DISTANCE = 4 }; /* in locations */

/* A derived metric that is no sum. */
typedef struct {
    size_t metric;
    rf_formula formula;
    rf_formula_stats inclusive; /* of the present row */
    rf_formula_stats exclusive;
} derived_metric;

typedef struct {
    const rf_comm *comm;
    const rf_profile *profile;
    bool is_tree;
    const rf_rank_stats *ranks;
    size_t population;
    size_t width; /* of the widest entries */
    bool has_overhead;
    derived_metric *derived;
    size_t derived_count;
    uint64_t *present;   /* by row */
    uint64_t *bounds;    /* of the processes' ranges */
    rf_partition *turns; /* by process: its rows in this round */

    uint32_t *cursors; /* by process, then own location: the next entry to send */
    rf_alltoallv alltoallv;
    size_t *starts;      /* by own row */
    double *columns;     /* by cell, then row, then location */
    uint32_t *locations; /* by row, then location */
    size_t start_capacity;
    size_t column_capacity;
    size_t location_capacity;
    rf_statistics *own;
} transposer;

/* Precedes one location's indices, padded to whole doubles, and then their cells. */
typedef struct {
    uint32_t location;
    uint32_t count;
    uint64_t width;
} packet;

static size_t index_bytes(size_t count)
{
    return (count + 1) / 2 * sizeof(double);
}

static const rf_values *values_of(const transposer *self, size_t location)
{
    static const rf_values none = {0};
    const rf_location *found = &self->profile->locations[location];

    if (found->facts.kind == RF_LOCATION_METRICS) {
        return &none;
    }
    return self->is_tree ? &found->tree : &found->flat;
}

static void find_formulas(transposer *self)
{
    for (size_t metric = 0; metric < self->profile->metrics.count; metric++) {
        derived_metric found = {metric};

        if (rf_derived_formula(self->profile, metric, &found.formula)) {
            self->derived = rf_reallocate(self->derived, self->derived_count + 1, sizeof found);
            self->derived[self->derived_count++] = found;
        }
    }
}

static void count_entries(transposer *self, size_t row_count)
{
    bool has_overhead = false;

    self->present = rf_allocate_zeroed(row_count, sizeof *self->present);
    for (size_t i = 0; i < self->profile->location_count; i++) {
        const rf_values *values = values_of(self, i);

        has_overhead |= values->has_overhead;
        for (size_t entry = 0; entry < values->count; entry++) {
            self->present[values->index[entry]]++;
        }
    }
    rf_comm_sum(self->comm, self->present, row_count);
    self->has_overhead = rf_comm_any(self->comm, has_overhead);
    self->width = RF_INCLUSIVE(self->profile->metrics.count + self->has_overhead);
}

static void share_rows(transposer *self, size_t row_count)
{
    size_t size = rf_comm_size(self->comm);
    size_t location_count = self->profile->location_count;
    uint64_t *weights = rf_allocate(row_count, sizeof *weights);

    for (size_t row = 0; row < row_count; row++) {
        weights[row] = self->present[row] + WEIGHT_OF_ROW;
    }
    self->bounds = rf_partition_bounds(weights, row_count, size);
    self->turns = rf_allocate(size, sizeof *self->turns);
    self->cursors = rf_allocate(size * location_count, sizeof *self->cursors);
    for (size_t owner = 0; owner < size; owner++) {
        uint32_t first = (uint32_t)self->bounds[owner];

        self->turns[owner] = (rf_partition){first, first};
        for (size_t i = 0; i < location_count; i++) {
            self->cursors[owner * location_count + i] =
                (uint32_t)rf_values_count_below(values_of(self, i), first);
        }
    }
    free(weights);
}

/* Moves every process's turn on. False when all are at the end of their ranges. */
static bool begin_round(transposer *self)
{
    bool has_rows = false;

    for (size_t owner = 0; owner < rf_comm_size(self->comm); owner++) {
        rf_partition *turn = &self->turns[owner];

        turn->first = turn->end;
        for (uint64_t cells = 0; turn->end < self->bounds[owner + 1]; turn->end++) {
            if (cells >= CELLS_PER_ROUND && turn->end - turn->first >= MIN_ROWS_PER_ROUND) {
                break;
            }
            cells += (self->present[turn->end] + 1) * self->width;
        }
        has_rows |= turn->first < turn->end;
    }
    return has_rows;
}

/* A round takes a little from every location, which is too scattered for the processor to foresee.
 */
static void prefetch_entries(const rf_values *values, size_t first, size_t row_count)
{
    enum { CELLS_PER_LINE = 8, MAX_ENTRIES = 32 };
    size_t entries = RF_MIN(RF_MIN(row_count, MAX_ENTRIES), values->count - first);

    for (size_t cell = 0; cell < entries * rf_values_width(values); cell += CELLS_PER_LINE) {
        __builtin_prefetch(rf_values_cells(values, first) + cell);
    }
    if (entries > 0) {
        __builtin_prefetch(values->index + first);
        __builtin_prefetch(values->index + first + entries - 1);
    }
}

static void pack_packet(const rf_values *values, size_t location, rf_partition entries,
                        rf_buffer *out)
{
    packet header = {(uint32_t)location, (uint32_t)(entries.end - entries.first),
                     rf_values_width(values)};

    rf_buffer_append(out, &header, sizeof header);
    memcpy(rf_buffer_extend(out, index_bytes(header.count)), values->index + entries.first,
           header.count * sizeof *values->index);
    rf_buffer_append(out, rf_values_cells(values, entries.first),
                     header.count * header.width * sizeof(double));
}

static void post_turn(transposer *self, size_t owner)
{
    size_t location_count = self->profile->location_count;
    uint32_t *cursors = self->cursors + owner * location_count;
    rf_partition rows = self->turns[owner];

    for (size_t i = 0; rows.first < rows.end && i < location_count; i++) {
        const rf_values *values = values_of(self, i);
        rf_partition entries = {cursors[i], cursors[i]};
        size_t ahead = i + PREFETCH_DISTANCE;

        if (ahead < location_count) {
            prefetch_entries(values_of(self, ahead), cursors[ahead], rows.end - rows.first);
        }
        while (entries.end < values->count && values->index[entries.end] < rows.end) {
            entries.end++;
        }
        if (entries.first < entries.end) {
            pack_packet(values, self->profile->first_location + i, entries,
                        &self->alltoallv.to[owner]);
        }
        cursors[i] = (uint32_t)entries.end;
    }
}

/* Leaves each row's end in `starts`. Returns the length of a column. */
static size_t sort_by_row(transposer *self, rf_span arrived, rf_partition rows)
{
    size_t total = 0;

    RF_RESERVE(self->starts, self->start_capacity, rows.end - rows.first);
    for (size_t row = rows.first; row < rows.end; row++) {
        self->starts[row - rows.first] = total;
        /* The gap keeps rows of a length such as 4096 from all using the same cache sets. */
        total += self->present[row] + (self->present[row] % 64 == 0 ? 8 : 0);
    }
    RF_RESERVE(self->columns, self->column_capacity, total * self->width);
    RF_RESERVE(self->locations, self->location_capacity, total);
    while (arrived.length > 0) {
        packet header;

        rf_unpack(&arrived, &header, sizeof header);
        const uint32_t *index = (const uint32_t *)arrived.start;
        const double *cells = (const double *)(arrived.start + index_bytes(header.count));

        for (size_t entry = 0; entry < header.count; entry++, cells += header.width) {
            size_t place = self->starts[index[entry] - rows.first]++;

            self->locations[place] = header.location;
            for (size_t cell = 0; cell < self->width; cell++) {
                self->columns[cell * total + place] = cell < header.width ? cells[cell] : 0;
            }
        }
        arrived = rf_span_between((const char *)cells, rf_span_end(arrived));
    }
    return total;
}

static double sum_of(const double *values, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++) {
        sum += values[i];
    }
    return sum;
}

static void count_gpu_part(const transposer *self, const uint32_t *locations, const double *calls,
                           rf_row_sums *sums)
{
    for (size_t i = 0; self->ranks->peers && i < sums->present; i++) {
        if (self->ranks->location_table->locations[locations[i]].kind == RF_LOCATION_GPU) {
            sums->gpu_present++;
            sums->gpu_calls += calls[i];
        }
    }
}

static void drop_missing_readings(rf_rank_values row, const double *calls)
{
    for (size_t i = 0; row.aggregation != RF_AGGREGATION_SUM && i < row.count; i++) {
        if (rf_location_lacks_reading(row.aggregation, calls[i], row.values[i])) {
            row.values[i] = NAN;
        }
    }
}

/* This must come first, since describing the operands reorders their values. */
static void evaluate_formulas(transposer *self, rf_formula_row row)
{
    for (size_t i = 0; i < self->derived_count; i++) {
        derived_metric *derived = &self->derived[i];

        derived->inclusive = rf_formula_stats_of(self->ranks, &derived->formula, row, true);
        derived->exclusive = rf_formula_stats_of(self->ranks, &derived->formula, row, false);
    }
}

static void describe_row(transposer *self, size_t row, size_t end, size_t column_length)
{
    size_t metric_count = self->profile->metrics.count;
    size_t count = self->present[row];
    double *values = self->columns + end - count;
    const uint32_t *locations = self->locations + end - count;
    const double *calls = values + RF_CALLS * column_length;
    rf_row_sums sums = {.present = count, .calls = sum_of(calls, count)};

    count_gpu_part(self, locations, calls, &sums);
    if (self->has_overhead) {
        sums.inclusive_overhead =
            sum_of(values + RF_INCLUSIVE(metric_count) * column_length, count);
        sums.exclusive_overhead =
            sum_of(values + RF_EXCLUSIVE(metric_count) * column_length, count);
    }
    size_t own_row = row - self->own->first_row;
    rf_distribution *distributions = rf_inclusive_of(self->own, own_row, 0);

    self->own->sums[own_row] = sums;
    evaluate_formulas(self, (rf_formula_row){values, column_length, locations, count,
                                             rf_row_stats_device(&sums)});
    for (size_t cell = RF_INCLUSIVE(0); cell < RF_INCLUSIVE(metric_count); cell++) {
        const rf_metric *metric = &self->profile->metrics.items[(cell - RF_INCLUSIVE(0)) / 2];
        rf_rank_values cells = {values + cell * column_length, locations, count,
                                rf_row_stats_device(&sums), metric->aggregation};

        drop_missing_readings(cells, calls);
        *distributions++ = rf_rank_stats_describe(self->ranks, cells, self->population);
    }
    for (size_t i = 0; i < self->derived_count; i++) {
        const derived_metric *derived = &self->derived[i];

        rf_formula_stats_apply(derived->inclusive,
                               rf_inclusive_of(self->own, own_row, derived->metric));
        rf_formula_stats_apply(derived->exclusive,
                               rf_exclusive_of(self->own, own_row, derived->metric));
    }
}

static void run_round(transposer *self)
{
    rf_partition own = self->turns[rf_comm_process(self->comm)];

    for (size_t owner = 0; owner < rf_comm_size(self->comm); owner++) {
        post_turn(self, owner);
    }
    size_t column_length = sort_by_row(self, rf_alltoallv_exchange(&self->alltoallv), own);

    for (size_t row = own.first; row < own.end; row++) {
        describe_row(self, row, self->starts[row - own.first], column_length);
    }
}

static size_t distribution_bytes(const rf_statistics *statistics)
{
    return 2 * statistics->metric_count * sizeof *statistics->distributions;
}

/* Collective. Returns those of this process's range. */
static rf_statistics compute(const rf_comm *comm, const rf_profile *profile, bool is_tree,
                             const rf_rank_stats *ranks)
{
    size_t row_count = is_tree ? profile->tree.count : profile->regions.count;
    rf_statistics own = {.metric_count = profile->metrics.count};
    transposer self = {
        .comm = comm,
        .profile = profile,
        .is_tree = is_tree,
        .ranks = ranks,
        .population = rf_location_table_population(ranks->location_table),
        .alltoallv = rf_alltoallv_create(comm),
        .own = &own,
    };

    find_formulas(&self);
    count_entries(&self, row_count);
    share_rows(&self, row_count);
    own.first_row = self.bounds[rf_comm_process(comm)];
    own.row_count = self.bounds[rf_comm_process(comm) + 1] - own.first_row;
    own.sums = rf_allocate(own.row_count, sizeof *own.sums);
    own.distributions = rf_allocate(own.row_count, distribution_bytes(&own));
    while (begin_round(&self)) {
        run_round(&self);
    }
    free(self.derived);
    free(self.present);
    free(self.bounds);
    free(self.turns);
    free(self.cursors);
    rf_alltoallv_release(&self.alltoallv);
    free(self.starts);
    free(self.columns);
    free(self.locations);
    return own;
}

/* Collective. `join` is one of the two ways to gather buffers. */
static void join_ranges(const rf_comm *comm, rf_statistics *statistics,
                        void (*join)(const rf_comm *comm, rf_buffer *buffer))
{
    rf_buffer sums =
        rf_buffer_adopt(statistics->sums, statistics->row_count * sizeof *statistics->sums);
    rf_buffer distributions = rf_buffer_adopt(
        statistics->distributions, statistics->row_count * distribution_bytes(statistics));

    join(comm, &sums);
    join(comm, &distributions);
    *statistics = (rf_statistics){
        .metric_count = statistics->metric_count,
        .row_count = sums.length / sizeof *statistics->sums,
        .sums = (rf_row_sums *)sums.data,
        .distributions = (rf_distribution *)distributions.data,
    };
    for (size_t row = 0; row < statistics->row_count; row++) {
        statistics->total_calls += statistics->sums[row].calls;
    }
}

void rf_statistics_gather_tree(const rf_comm *comm, rf_summary *summary)
{
    join_ranges(comm, &summary->tree, rf_comm_gather);
}

void rf_statistics_compute(const rf_comm *comm, rf_summary *summary)
{
    rf_location_table_gather(comm, &summary->profile, &summary->location_table);
    rf_rank_stats ranks = rf_rank_stats_create(&summary->location_table);

    ranks.is_averaged = rf_averaged_ranks_of(&summary->profile) > 0;
    rf_statistics_release(&summary->regions);
    rf_statistics_release(&summary->tree);
    summary->regions = compute(comm, &summary->profile, false, &ranks);
    join_ranges(comm, &summary->regions, rf_comm_allgather);
    summary->tree = compute(comm, &summary->profile, true, &ranks);
    rf_rank_stats_release(&ranks);
}
