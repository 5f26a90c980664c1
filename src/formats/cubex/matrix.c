#include "formats/cubex/matrix.h"

#include "base/memory.h"
#include "formats/cubex/cubex.h"

#include <float.h>
#include <math.h>
#include <zlib.h>

#define COMPRESSED_MAGIC "Z" RF_CUBE_DATA_MAGIC

/* Offsets in an index: after the magic come the number 1, a version, the kind and a count. */
enum { ORDER_AT = 11, KIND_AT = 17, COUNT_AT = 18, ROWS_AT = 22, ROW_NUMBER_BYTES = 4 };

/* An entry in the table of compressed rows. The first is the row's offset when inflated. */
enum { ENTRY_OFFSET_AT = 8, ENTRY_SIZE_AT = 16, ENTRY_BYTES = 24, NUMBER_BYTES = 8 };

/* A counter that ran backwards is stored near 2^64, so UINT64 is read as signed. */
static const rf_cube_data_type data_types[] = {
    {"DOUBLE", 8, RF_CUBE_REAL},
    {"FLOAT", 8, RF_CUBE_REAL},
    {"MINDOUBLE", 8, RF_CUBE_REAL, RF_AGGREGATION_MIN},
    {"MAXDOUBLE", 8, RF_CUBE_REAL, RF_AGGREGATION_MAX},
    {"TAU_ATOMIC", 36, RF_CUBE_REAL, RF_AGGREGATION_SUM, 20}, /* the sum of the readings */
    {"INTEGER", 8, RF_CUBE_SIGNED},
    {"INT64", 8, RF_CUBE_SIGNED},
    {"UINT64", 8, RF_CUBE_SIGNED},
    {"INT32", 4, RF_CUBE_SIGNED},
    {"UINT32", 4, RF_CUBE_UNSIGNED},
    {"INT16", 2, RF_CUBE_SIGNED},
    {"UINT16", 2, RF_CUBE_UNSIGNED},
    {"INT8", 1, RF_CUBE_SIGNED},
    {"UINT8", 1, RF_CUBE_UNSIGNED},
};

typedef struct {
    const rf_tar *tar;
    const rf_cube_data_type *type;
    size_t row_bytes;
    rf_partition columns;
    double *values;
    bool is_big_endian;
    uint32_t *nodes; /* of each stored row */
    size_t row_count;
    rf_tar_member data;
    rf_buffer loaded;
} matrix;

const rf_cube_data_type *rf_cubex_find_data_type(const char *name)
{
    for (size_t i = 0; i < RF_COUNT_OF(data_types); i++) {
        if (strcmp(name, data_types[i].name) == 0) {
            return &data_types[i];
        }
    }
    return NULL;
}

static uint64_t number_at(const matrix *self, const char *start, size_t bytes)
{
    uint64_t number = 0;

    for (size_t i = 0; i < bytes; i++) {
        number = number << 8 | (unsigned char)start[self->is_big_endian ? i : bytes - 1 - i];
    }
    return number;
}

/* The least and greatest of no visits are stored as the ends of the range. */
static double value_at(const matrix *self, const char *start)
{
    const rf_cube_data_type *type = self->type;
    size_t bytes = RF_MIN(type->bytes, NUMBER_BYTES);
    uint64_t bits = number_at(self, start + type->offset, bytes);
    double real;

    if (type->encoding == RF_CUBE_REAL) {
        memcpy(&real, &bits, sizeof real);
        return fabs(real) < DBL_MAX ? real : 0;
    }
    uint64_t sign = type->encoding == RF_CUBE_SIGNED ? UINT64_C(1) << (8 * bytes - 1) : 0;

    return (double)(int64_t)((bits ^ sign) - sign);
}

static void store_row(const matrix *self, size_t row, const char *own_columns)
{
    size_t width = self->columns.end - self->columns.first;
    double *values = self->values + self->nodes[row] * width;

    for (size_t column = 0; column < width; column++) {
        values[column] = value_at(self, own_columns + column * self->type->bytes);
    }
}

