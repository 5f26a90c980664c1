#include "formats/slog2/shelf.h"

enum { MOST_HELD_BYTES = 16 << 20 };

rf_slog2_shelf rf_slog2_shelf_create(const rf_slog2_leaves *leaves)
{
    return (rf_slog2_shelf){
        .leaves = leaves,
        .held = rf_allocate_zeroed(leaves->part_count, sizeof(rf_buffer)),
        .pieces = rf_allocate_zeroed(leaves->part_count, sizeof(rf_buffer)),
    };
}

void rf_slog2_shelf_release(rf_slog2_shelf *shelf)
{
    for (size_t part = 0; part < shelf->leaves->part_count; part++) {
        rf_buffer_release(&shelf->held[part]);
        rf_buffer_release(&shelf->pieces[part]);
    }
    free(shelf->held);
    free(shelf->pieces);
    rf_file_close(&shelf->scratch);
}

static bool spill(rf_slog2_shelf *shelf, rf_error *error)
{
    bool ok = shelf->scratch.path || rf_file_open_scratch(&shelf->scratch, error);

    for (size_t part = 0; ok && part < shelf->leaves->part_count; part++) {
        rf_buffer *held = &shelf->held[part];

        if (held->length > 0) {
            ok = rf_file_write(&shelf->scratch, shelf->scratch_bytes, held->data, held->length,
                               error);
            rf_pack_size(&shelf->pieces[part], shelf->scratch_bytes);
            rf_pack_size(&shelf->pieces[part], held->length);
            shelf->scratch_bytes += held->length;
            rf_buffer_release(held);
        }
    }
    shelf->held_bytes = 0;
    return ok;
}

static bool shelve(void *state, const rf_drawable *drawables, size_t count, rf_error *error)
{
    rf_slog2_shelf *shelf = state;

    for (size_t i = 0; i < count; i++) {
        shelf->last_leaf = rf_slog2_leaf_of(shelf->leaves, &drawables[i], shelf->last_leaf);
        rf_buffer_append(&shelf->held[shelf->last_leaf / shelf->leaves->leaves_per_part],
                         &drawables[i], sizeof *drawables);
        shelf->held_bytes += sizeof *drawables;
        if (shelf->held_bytes > MOST_HELD_BYTES && !spill(shelf, error)) {
            return false;
        }
    }
    return true;
}

rf_drawable_sink rf_slog2_shelf_sink(rf_slog2_shelf *shelf)
{
    return (rf_drawable_sink){shelve, shelf};
}

bool rf_slog2_shelf_take(rf_slog2_shelf *shelf, size_t part, rf_buffer *out, rf_error *error)
{
    for (rf_span rest = rf_buffer_span(&shelf->pieces[part]); rest.length > 0;) {
        size_t offset = rf_unpack_size(&rest);
        size_t bytes = rf_unpack_size(&rest);

        if (!rf_file_read(&shelf->scratch, offset, rf_buffer_extend(out, bytes), bytes, error)) {
            return false;
        }
    }
    rf_buffer_append(out, shelf->held[part].data, shelf->held[part].length);
    rf_buffer_release(&shelf->held[part]);
    return true;
}
