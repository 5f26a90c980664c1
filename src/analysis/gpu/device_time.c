/* One sweep takes the work of all streams in the order of its starts. */
#include "analysis/gpu/device_time.h"

enum { INDEX_PAGE_BITS = 10, INDEX_BYTES = 4 << 20 };

/* The union of periods that come in the order of their starts. */
typedef struct {
    uint64_t ticks;
    uint64_t end;
} coverage;

typedef struct {
    uint32_t node;
    uint64_t count;
    uint64_t ticks;
} node_sum;

typedef struct {
    rf_map by_node;
    node_sum *items;
    size_t capacity;
} node_sums;

/* The records of one location that the sweep has not passed. */
typedef struct {
    rf_partition work;
    uint64_t next_start;
    rf_partition intervals;
} cursor;

typedef struct {
    rf_gpu_log *log;
    rf_partition rank;
    cursor *cursors; /* by location of the rank */
    rf_partition pauses;
    rf_paged index; /* of chains of launches; a link is a position plus one */

    uint64_t start;
    coverage all;
    coverage kernels;
    coverage compute;
    coverage communication;
    uint64_t starved;
    uint64_t paused;
    node_sums launches;
    node_sums starvation;
} sweep;

static void cover(coverage *covered, const rf_device_work *work)
{
    if (work->end > covered->end) {
        covered->ticks += work->end - RF_MAX(work->start, covered->end);
        covered->end = work->end;
    }
}

static void add_to_node(node_sums *sums, uint32_t node, uint64_t ticks)
{
    size_t count = sums->by_node.count;
    uint32_t id = rf_map_number(&sums->by_node, node);

    RF_RESERVE(sums->items, sums->capacity, count + 1);
    if (id == count) {
        sums->items[id] = (node_sum){node};
    }
    sums->items[id].count++;
    sums->items[id].ticks += ticks;
}

/* Correlations rise with time, so their remainders keep the sweep within few pages at a time. */
static void index_launches(sweep *self)
{
    rf_partition range = rf_gpu_log_find(self->log, RF_LIST_LAUNCHES, self->rank);

    self->index = rf_paged_create(sizeof(uint64_t), INDEX_PAGE_BITS, INDEX_BYTES, INDEX_BYTES);
    rf_paged_start_zeroed(&self->index, (range.end - range.first) | 1);
    for (size_t i = range.first; i < range.end; i++) {
        rf_launch *launch = rf_paged_change(&self->log->lists[RF_LIST_LAUNCHES], i);
        uint64_t *head = rf_paged_change(&self->index, launch->correlation % self->index.count);

        launch->next = *head;
        *head = i + 1;
    }
}

/* Of nested calls with one correlation, this finds the inner one. */
static bool find_launch(sweep *self, uint64_t correlation, rf_launch *launch)
{
    uint64_t link = *(const uint64_t *)rf_paged_get(&self->index, correlation % self->index.count);

    for (; correlation != RF_NO_CORRELATION && link > 0; link = launch->next) {
        *launch = *(const rf_launch *)rf_paged_get(&self->log->lists[RF_LIST_LAUNCHES], link - 1);
        if (launch->correlation == correlation) {
            return true;
        }
    }
    return false;
}

/* Charges the time from `start` until a launch to the calls that its thread was in. */
static void starve(sweep *self, const rf_launch *launch, uint64_t start, uint64_t end)
{
    rf_partition *left = &self->cursors[launch->place.location - self->rank.first].intervals;

    while (start < end && left->first < left->end) {
        const rf_host_interval *interval =
            rf_paged_get(&self->log->lists[RF_LIST_INTERVALS], left->first);
        uint64_t until = RF_MIN(interval->until, end);

        if (until > start) {
            add_to_node(&self->starvation, interval->place.node, until - start);
            self->starved += until - start;
            start = until;
        }
        left->first += interval->until <= end;
    }
}

/* The ticks of a gap in which the profiler was not recording. */
static uint64_t paused_within(sweep *self, uint64_t start, uint64_t end)
{
    uint64_t ticks = 0;

    for (size_t i = self->pauses.first; i < self->pauses.end; i++) {
        const rf_gpu_period *pause = rf_paged_get(&self->log->lists[RF_LIST_PAUSES], i);

        if (pause->start >= end) {
            break;
        }
        if (pause->end <= start) {
            self->pauses.first = i + 1;
        } else {
            ticks += RF_MIN(pause->end, end) - RF_MAX(pause->start, start);
        }
    }
    return ticks;
}

