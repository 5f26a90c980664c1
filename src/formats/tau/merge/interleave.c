#include "formats/tau/merge/interleave.h"

#include "base/memory.h"
#include "formats/tau/merge/input.h"

/* The other inputs are opened for each read, so that any number of them can be merged. */
enum { FILES_KEPT_OPEN = 16 };

/* All inputs' buffers together stay within the first of these, unless each has only the least. */
enum { BUFFER_BYTES = 24 << 20, MAX_BUFFERED = 2048, MIN_BUFFERED = 32 };

/* Ranks advance in step. A gap between their buffers keeps them out of the same cache sets. */
enum { BUFFER_GAP = 64 };

/* Where a record belongs in the output. */
typedef struct {
    uint64_t time;
    uint64_t tie; /* its location, then the number of its cursor */
} place;

static const place AFTER_ALL = {UINT64_MAX, UINT64_MAX};

typedef struct {
    const rf_tau_record *next;
    const rf_tau_record *end;
    uint64_t tie;
    uint32_t location_mask; /* all ones if each record has a location of its own */

    uint32_t file;
    rf_partition unread;
    rf_tau_record *buffer;
    rf_file opened;
} cursor;

struct rf_interleaver {
    const rf_merge_plan *plan;
    cursor *cursors;
    size_t count;
    size_t buffered; /* records at a time; a power of two, so that reads are aligned */
    char *buffers;

    /* A tournament: the winner, then the loser of each match. Cursor i plays at (count + i) / 2. */
    place *tree;
};

void rf_interleaver_destroy(rf_interleaver *self)
{
    if (!self) {
        return;
    }
    for (size_t i = 0; i < self->count; i++) {
        rf_file_close(&self->cursors[i].opened);
    }
    free(self->cursors);
    free(self->buffers);
    free(self->tree);
    free(self);
}

static void translate_ids(const rf_merge_plan *plan, size_t file, rf_tau_record *records,
                          size_t count)
{
    const rf_id_table table = plan->tables[plan->table_of[file]];
    int32_t undefined = rf_catalog_undefined_id(&plan->catalog);

    for (size_t i = 0; i < count; i++) {
        uint32_t id = rf_id_table_get(&table, records[i].id);

        records[i].id = id == RF_NONE ? undefined : (int32_t)id;
    }
}

static bool refill(const rf_interleaver *self, cursor *from, rf_error *error)
{
    size_t count = RF_MIN(self->buffered - from->unread.first % self->buffered,
                          from->unread.end - from->unread.first);
    bool ok = rf_tau_merge_read(&self->plan->files.items[from->file], &from->opened,
                                from->unread.first, count, from->buffer, error);

    if (from - self->cursors >= FILES_KEPT_OPEN) {
        rf_file_close(&from->opened);
    }
    if (ok) {
        translate_ids(self->plan, from->file, from->buffer, count);
        from->unread.first += count;
        from->next = from->buffer;
        from->end = from->buffer + count;
    }
    return ok;
}

static inline place place_of_next(const cursor *from, uint64_t time_reached)
{
    const rf_tau_record *record = from->next;
    uint64_t location = rf_tau_merge_location(record->node, record->thread) & from->location_mask;

    return (place){RF_MAX(time_reached, record->time), from->tie | location << 32};
}

static inline __uint128_t as_number(place where)
{
    return (__uint128_t)where.time << 64 | where.tie;
}

/* Leaves the earlier place in `winner`. A branch here would be mispredicted half the time. */
static inline void play(place *winner, place *loser)
{
    uint64_t mask = -(uint64_t)(as_number(*loser) < as_number(*winner));
    uint64_t time_change = (winner->time ^ loser->time) & mask;
    uint64_t tie_change = (winner->tie ^ loser->tie) & mask;

    *winner = (place){winner->time ^ time_change, winner->tie ^ tie_change};
    *loser = (place){loser->time ^ time_change, loser->tie ^ tie_change};
}

static void build_tree(rf_interleaver *self)
{
    place *winners = rf_allocate(2 * self->count, sizeof *winners);

    self->tree = rf_allocate(self->count, sizeof *self->tree);
    for (size_t i = 0; i < self->count; i++) {
        winners[self->count + i] = place_of_next(&self->cursors[i], 0);
    }
    for (size_t match = self->count - 1; match > 0; match--) {
        winners[match] = winners[2 * match];
        self->tree[match] = winners[2 * match + 1];
        play(&winners[match], &self->tree[match]);
    }
    self->tree[0] = winners[1];
    free(winners);
}

static void add_cursors(rf_interleaver *self)
{
    const rf_merge_plan *plan = self->plan;

    self->cursors = rf_allocate(plan->files.count, sizeof *self->cursors);
    for (uint32_t i = 0; i < plan->files.count; i++) {
        const rf_tau_file *file = &plan->files.items[i];
        uint32_t location =
            file->is_merged ? 0
                            : rf_tau_merge_location((uint32_t)file->rank, (uint32_t)file->thread);

        if (plan->ranges[i].first < plan->ranges[i].end) {
            self->cursors[self->count] = (cursor){
                .tie = rf_map_pair(location, (uint32_t)self->count),
                .location_mask = file->is_merged ? UINT32_MAX : 0,
                .file = i,
                .unread = plan->ranges[i],
            };
            self->count++;
        }
    }
}

static void add_buffers(rf_interleaver *self)
{
    size_t record_bytes = sizeof(rf_tau_record);

    for (size_t i = 0; i < self->plan->files.count; i++) {
        record_bytes = RF_MAX(record_bytes, self->plan->files.items[i].layout.record_bytes);
    }
    self->buffered = MAX_BUFFERED;
    while (self->buffered > MIN_BUFFERED &&
           self->count * self->buffered * record_bytes > BUFFER_BYTES) {
        self->buffered /= 2;
    }
    size_t spacing = self->buffered * record_bytes + BUFFER_GAP;

    self->buffers = rf_allocate_pages(self->count * spacing);
    for (size_t i = 0; i < self->count; i++) {
        self->cursors[i].buffer = (rf_tau_record *)(self->buffers + i * spacing);
    }
}

rf_interleaver *rf_interleaver_create(const rf_merge_plan *plan, rf_error *error)
{
    rf_interleaver *self = rf_allocate_zeroed(1, sizeof *self);

    self->plan = plan;
    add_cursors(self);
    if (self->count == 0) {
        return self;
    }
    add_buffers(self);
    for (size_t i = 0; i < self->count; i++) {
        if (!refill(self, &self->cursors[i], error)) {
            rf_interleaver_destroy(self);
            return NULL;
        }
    }
    build_tree(self);
    return self;
}

bool rf_interleave(rf_interleaver *self, rf_tau_record *records, size_t count, rf_error *error)
{
    enum { RECORDS_AHEAD = 6 };
    place *tree = self->tree;
    place winner = tree[0];

    for (size_t i = 0; i < count; i++) {
        size_t number = (uint32_t)winner.tie;
        cursor *from = &self->cursors[number];

        records[i] = *from->next++;
        __builtin_prefetch(from->next + RECORDS_AHEAD);
        if (from->next == from->end && from->unread.first < from->unread.end &&
            !refill(self, from, error)) {
            return false;
        }
        winner = from->next < from->end ? place_of_next(from, winner.time) : AFTER_ALL;
        for (size_t match = (self->count + number) / 2; match > 0; match /= 2) {
            play(&winner, &tree[match]);
        }
    }
    tree[0] = winner;
    return true;
}
