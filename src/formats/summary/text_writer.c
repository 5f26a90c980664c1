#include "formats/summary/text_writer.h"

#include "formats/summary/checksum.h"
#include "formats/summary/chunks.h"

/* Texts travel in pieces, so that the first process never holds a whole column. */
enum { BYTES_PER_PIECE = 1 << 18 };

typedef struct {
    rf_h5_file *file;
    hid_t dataset;
    size_t chunk_length;
    size_t written; /* rows */
    uint32_t *checksums;
} destination;

/* Packs the rows from `*row` on, until the piece is full. */
static void pack_piece(const rf_table *table, size_t column, size_t *row, rf_buffer *piece)
{
    size_t row_count = rf_table_row_count(table);

    while (*row < row_count && piece->length < BYTES_PER_PIECE) {
        rf_pack_text(piece, rf_table_row(table, (*row)++)[column].text);
    }
}

static void store_piece(destination *self, rf_span piece)
{
    const char **texts = NULL;
    size_t capacity = 0;
    size_t count = 0;

    for (; piece.length > 0; count++) {
        uint32_t *checksum = &self->checksums[(self->written + count) / self->chunk_length];

        RF_RESERVE(texts, capacity, count + 1);
        texts[count] = rf_unpack_text(&piece);
        *checksum = rf_checksum_text(*checksum, texts[count]);
    }
    rf_h5_file_write_texts(self->file, self->dataset, self->written, texts, count);
    self->written += count;
    free(texts);
}

hid_t rf_text_writer_write(const rf_comm *comm, rf_h5_file *file, const uint64_t *offsets,
                           const rf_table *table, size_t column)
{
    hsize_t length = offsets[rf_comm_size(comm)];
    destination self = {
        .file = file,
        .dataset = rf_h5_file_add_dataset(file, table->columns[column].name, file->text_type,
                                          &length, 1, 0),
        .chunk_length = RF_MAX(rf_chunk_length(length), 1),
    };
    size_t chunk_count = (length + self.chunk_length - 1) / self.chunk_length;
    rf_buffer piece = {0};

    self.checksums = rf_allocate_zeroed(chunk_count, sizeof *self.checksums);
    for (size_t row = 0; row < rf_table_row_count(table); piece.length = 0) {
        pack_piece(table, column, &row, &piece);
        if (rf_comm_is_root(comm)) {
            store_piece(&self, rf_buffer_span(&piece));
        } else {
            rf_comm_send(comm, 0, rf_buffer_span(&piece));
        }
    }
    for (size_t process = 1; rf_comm_is_root(comm) && process < rf_comm_size(comm); process++) {
        for (; self.written < offsets[process + 1]; piece.length = 0) {
            rf_comm_receive(comm, process, &piece);
            store_piece(&self, rf_buffer_span(&piece));
        }
    }
    rf_h5_file_set_checksums(file, self.dataset, self.checksums, chunk_count);
    rf_buffer_release(&piece);
    free(self.checksums);
    return self.dataset;
}