static void take_work(sweep *self, const rf_device_work *work)
{
    rf_launch launch = {0};
    bool has_launch = find_launch(self, work->correlation, &launch);

    if (self->launches.by_node.count == 0) {
        self->start = work->start;
        self->all.end = work->start;
    }
    if (work->start > self->all.end) {
        uint64_t paused = paused_within(self, self->all.end, work->start);

        self->paused += paused;
        if (has_launch && paused == 0) {
            starve(self, &launch, self->all.end, RF_MIN(launch.end, work->start));
        }
    }
    add_to_node(&self->launches, has_launch ? launch.place.node : RF_NONE, work->end - work->start);
    cover(&self->all, work);
    if (work->work_class != RF_WORK_MEMORY) {
        cover(&self->kernels, work);
        cover(work->work_class == RF_WORK_COMPUTE ? &self->compute : &self->communication, work);
    }
}

static const rf_device_work *work_at(const sweep *self, const cursor *stream)
{
    return rf_paged_get(&self->log->lists[RF_LIST_WORK], stream->work.first);
}

static void look_ahead(const sweep *self, cursor *stream)
{
    stream->next_start =
        stream->work.first < stream->work.end ? work_at(self, stream)->start : UINT64_MAX;
}

static void take_all_work(sweep *self)
{
    size_t count = self->rank.end - self->rank.first;

    for (size_t i = 0; i < count; i++) {
        rf_partition location = {self->rank.first + i, self->rank.first + i + 1};

        self->cursors[i].work = rf_gpu_log_find(self->log, RF_LIST_WORK, location);
        self->cursors[i].intervals = rf_gpu_log_find(self->log, RF_LIST_INTERVALS, location);
        look_ahead(self, &self->cursors[i]);
    }
    for (;;) {
        cursor *earliest = self->cursors;

        for (cursor *other = self->cursors + 1; other < self->cursors + count; other++) {
            earliest = other->next_start < earliest->next_start ? other : earliest;
        }
        if (earliest->next_start == UINT64_MAX) {
            return;
        }
        rf_device_work work = *work_at(self, earliest);

        earliest->work.first++;
        look_ahead(self, earliest);
        take_work(self, &work);
    }
}

/* Releases the sums. */
static void add_shares(const sweep *self, node_sums *sums, rf_rank_tables *tables,
                       rf_rank_table table)
{
    for (size_t i = 0; i < sums->by_node.count; i++) {
        node_sum sum = sums->items[i];
        rf_rank_key key = {self->log->trace->locations[self->rank.first].rank, sum.node};

        rf_rank_tables_add(
            tables, table,
            &(rf_host_share){key, sum.count, rf_gpu_log_seconds(self->log, sum.ticks)});
    }
    rf_map_release(&sums->by_node);
    free(sums->items);
}

static rf_gpu_breakdown breakdown_of(const sweep *self)
{
    const rf_gpu_log *log = self->log;
    uint64_t span = self->all.end - self->start;

    return (rf_gpu_breakdown){
        .key = {log->trace->locations[self->rank.first].rank, RF_NONE},
        .span = rf_gpu_log_seconds(log, span),
        .idle = rf_gpu_log_seconds(log, span - self->all.ticks),
        .compute = rf_gpu_log_seconds(log, self->compute.ticks),
        .non_compute = rf_gpu_log_seconds(log, self->all.ticks - self->compute.ticks),
        .communication = rf_gpu_log_seconds(log, self->communication.ticks),
        .overlap = rf_gpu_log_seconds(log, self->compute.ticks + self->communication.ticks -
                                               self->kernels.ticks),
        .starved = rf_gpu_log_seconds(log, self->starved),
        .paused = rf_gpu_log_seconds(log, self->paused),
    };
}

bool rf_device_time_add(rf_gpu_log *log, rf_partition rank, rf_rank_tables *tables, rf_error *error)
{
    rf_partition work = rf_gpu_log_find(log, RF_LIST_WORK, rank);

    if (work.first == work.end) {
        return true;
    }
    sweep self = {log, rank, rf_allocate(rank.end - rank.first, sizeof(cursor)),
                  rf_gpu_log_find(log, RF_LIST_PAUSES, rank)};

    index_launches(&self);
    take_all_work(&self);
    rf_gpu_breakdown breakdown = breakdown_of(&self);
    bool ok = rf_paged_check(&self.index, error);

    rf_rank_tables_add(tables, RF_TABLE_GPU, &breakdown);
    add_shares(&self, &self.launches, tables, RF_TABLE_LAUNCHES);
    add_shares(&self, &self.starvation, tables, RF_TABLE_STARVATION);
    rf_paged_release(&self.index);
    free(self.cursors);
    return ok;
}
