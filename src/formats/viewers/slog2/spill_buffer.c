#include "formats/viewers/slog2/spill_buffer.h"

enum { MAX_HELD_BYTES = 16 << 20 };

rf_slog2_spill_buffer rf_slog2_spill_buffer_create(const rf_slog2_leaves *leaves)
{
    return (rf_slog2_spill_buffer){
        .leaves = leaves,
        .held = rf_allocate_zeroed(leaves->part_count, sizeof(rf_buffer)),
        .pieces = rf_allocate_zeroed(leaves->part_count, sizeof(rf_buffer)),
    };
}

void rf_slog2_spill_buffer_release(rf_slog2_spill_buffer *spill_buffer)
{
    for (size_t part = 0; part < spill_buffer->leaves->part_count; part++) {
        rf_buffer_release(&spill_buffer->held[part]);
        rf_buffer_release(&spill_buffer->pieces[part]);
    }
    free(spill_buffer->held);
    free(spill_buffer->pieces);
    rf_file_close(&spill_buffer->scratch);
}

static bool spill(rf_slog2_spill_buffer *spill_buffer, rf_error *error)
{
    bool ok = spill_buffer->scratch.path || rf_file_open_scratch(&spill_buffer->scratch, error);

    for (size_t part = 0; ok && part < spill_buffer->leaves->part_count; part++) {
        rf_buffer *held = &spill_buffer->held[part];

        if (held->length > 0) {
            ok = rf_file_write(&spill_buffer->scratch, spill_buffer->scratch_bytes, held->data,
                               held->length, error);
            rf_pack_size(&spill_buffer->pieces[part], spill_buffer->scratch_bytes);
            rf_pack_size(&spill_buffer->pieces[part], held->length);
            spill_buffer->scratch_bytes += held->length;
            rf_buffer_release(held);
        }
    }
    spill_buffer->held_bytes = 0;
    return ok;
}

static bool hold(void *state, const rf_drawable *drawables, size_t count, rf_error *error)
{
    rf_slog2_spill_buffer *spill_buffer = state;

    for (size_t i = 0; i < count; i++) {
        spill_buffer->last_leaf =
            rf_slog2_leaf_of(spill_buffer->leaves, &drawables[i], spill_buffer->last_leaf);
        rf_buffer_append(
            &spill_buffer->held[spill_buffer->last_leaf / spill_buffer->leaves->leaves_per_part],
            &drawables[i], sizeof *drawables);
        spill_buffer->held_bytes += sizeof *drawables;
        if (spill_buffer->held_bytes > MAX_HELD_BYTES && !spill(spill_buffer, error)) {
            return false;
        }
    }
    return true;
}

rf_drawable_sink rf_slog2_spill_buffer_sink(rf_slog2_spill_buffer *spill_buffer)
{
    return (rf_drawable_sink){hold, spill_buffer};
}

bool rf_slog2_spill_buffer_take(rf_slog2_spill_buffer *spill_buffer, size_t part, rf_buffer *out,
                                rf_error *error)
{
    for (rf_span rest = rf_buffer_span(&spill_buffer->pieces[part]); rest.length > 0;) {
        size_t offset = rf_unpack_size(&rest);
        size_t bytes = rf_unpack_size(&rest);

        if (!rf_file_read(&spill_buffer->scratch, offset, rf_buffer_extend(out, bytes), bytes,
                          error)) {
            return false;
        }
    }
    rf_buffer_append(out, spill_buffer->held[part].data, spill_buffer->held[part].length);
    rf_buffer_release(&spill_buffer->held[part]);
    return true;
}
