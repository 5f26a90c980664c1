/*
 * Values are held by location, but a quartile needs them by row. So each process owns a stretch of
 * rows, and is sent a few of them at a time, in the order of the locations. Sums therefore come out
 * the same at any process count, and the memory needed is that of one round.
 */
#include "analysis/statistics.h"

#include "analysis/spread.h"
#include "base/memory.h"
#include "parallel/arrange.h"
#include "parallel/exchange.h"
#include "parallel/share.h"

/* For each process. A round of this size stays in the cache. */
enum { CELLS_PER_ROUND = 1 << 18 };

/* For each process too, so that a location's parcels are worth sending. */
enum { LEAST_ROWS_PER_ROUND = 4 };

/* What describing and writing a row costs beside its values, counted in values. */
enum { WEIGHT_OF_ROW = 16 };

enum { PREFETCH_DISTANCE = 4 }; /* in locations */

typedef struct {
    const rf_comm *comm;
    const rf_profile *profile;
    bool is_tree;
    size_t population;
    size_t width; /* of the widest entries */
    bool has_overhead;
    uint64_t *present; /* by row */
    uint64_t *bounds;  /* of the processes' stretches */
    rf_share *turns;   /* by process: its rows in this round */

    uint32_t *cursors; /* by process, then own location: the next entry to send */
    rf_mailbag bag;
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
} parcel;

static size_t index_bytes(size_t count)
{
    return (count + 1) / 2 * sizeof(double);
}

static const rf_values *values_of(const transposer *self, size_t location)
{
    const rf_location *found = &self->profile->locations[location];

    return self->is_tree ? &found->tree : &found->flat;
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
    self->bounds = rf_share_bounds(weights, row_count, size);
    self->turns = rf_allocate(size, sizeof *self->turns);
    self->cursors = rf_allocate(size * location_count, sizeof *self->cursors);
    for (size_t owner = 0; owner < size; owner++) {
        uint32_t first = (uint32_t)self->bounds[owner];

        self->turns[owner] = (rf_share){first, first};
        for (size_t i = 0; i < location_count; i++) {
            self->cursors[owner * location_count + i] =
                (uint32_t)rf_values_count_below(values_of(self, i), first);
        }
    }
    free(weights);
}

