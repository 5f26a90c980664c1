/*
 * Rows are collected into runs of a fixed length. Each run is sorted, cut and stored as blocks of
 * packed rows, each block after its length. The result is a merge of the runs.
 */
#include "report/row_sorter.h"

#include "base/memory.h"
#include "base/stop.h"
#include "io/file.h"
#include "model/table_row.h"

#include <math.h>

enum {
    RUN_ROWS = 1 << 16,
    BLOCK_BYTES = 1 << 12,
    MAX_UNWRITTEN_BYTES = 1 << 22,
    RESULT_ROWS = 1 << 10,
};

typedef struct {
    uint64_t start; /* Its blocks lie between these offsets. */
    uint64_t end;

    /* These are the state of a merge. */
    uint64_t next_block;
    rf_buffer block;
    rf_span unread;
    rf_cell *row; /* Its texts point into the block. */
} sorted_run;

struct rf_row_sorter {
    rf_table model;
    const char *sort;
    rf_row_order order;
    rf_top top;
    size_t percent; /* the position of that column */
    const char *const *summed;

    rf_table collected;
    rf_remainder cut_from_runs;
    sorted_run *runs;
    size_t run_count;
    size_t run_capacity;
    rf_file scratch;
    rf_buffer unwritten; /* These blocks follow those of the file. */

    enum { BEFORE_MERGE, IN_MERGE, AFTER_MERGE } state;
    size_t *heap; /* It holds the runs that have rows left, with the next row's run first. */
    size_t heap_count;
    size_t merged_count;
    rf_remainder remainder;
    rf_table result;

    bool ok;
    rf_error error;
};

static void reset_table(const rf_row_sorter *self, rf_table *table)
{
    rf_table_release(table);
    *table = rf_table_create(self->model.name, self->model.columns, self->model.column_count);
}

rf_row_sorter *rf_row_sorter_create(const rf_table *model, const char *sort, rf_top top,
                                    const char *const *summed)
{
    static const char *const none[] = {NULL};
    rf_row_sorter *self = rf_allocate_zeroed(1, sizeof *self);

    self->model = rf_table_create(model->name, model->columns, model->column_count);
    self->sort = sort;
    self->order = rf_reshape_order_by(&self->model, sort ? sort : "");
    self->top = top;
    self->percent = rf_reshape_find_column(model, "percent");
    self->summed = summed ? summed : none;
    self->ok = true;
    reset_table(self, &self->collected);
    return self;
}

void rf_row_sorter_destroy(rf_row_sorter *self)
{
    for (size_t i = 0; i < self->run_count; i++) {
        rf_buffer_release(&self->runs[i].block);
        free(self->runs[i].row);
    }
    rf_table_release(&self->model);
    rf_table_release(&self->collected);
    rf_table_release(&self->result);
    rf_file_close(&self->scratch);
    rf_buffer_release(&self->unwritten);
    free(self->cut_from_runs.sums);
    free(self->remainder.sums);
    free(self->runs);
    free(self->heap);
    free(self);
}

static void copy_row(const rf_cell *row, rf_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].type == RF_COLUMN_TEXT) {
            rf_table_put_text(table, row[i].text);
        } else if (table->columns[i].type == RF_COLUMN_REAL) {
            rf_table_put_real(table, row[i].real);
        } else {
            rf_table_put_integer(table, row[i].integer);
        }
    }
}

static bool keeps(const rf_row_sorter *self, size_t position, const rf_cell *row)
{
    return rf_reshape_top_keeps(self->top, position,
                                self->percent < self->model.column_count ? row[self->percent].real
                                                                         : NAN);
}

static uint64_t stored_bytes(const rf_row_sorter *self)
{
    return self->scratch.bytes + self->unwritten.length;
}

/* Empties `block`. */
static void store_block(rf_row_sorter *self, rf_buffer *block)
{
    rf_buffer *unwritten = &self->unwritten;

    rf_buffer_append(unwritten, &block->length, sizeof block->length);
    rf_buffer_append(unwritten, block->data, block->length);
    block->length = 0;
    if (unwritten->length > MAX_UNWRITTEN_BYTES) {
        self->ok = self->ok &&
                   (self->scratch.path || rf_file_open_scratch(&self->scratch, &self->error)) &&
                   rf_file_write(&self->scratch, self->scratch.bytes, unwritten->data,
                                 unwritten->length, &self->error);
        self->scratch.bytes += unwritten->length;
        unwritten->length = 0;
    }
}