/* Replaces `out` with a part of a member. */
static bool load(const rf_tar *tar, rf_tar_member member, uint64_t offset, uint64_t bytes,
                 rf_buffer *out, rf_error *damage)
{
    out->length = 0;
    if (offset > member.bytes || bytes > member.bytes - offset) {
        return rf_fail(damage, "its values end early");
    }
    return rf_file_read(&tar->file, member.offset + offset, rf_buffer_extend(out, bytes), bytes,
                        damage);
}

/*
 * The node at each row number. Exclusive metrics count in pre-order. Inclusive ones count a root,
 * then go through its nodes in pre-order and count the children of each. The caller frees them.
 */
static uint32_t *number_nodes(const rf_cube_anchor *anchor, bool is_inclusive)
{
    uint32_t *nodes = rf_allocate_ids(anchor->node_count);
    uint32_t *next_of_children = rf_allocate_zeroed(anchor->node_count, sizeof(uint32_t));
    uint32_t next = 0;

    for (uint32_t node = 0; node < anchor->node_count; node++) {
        if (anchor->nodes[node].parent != RF_NONE) {
            next_of_children[anchor->nodes[node].parent]++;
        }
    }
    for (uint32_t node = 0; node < anchor->node_count; node++) {
        uint32_t parent = anchor->nodes[node].parent;
        uint32_t child_count = next_of_children[node];
        uint32_t number = parent == RF_NONE ? next++ : next_of_children[parent]++;

        nodes[is_inclusive ? number : node] = node;
        next_of_children[node] = next;
        next += child_count;
    }
    free(next_of_children);
    return nodes;
}

static bool choose_rows(matrix *self, rf_span index, size_t node_count, rf_error *damage)
{
    if (index.length < ROWS_AT) {
        return rf_fail(damage, "its index ends early");
    }
    size_t count = number_at(self, index.start + COUNT_AT, ROW_NUMBER_BYTES);

    if (count > (index.length - ROWS_AT) / ROW_NUMBER_BYTES) {
        return rf_fail(damage, "its index ends early");
    }
    uint32_t *chosen = rf_allocate_ids(count);

    for (size_t row = 0; row < count; row++) {
        size_t number =
            number_at(self, index.start + ROWS_AT + row * ROW_NUMBER_BYTES, ROW_NUMBER_BYTES);

        if (number >= node_count) {
            free(chosen);
            return rf_fail(damage, "its index names a call path that is not defined");
        }
        chosen[row] = self->nodes[number];
    }
    free(self->nodes);
    self->nodes = chosen;
    self->row_count = count;
    return true;
}

static bool read_index(matrix *self, rf_tar_member member, size_t node_count, rf_error *damage)
{
    if (!load(self->tar, member, 0, member.bytes, &self->loaded, damage)) {
        return false;
    }
    rf_span index = rf_buffer_span(&self->loaded);

    if (index.length <= KIND_AT || !rf_span_starts_with(index, RF_CUBE_INDEX_MAGIC) ||
        (index.start[KIND_AT] != RF_CUBE_DENSE && index.start[KIND_AT] != RF_CUBE_SPARSE)) {
        return rf_fail(damage, "its index does not start as one does");
    }
    self->is_big_endian = index.start[ORDER_AT] == 0;
    self->row_count = node_count;
    return index.start[KIND_AT] == RF_CUBE_DENSE || choose_rows(self, index, node_count, damage);
}

static bool read_plain_rows(matrix *self, rf_error *damage)
{
    size_t start = strlen(RF_CUBE_DATA_MAGIC);

    if (self->row_count > (self->data.bytes - start) / self->row_bytes) {
        return rf_fail(damage, "its values end early");
    }
    start += self->columns.first * self->type->bytes;
    for (size_t row = 0; row < self->row_count; row++) {
        if (!load(self->tar, self->data, start + row * self->row_bytes,
                  (self->columns.end - self->columns.first) * self->type->bytes, &self->loaded,
                  damage)) {
            return false;
        }
        store_row(self, row, self->loaded.data);
    }
    return true;
}