/* Moves every process's turn on. False when all are at the end of their stretches. */
static bool begin_round(transposer *self)
{
    bool has_rows = false;

    for (size_t owner = 0; owner < rf_comm_size(self->comm); owner++) {
        rf_share *turn = &self->turns[owner];

        turn->first = turn->end;
        for (uint64_t cells = 0; turn->end < self->bounds[owner + 1]; turn->end++) {
            if (cells >= CELLS_PER_ROUND && turn->end - turn->first >= LEAST_ROWS_PER_ROUND) {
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
    enum { CELLS_PER_LINE = 8, MOST_ENTRIES = 32 };
    size_t entries = RF_MIN(RF_MIN(row_count, MOST_ENTRIES), values->count - first);

    for (size_t cell = 0; cell < entries * rf_values_width(values); cell += CELLS_PER_LINE) {
        __builtin_prefetch(rf_values_cells(values, first) + cell);
    }
    if (entries > 0) {
        __builtin_prefetch(values->index + first);
        __builtin_prefetch(values->index + first + entries - 1);
    }
}

static void pack_parcel(const rf_values *values, size_t location, rf_share entries, rf_buffer *out)
{
    parcel header = {(uint32_t)location, (uint32_t)(entries.end - entries.first),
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
    rf_share rows = self->turns[owner];

    for (size_t i = 0; rows.first < rows.end && i < location_count; i++) {
        const rf_values *values = values_of(self, i);
        rf_share entries = {cursors[i], cursors[i]};
        size_t ahead = i + PREFETCH_DISTANCE;

        if (ahead < location_count) {
            prefetch_entries(values_of(self, ahead), cursors[ahead], rows.end - rows.first);
        }
        while (entries.end < values->count && values->index[entries.end] < rows.end) {
            entries.end++;
        }
        if (entries.first < entries.end) {
            pack_parcel(values, self->profile->first_location + i, entries, &self->bag.to[owner]);
        }
        cursors[i] = (uint32_t)entries.end;
    }
}

/* Leaves each row's end in `starts`. Returns the length of a column. */
static size_t sort_by_row(transposer *self, rf_span arrived, rf_share rows)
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
        parcel header;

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

static void describe_row(transposer *self, size_t row, size_t end, size_t column_length)
{
    size_t metric_count = self->profile->metrics.count;
    size_t count = self->present[row];
    double *values = self->columns + end - count;
    rf_row_sums sums = {count, sum_of(values + RF_CALLS * column_length, count), 0, 0};

    if (self->has_overhead) {
        sums.inclusive_overhead =
            sum_of(values + RF_INCLUSIVE(metric_count) * column_length, count);
        sums.exclusive_overhead =
            sum_of(values + RF_EXCLUSIVE(metric_count) * column_length, count);
    }
    size_t own_row = row - self->own->first_row;
    rf_spread *spreads = rf_inclusive_of(self->own, own_row, 0);

    self->own->sums[own_row] = sums;
    for (size_t cell = RF_INCLUSIVE(0); cell < RF_INCLUSIVE(metric_count); cell++) {
        *spreads++ = rf_spread_of(values + cell * column_length, self->locations + end - count,
                                  count, self->population);
    }
}

static void run_round(transposer *self)
{
    rf_share own = self->turns[rf_comm_process(self->comm)];

    for (size_t owner = 0; owner < rf_comm_size(self->comm); owner++) {
        post_turn(self, owner);
    }
    size_t column_length = sort_by_row(self, rf_mailbag_exchange(&self->bag), own);

    for (size_t row = own.first; row < own.end; row++) {
        describe_row(self, row, self->starts[row - own.first], column_length);
    }
}

static size_t spread_bytes(const rf_statistics *statistics)
{
    return 2 * statistics->metric_count * sizeof *statistics->spreads;
}

/* Collective. Returns those of this process's stretch. */
static rf_statistics compute(const rf_comm *comm, const rf_profile *profile, bool is_tree,
                             size_t population)
{
    size_t row_count = is_tree ? profile->tree.count : profile->regions.count;
    rf_statistics own = {.metric_count = profile->metrics.count};
    transposer self = {
        .comm = comm,
        .profile = profile,
        .is_tree = is_tree,
        .population = population,
        .bag = rf_mailbag_create(comm),
        .own = &own,
    };

    count_entries(&self, row_count);
    share_rows(&self, row_count);
    own.first_row = self.bounds[rf_comm_process(comm)];
    own.row_count = self.bounds[rf_comm_process(comm) + 1] - own.first_row;
    own.sums = rf_allocate(own.row_count, sizeof *own.sums);
    own.spreads = rf_allocate(own.row_count, spread_bytes(&own));
    while (begin_round(&self)) {
        run_round(&self);
    }
    free(self.present);
    free(self.bounds);
    free(self.turns);
    free(self.cursors);
    rf_mailbag_release(&self.bag);
    free(self.starts);
    free(self.columns);
    free(self.locations);
    return own;
}

/* Collective. `join` is one of the two ways to gather buffers. */
static void join_stretches(const rf_comm *comm, rf_statistics *statistics,
                           void (*join)(const rf_comm *comm, rf_buffer *buffer))
{
    rf_buffer sums =
        rf_buffer_adopt(statistics->sums, statistics->row_count * sizeof *statistics->sums);
    rf_buffer spreads =
        rf_buffer_adopt(statistics->spreads, statistics->row_count * spread_bytes(statistics));

    join(comm, &sums);
    join(comm, &spreads);
    *statistics = (rf_statistics){
        .metric_count = statistics->metric_count,
        .row_count = sums.length / sizeof *statistics->sums,
        .sums = (rf_row_sums *)sums.data,
        .spreads = (rf_spread *)spreads.data,
    };
    for (size_t row = 0; row < statistics->row_count; row++) {
        statistics->total_calls += statistics->sums[row].calls;
    }
}

void rf_gather_tree_statistics(const rf_comm *comm, rf_summary *summary)
{
    join_stretches(comm, &summary->tree, rf_comm_gather);
}

void rf_compute_statistics(const rf_comm *comm, rf_summary *summary)
{
    rf_take_census(comm, &summary->profile, &summary->census);
    size_t population = rf_census_population(&summary->census);

    rf_statistics_release(&summary->regions);
    rf_statistics_release(&summary->tree);
    summary->regions = compute(comm, &summary->profile, false, population);
    join_stretches(comm, &summary->regions, rf_comm_gather_to_all);
    summary->tree = compute(comm, &summary->profile, true, population);
}
