#include "formats/common/slice_sorter.h"

#include "base/memory.h"
#include "base/sort.h"
#include "io/file.h"

/* In slices: what is written at once, and the least and most that a merge reads of a run. */
enum { WRITE_LENGTH = 4096, MIN_READ_LENGTH = 16, MAX_READ_LENGTH = 1024 };

/* The part of a run that one track has, counted in slices. */
typedef struct {
    uint32_t track;
    uint64_t first;
    uint64_t count;
} segment;

struct rf_slice_sorter {
    size_t run_length;
    rf_slice *run; /* the latest; if it is the only one, it stays in memory */
    size_t count;
    size_t capacity;
    uint32_t *order; /* of `run`, once that is sorted */

    rf_file scratch;
    uint64_t stored;
    segment *segments;
    size_t segment_count;
    size_t segment_capacity;
};

typedef struct {
    segment rest; /* that is still in the file */
    rf_slice *buffer;
    const rf_slice *next;
    const rf_slice *end;
} cursor;

rf_slice_sorter *rf_slice_sorter_create(size_t run_length)
{
    rf_slice_sorter *sorter = rf_allocate_zeroed(1, sizeof *sorter);

    sorter->run_length = run_length;
    return sorter;
}

void rf_slice_sorter_destroy(rf_slice_sorter *sorter)
{
    if (sorter) {
        free(sorter->run);
        free(sorter->order);
        free(sorter->segments);
        rf_file_close(&sorter->scratch);
        free(sorter);
    }
}

static int64_t end_for_sorting(const rf_slice *slice)
{
    return slice->depth > 0 || slice->kind == RF_SLICE_READING ? INT64_MAX : slice->end;
}

/* The last two keys make the order independent of which process sent its slices first. */
static int compare_slices(const rf_slice *a, const rf_slice *b)
{
    if (a->track != b->track) {
        return RF_COMPARE(a->track, b->track);
    }
    if (a->start != b->start) {
        return RF_COMPARE(a->start, b->start);
    }
    if (end_for_sorting(a) != end_for_sorting(b)) {
        return RF_COMPARE(end_for_sorting(b), end_for_sorting(a));
    }
    if (a->order != b->order) {
        return RF_COMPARE(a->order, b->order);
    }
    return a->id != b->id ? RF_COMPARE(a->id, b->id) : RF_COMPARE(a->correlation, b->correlation);
}

static int compare_in_run(const void *context, uint32_t a, uint32_t b)
{
    const rf_slice *run = context;

    return compare_slices(&run[a], &run[b]);
}

static void sort_run(rf_slice_sorter *self)
{
    free(self->order);
    self->order = rf_sort_order(self->count, compare_in_run, self->run);
    for (size_t i = 0; i < self->count; i++) {
        uint32_t track = self->run[self->order[i]].track;

        if (i == 0 || track != self->segments[self->segment_count - 1].track) {
            RF_RESERVE(self->segments, self->segment_capacity, self->segment_count + 1);
            self->segments[self->segment_count++] = (segment){track, self->stored + i, 0};
        }
        self->segments[self->segment_count - 1].count++;
    }
}

static bool store_run(rf_slice_sorter *self, rf_error *error)
{
    rf_slice *piece = rf_allocate(WRITE_LENGTH, sizeof *piece);
    bool ok = self->scratch.path || rf_file_open_scratch(&self->scratch, error);

    sort_run(self);
    for (size_t first = 0; ok && first < self->count; first += WRITE_LENGTH) {
        size_t count = RF_MIN(WRITE_LENGTH, self->count - first);

        for (size_t i = 0; i < count; i++) {
            piece[i] = self->run[self->order[first + i]];
        }
        ok = rf_file_write(&self->scratch, (self->stored + first) * sizeof *piece, piece,
                           count * sizeof *piece, error);
    }
    self->stored += self->count;
    self->count = 0;
    free(piece);
    return ok;
}

bool rf_slice_sorter_add(rf_slice_sorter *sorter, const rf_slice *slice, rf_error *error)
{
    if (sorter->count == sorter->run_length && !store_run(sorter, error)) {
        return false;
    }
    RF_RESERVE(sorter->run, sorter->capacity, sorter->count + 1);
    sorter->run[sorter->count++] = *slice;
    return true;
}

static int compare_segments(const void *first, const void *second)
{
    const segment *a = first;
    const segment *b = second;

    return a->track != b->track ? RF_COMPARE(a->track, b->track) : RF_COMPARE(a->first, b->first);
}

bool rf_slice_sorter_finish(rf_slice_sorter *sorter, rf_error *error)
{
    if (sorter->stored == 0) {
        sort_run(sorter);
        return true;
    }
    bool ok = store_run(sorter, error);

    free(sorter->run);
    sorter->run = NULL;
    rf_sort(sorter->segments, sorter->segment_count, sizeof(segment), compare_segments);
    return ok;
}

/* The first segment of this track or a later one. */
static size_t find_segment(const rf_slice_sorter *self, uint64_t track)
{
    size_t low = 0;

    for (size_t high = self->segment_count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (self->segments[middle].track < track) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool refill(const rf_slice_sorter *self, cursor *at, size_t length, rf_error *error)
{
    segment rest = at->rest;
    size_t count = RF_MIN(length, rest.count);

    at->next = at->buffer;
    at->end = at->buffer + count;
    at->rest = (segment){rest.track, rest.first + count, rest.count - count};
    if (self->stored > 0) {
        return rf_file_read(&self->scratch, rest.first * sizeof(rf_slice), at->buffer,
                            count * sizeof(rf_slice), error);
    }
    for (size_t i = 0; i < count; i++) {
        at->buffer[i] = self->run[self->order[rest.first + i]];
    }
    return true;
}

static void sift_down(cursor *heap, size_t count, size_t parent)
{
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && compare_slices(heap[child + 1].next, heap[child].next) < 0;
        if (compare_slices(heap[parent].next, heap[child].next) <= 0) {
            return;
        }
        cursor later = heap[parent];

        heap[parent] = heap[child];
        heap[child] = later;
    }
}

bool rf_slice_sorter_read(const rf_slice_sorter *sorter, uint32_t track,
                          bool (*take)(void *state, const rf_slice *slice), void *state,
                          rf_error *error)
{
    size_t first = find_segment(sorter, track);
    size_t count = find_segment(sorter, (uint64_t)track + 1) - first;
    size_t share = RF_MIN(sorter->run_length / RF_MAX(count, 1), MAX_READ_LENGTH);
    size_t length = RF_MAX(share, MIN_READ_LENGTH);
    rf_slice *buffers = rf_allocate(count * length, sizeof *buffers);
    cursor *heap = rf_allocate(count, sizeof *heap);
    bool ok = true;

    for (size_t i = count; ok && i-- > 0;) {
        heap[i] = (cursor){sorter->segments[first + i], buffers + i * length};
        ok = refill(sorter, &heap[i], length, error);
        sift_down(heap, ok ? count : 0, i);
    }
    while (ok && count > 0) {
        ok = take(state, heap->next++);
        if (heap->next == heap->end && heap->rest.count == 0) {
            *heap = heap[--count];
        } else if (ok && heap->next == heap->end) {
            ok = refill(sorter, heap, length, error);
        }
        sift_down(heap, ok ? count : 0, 0);
    }
    free(heap);
    free(buffers);
    return ok;
}