static bool inflate_row(matrix *self, size_t row, char *room, rf_error *damage)
{
    uLongf bytes = self->row_bytes;

    if (uncompress((Bytef *)room, &bytes, (const Bytef *)self->loaded.data, self->loaded.length) !=
            Z_OK ||
        bytes != self->row_bytes) {
        return rf_fail(damage, "a compressed row is corrupt");
    }
    store_row(self, row, room + self->columns.first * self->type->bytes);
    return true;
}

static bool inflate_rows(matrix *self, rf_span table, uint64_t start, rf_error *damage)
{
    char *room = rf_allocate(self->row_bytes, 1);
    size_t row = 0;
    bool ok = true;

    for (size_t at = 0; ok && at < table.length && row < self->row_count; at += ENTRY_BYTES) {
        uint64_t offset = number_at(self, table.start + at + ENTRY_OFFSET_AT, NUMBER_BYTES);
        uint64_t bytes = number_at(self, table.start + at + ENTRY_SIZE_AT, NUMBER_BYTES);

        ok = bytes == 0 ||
             (load(self->tar, self->data, start + offset, bytes, &self->loaded, damage) &&
              inflate_row(self, row++, room, damage));
    }
    free(room);
    return ok && (row == self->row_count || rf_fail(damage, "its values end early"));
}

static bool read_compressed_rows(matrix *self, rf_error *damage)
{
    uint64_t start = strlen(COMPRESSED_MAGIC);
    rf_buffer table = {0};

    if (!load(self->tar, self->data, start, NUMBER_BYTES, &self->loaded, damage)) {
        return false;
    }
    uint64_t count = number_at(self, self->loaded.data, NUMBER_BYTES);
    uint64_t bytes = RF_MIN(count, self->data.bytes) * ENTRY_BYTES;

    start += NUMBER_BYTES;
    bool ok = load(self->tar, self->data, start, bytes, &table, damage) &&
              inflate_rows(self, rf_buffer_span(&table), start + bytes, damage);

    rf_buffer_release(&table);
    return ok;
}

static bool read_rows(matrix *self, const rf_tar_member *data, rf_error *damage)
{
    if (!data) {
        return rf_fail(damage, "it has an index, but no values");
    }
    self->data = *data;
    if (!load(self->tar, *data, 0, strlen(COMPRESSED_MAGIC), &self->loaded, damage)) {
        return false;
    }
    if (rf_span_starts_with(rf_buffer_span(&self->loaded), COMPRESSED_MAGIC)) {
        return read_compressed_rows(self, damage);
    }
    return rf_span_starts_with(rf_buffer_span(&self->loaded), RF_CUBE_DATA_MAGIC)
               ? read_plain_rows(self, damage)
               : rf_fail(damage, "its values do not start as Cube's do");
}

static const rf_tar_member *find_member(const rf_tar *tar, int32_t id, const char *suffix)
{
    char *name = rf_text_format("%d.%s", id, suffix);
    const rf_tar_member *member = rf_tar_find(tar, name);

    free(name);
    return member;
}

bool rf_cubex_matrix_read(const rf_tar *tar, const rf_cube_anchor *anchor,
                          const rf_cube_metric *metric, rf_partition columns, double *values,
                          rf_error *damage)
{
    const rf_tar_member *index = find_member(tar, metric->id, "index");
    const rf_tar_member *data = find_member(tar, metric->id, "data");
    const rf_cube_data_type *type = rf_cubex_find_data_type(metric->data_type);

    memset(values, 0, anchor->node_count * (columns.end - columns.first) * sizeof *values);
    if (!index) {
        /* A metric that is zero everywhere has neither member. */
        return (!data && !tar->is_cut) || rf_fail(damage, "its index is missing");
    }
    matrix self = {tar, type, anchor->location_count * type->bytes, columns, values};

    self.nodes = number_nodes(anchor, rf_cubex_is_inclusive(metric));
    bool ok = read_index(&self, *index, anchor->node_count, damage) &&
              (self.row_count == 0 || read_rows(&self, data, damage));

    free(self.nodes);
    rf_buffer_release(&self.loaded);
    return ok;
}
