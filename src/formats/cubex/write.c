/*
 * All sizes but the anchor's are known beforehand. The processes trade their columns for whole
 * rows, so that each write is long, and the first one writes what is around them. Padding is never
 * written, and reads as zeros.
 */
#include "formats/cubex/cubex.h"

#include "base/memory.h"
#include "comm/alltoallv.h"
#include "comm/shared_file.h"
#include "formats/common/output_limits.h"
#include "formats/cubex/describe.h"
#include "formats/cubex/tar.h"

#include <math.h>

enum { CLOSING_BLOCKS = 2, VALUES_PER_WRITE = 1 << 17 };

typedef struct {
    const rf_summary *summary;
    const rf_comm *comm;
    uint64_t *first_columns; /* of each process, then their total */
    rf_cube_layout layout;
    rf_shared_file *file;
    uint64_t end; /* of the members so far */
} writer;

/* Samples that repeat a timer's time are left out, as Cube would add them to it. */
static void choose_nodes(const rf_context *context, const rf_profile *profile,
                         rf_cube_layout *layout)
{
    const rf_tree *tree = &profile->tree;
    bool *additive = rf_tree_additive(tree, &profile->regions);
    size_t root_count = 0;
    size_t left_out = 0;

    for (size_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        additive[node] &= parent == RF_NONE || additive[parent];
        root_count += additive[node] && parent == RF_NONE;
        left_out += !additive[node];
    }
    layout->nodes = rf_allocate_ids(tree->count + 1);
    layout->row_count = root_count != 1;
    for (uint32_t node = 0; node < tree->count; node++) {
        if (additive[node]) {
            layout->nodes[layout->row_count++] = node;
        }
    }
    if (left_out > 0) {
        rf_warn(context->log,
                "left out %zu call path%s of samples, whose time Cube would count twice", left_out,
                rf_plural(left_out));
    }
    free(additive);
}

/* Collective. */
static bool all_visits_are_whole(const rf_comm *comm, const rf_profile *profile)
{
    bool has_other = false;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_values *values = &profile->locations[i].tree;

        for (size_t entry = 0; entry < values->count; entry++) {
            double calls = rf_values_cells(values, entry)[RF_CALLS];

            has_other |= calls < 0 || calls >= 0x1p63 || calls > floor(calls);
        }
    }
    return !rf_comm_any(comm, has_other);
}

/* The first process writes the header and `start`. Sets `rest` to the offset that follows them. */
static bool begin_member(writer *self, const char *name, rf_span start, uint64_t more_bytes,
                         uint64_t *rest, rf_error *error)
{
    rf_buffer known = {0};

    rf_tar_append_header(&known, name, start.length + more_bytes);
    rf_buffer_append(&known, start.start, start.length);
    bool ok = !rf_comm_is_root(self->comm) ||
              rf_shared_file_write_at(self->file, self->end, known.data, known.length, error);

    *rest = self->end + known.length;
    self->end = rf_tar_padded(*rest + more_bytes);
    rf_buffer_release(&known);
    return ok;
}

static bool write_index(writer *self, size_t id, rf_error *error)
{
    char *name = rf_text_format("%zu.index", id);
    rf_buffer index = {0};
    uint64_t rest;

    rf_buffer_append_text(&index, RF_CUBE_INDEX_MAGIC);
    rf_buffer_append(&index, &(uint32_t){1}, sizeof(uint32_t)); /* shows the byte order */
    rf_buffer_append(&index, &(uint16_t){0}, sizeof(uint16_t)); /* the version */
    rf_buffer_append(&index, &(uint8_t){RF_CUBE_SPARSE}, sizeof(uint8_t));
    rf_buffer_append(&index, &(uint32_t){(uint32_t)self->layout.row_count}, sizeof(uint32_t));
    for (uint32_t row = 0; row < self->layout.row_count; row++) {
        rf_buffer_append(&index, &row, sizeof row);
    }
    bool ok = begin_member(self, name, rf_buffer_span(&index), 0, &rest, error);

    rf_buffer_release(&index);
    free(name);
    return ok;
}

/* Nodes are asked for in ascending order, and `entry` keeps the place. */
static double value_of(const rf_values *values, size_t *entry, uint32_t node, size_t cell)
{
    while (node != RF_NONE && *entry < values->count && values->index[*entry] < node) {
        ++*entry;
    }
    bool is_there = *entry < values->count && values->index[*entry] == node;
    double value = is_there ? rf_values_cells(values, *entry)[cell] : 0;

    return isnan(value) ? 0 : value;
}