/* A row that is not among the top of its run is not among the top of all rows either. */
static void store_run(rf_row_sorter *self)
{
    rf_table *rows = &self->collected;
    size_t count = rf_table_row_count(rows);
    uint64_t start = stored_bytes(self);
    rf_buffer block = {0};

    self->ok = self->ok && rf_stop_may_continue(&self->error) &&
               (!self->sort || rf_reshape_sort(rows, self->sort, &self->error));
    for (size_t i = 0; i < count; i++) {
        if (keeps(self, i, rf_table_row(rows, i))) {
            rf_table_row_pack(rows, i, &block);
        } else {
            rf_reshape_add_to_remainder(&self->cut_from_runs, rows, rf_table_row(rows, i));
        }
        if (block.length >= BLOCK_BYTES || (i + 1 == count && block.length > 0)) {
            store_block(self, &block);
        }
    }
    /* Without an order, each run merely continues the first. */
    if (self->sort || self->run_count == 0) {
        RF_RESERVE(self->runs, self->run_capacity, self->run_count + 1);
        self->runs[self->run_count++] =
            (sorted_run){start, .row = rf_allocate(rows->column_count, sizeof(rf_cell))};
    }
    self->runs[self->run_count - 1].end = stored_bytes(self);
    rf_buffer_release(&block);
    reset_table(self, rows);
}

void rf_row_sorter_add(rf_row_sorter *self, const rf_table *rows)
{
    size_t count = rf_table_row_count(rows);

    for (size_t i = 0; self->ok && i < count; i++) {
        copy_row(rf_table_row(rows, i), &self->collected);
        if (self->collected.cell_count == RUN_ROWS * rows->column_count) {
            store_run(self);
        }
    }
}

void rf_row_sorter_finish(rf_row_sorter *self)
{
    store_run(self);
    self->heap = rf_allocate(self->run_count, sizeof *self->heap);
}

static bool read_stored(rf_row_sorter *self, uint64_t *offset, void *data, size_t bytes)
{
    if (*offset >= self->scratch.bytes) {
        memcpy(data, self->unwritten.data + (*offset - self->scratch.bytes), bytes);
    } else {
        self->ok = self->ok && rf_file_read(&self->scratch, *offset, data, bytes, &self->error);
    }
    *offset += bytes;
    return self->ok;
}

/* Loads the run's next row, and returns false if there is none. */
static bool advance(rf_row_sorter *self, sorted_run *run)
{
    if (run->unread.length == 0) {
        size_t bytes = 0;

        run->block.length = 0;
        if (run->next_block == run->end ||
            !read_stored(self, &run->next_block, &bytes, sizeof bytes) ||
            !read_stored(self, &run->next_block, rf_buffer_extend(&run->block, bytes), bytes)) {
            return false;
        }
        run->unread = rf_buffer_span(&run->block);
    }
    rf_table_row_unpack(&self->model, &run->unread, run->row);
    return true;
}

/* A tie goes to the earlier run, which keeps the sort stable. */
static bool comes_first(const rf_row_sorter *self, size_t a, size_t b)
{
    int order = rf_reshape_compare(&self->order, self->runs[a].row, self->runs[b].row);

    return order != 0 ? order < 0 : a < b;
}

static void sift_down(rf_row_sorter *self, size_t place)
{
    size_t *heap = self->heap;

    for (size_t child; (child = 2 * place + 1) < self->heap_count; place = child) {
        size_t run = heap[place];

        child += child + 1 < self->heap_count && comes_first(self, heap[child + 1], heap[child]);
        if (comes_first(self, run, heap[child])) {
            return;
        }
        heap[place] = heap[child];
        heap[child] = run;
    }
}

static void begin_merge(rf_row_sorter *self)
{
    const double *sums = self->cut_from_runs.sums;

    free(self->remainder.sums);
    self->remainder = self->cut_from_runs;
    self->remainder.sums = sums ? rf_duplicate(sums, self->model.column_count, sizeof *sums) : NULL;
    self->merged_count = 0;
    for (size_t i = 0; i < self->run_count; i++) {
        self->runs[i].next_block = self->runs[i].start;
        if (advance(self, &self->runs[i])) {
            self->heap[self->heap_count++] = i;
        }
    }
    for (size_t place = self->heap_count; place-- > 0;) {
        sift_down(self, place);
    }
    self->state = IN_MERGE;
}

rf_table *rf_row_sorter_next(rf_row_sorter *self)
{
    if (self->state == AFTER_MERGE) {
        self->state = BEFORE_MERGE;
        return NULL;
    }
    if (self->state == BEFORE_MERGE) {
        begin_merge(self);
    }
    reset_table(self, &self->result);
    while (self->heap_count > 0 && rf_table_row_count(&self->result) < RESULT_ROWS) {
        sorted_run *run = &self->runs[self->heap[0]];

        if (keeps(self, self->merged_count++, run->row)) {
            copy_row(run->row, &self->result);
        } else {
            rf_reshape_add_to_remainder(&self->remainder, &self->model, run->row);
        }
        if (!advance(self, run)) {
            self->heap[0] = self->heap[--self->heap_count];
        }
        sift_down(self, 0);
    }
    if (self->heap_count == 0) {
        rf_reshape_put_remainder(&self->result, &self->remainder, self->summed);
        self->state = AFTER_MERGE;
    }
    return &self->result;
}

bool rf_row_sorter_check(const rf_row_sorter *self, rf_error *error)
{
    if (!self->ok) {
        *error = self->error;
    }
    return self->ok;
}