/* Appends this process's columns of the row. `entries` keeps the place in each location. */
static void pack_row(const writer *self, size_t row, size_t cell, size_t *entries, rf_buffer *out)
{
    const rf_profile *profile = &self->summary->profile;
    bool is_integer = cell == RF_CALLS && self->layout.has_whole_visits;
    char *room = rf_buffer_extend(out, profile->location_count * sizeof(double));

    for (size_t i = 0; i < profile->location_count; i++) {
        double value =
            value_of(&profile->locations[i].tree, &entries[i], self->layout.nodes[row], cell);
        uint64_t whole = is_integer ? (uint64_t)value : 0;

        memcpy(room + i * sizeof value, is_integer ? (void *)&whole : (void *)&value, sizeof value);
    }
}

/* `arrived` has, for each process in turn, its columns of some neighbouring rows. */
static bool write_rows(writer *self, rf_span arrived, uint64_t offset, rf_error *error)
{
    size_t width = self->summary->location_table.count;
    size_t row_count = arrived.length / sizeof(uint64_t) / RF_MAX(width, 1);
    uint64_t *rows = rf_allocate(row_count * width, sizeof *rows);

    for (size_t from = 0; from < rf_comm_size(self->comm); from++) {
        const uint64_t *columns = &self->first_columns[from];

        for (size_t row = 0; row < row_count; row++) {
            rf_unpack(&arrived, rows + row * width + columns[0],
                      (columns[1] - columns[0]) * sizeof *rows);
        }
    }
    bool ok =
        rf_shared_file_write_at(self->file, offset, rows, row_count * width * sizeof *rows, error);

    free(rows);
    return ok;
}

/* Collective. */
static bool write_matrix(writer *self, size_t cell, uint64_t start, rf_error *error)
{
    size_t width = self->summary->location_table.count;
    size_t rows_each = RF_MIN(VALUES_PER_WRITE / RF_MAX(width, 1),
                              self->layout.row_count / rf_comm_size(self->comm)) +
                       1;
    size_t rows_in_round = rows_each * rf_comm_size(self->comm);
    size_t *entries = rf_allocate_zeroed(self->summary->profile.location_count, sizeof *entries);
    rf_alltoallv alltoallv = rf_alltoallv_create(self->comm);
    bool ok = true;

    for (size_t first = 0; ok && first < self->layout.row_count; first += rows_in_round) {
        size_t own_first = first + rows_each * rf_comm_process(self->comm);

        for (size_t i = 0; i < RF_MIN(rows_in_round, self->layout.row_count - first); i++) {
            pack_row(self, first + i, cell, entries, &alltoallv.to[i / rows_each]);
        }
        ok = write_rows(self, rf_alltoallv_exchange(&alltoallv),
                        start + own_first * width * sizeof(double), error);
        ok = rf_comm_agree(self->comm, ok, error);
    }
    rf_alltoallv_release(&alltoallv);
    free(entries);
    return ok;
}

/* Collective. */
static bool write_metric(writer *self, size_t id, rf_error *error)
{
    char *name = rf_text_format("%zu.data", id);
    uint64_t bytes = self->layout.row_count * self->summary->location_table.count * sizeof(double);
    uint64_t start;
    bool ok = begin_member(self, name, rf_span_of(RF_CUBE_DATA_MAGIC), bytes, &start, error);

    free(name);
    return rf_comm_agree(self->comm, ok, error) &&
           write_matrix(self, id == 0 ? RF_CALLS : RF_EXCLUSIVE(id - 1), start, error) &&
           rf_comm_agree(self->comm, write_index(self, id, error), error);
}

static bool write_anchor(writer *self, rf_error *error)
{
    static const char closing[CLOSING_BLOCKS * RF_TAR_BLOCK];
    rf_buffer xml = {0};
    uint64_t rest;

    rf_cubex_describe(self->summary, &self->layout, &xml);
    bool ok = begin_member(self, RF_CUBE_ANCHOR, rf_buffer_span(&xml), 0, &rest, error) &&
              rf_shared_file_write_at(self->file, self->end, closing, sizeof closing, error);

    rf_buffer_release(&xml);
    return ok;
}

bool rf_cubex_write(const rf_context *context, const rf_summary *summary, const char *path,
                    rf_error *error)
{
    if (!rf_output_limits_check_matrix(context->comm, summary, "cubex", error)) {
        return false;
    }
    const rf_profile *profile = &summary->profile;
    writer self = {summary, context->comm, rf_comm_offsets(context->comm, profile->location_count)};

    choose_nodes(context, profile, &self.layout);
    self.layout.has_whole_visits = all_visits_are_whole(context->comm, profile);
    self.file = rf_shared_file_create(context->comm, path, RF_SHARED_FILE_PLAIN);
    bool ok = true;

    for (size_t id = 0; ok && id <= profile->metrics.count; id++) {
        ok = write_metric(&self, id, error);
        rf_progress(context->log, (double)id, (double)profile->metrics.count);
    }
    ok = ok && (!rf_comm_is_root(self.comm) || write_anchor(&self, error));
    free(self.first_columns);
    free(self.layout.nodes);
    return rf_shared_file_close(self.file, ok, error);
}
