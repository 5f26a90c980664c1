/*
 * In each round, every process builds one part of the tree. The first process joins the parts and
 * tells each where its bytes go, in the order that a lone process would have written them.
 */
#include "formats/viewers/slog2/slog2.h"

#include "comm/alltoallv.h"
#include "comm/shared_file.h"
#include "formats/viewers/slog2/blocks.h"
#include "formats/viewers/slog2/spill_buffer.h"

enum { BYTES_PER_STATE = 33 };

typedef struct {
    const rf_comm *comm;
    rf_drawing drawing;
    rf_slog2_leaves leaves;
    rf_slog2_spill_buffer spill_buffer;
    const char *path;
    rf_shared_file *file;
    rf_slog2_tree whole; /* on the first process */
} writer;

static bool write_nodes(const writer *self, rf_slog2_tree *tree, rf_error *error)
{
    bool ok = rf_shared_file_write_at(self->file, tree->offset, tree->bytes.data,
                                      tree->bytes.length, error);

    rf_slog2_tree_advance(tree);
    return ok;
}

static void build_part(const rf_slog2_leaves *leaves, size_t part, rf_span arrived,
                       rf_slog2_tree *tree)
{
    const rf_drawable *drawables = (const rf_drawable *)arrived.start;
    size_t first = part * leaves->leaves_per_part;
    size_t count = RF_MIN(leaves->leaves_per_part, leaves->count - first);
    rf_slog2_leaves own = {leaves->bounds + first, count};
    rf_buffer *by_leaf = rf_allocate_zeroed(count, sizeof *by_leaf);

    for (size_t i = 0, leaf = 0; i < arrived.length / sizeof *drawables; i++) {
        leaf = rf_slog2_leaf_of(&own, &drawables[i], leaf);
        rf_buffer_append(&by_leaf[leaf], &drawables[i], sizeof *drawables);
    }
    for (size_t i = 0; i < count; i++) {
        rf_slog2_tree_add_leaf(tree, first + i, (rf_slog2_box){own.bounds[i], own.bounds[i + 1]},
                               rf_buffer_span(&by_leaf[i]));
        rf_buffer_release(&by_leaf[i]);
    }
    rf_slog2_tree_close(tree);
    free(by_leaf);
}

/* Collective. The first `builders` processes have a part; `offsets` gets the place of each. */
static bool join_parts(writer *self, const rf_slog2_tree *part, size_t builders, uint64_t *offsets,
                       rf_error *error)
{
    size_t process = rf_comm_process(self->comm);
    rf_buffer packed = {0};
    bool ok = true;

    if (process < builders) {
        rf_slog2_tree_pack(part, &packed);
    }
    if (process > 0 && process < builders) {
        rf_comm_send(self->comm, 0, rf_buffer_span(&packed));
    }
    for (size_t from = 0; process == 0 && from < builders; from++) {
        if (from > 0) {
            packed.length = 0;
            rf_comm_receive(self->comm, from, &packed);
        }
        offsets[from] = rf_slog2_tree_graft(&self->whole, rf_buffer_span(&packed));
        ok = write_nodes(self, &self->whole, error) && ok;
    }
    rf_comm_broadcast(self->comm, 0, offsets, builders * sizeof *offsets);
    rf_buffer_release(&packed);
    return ok;
}

/* Collective. */
static bool write_round(writer *self, size_t first_part, rf_alltoallv *alltoallv, rf_error *error)
{
    size_t process = rf_comm_process(self->comm);
    size_t builders = RF_MIN(rf_comm_size(self->comm), self->leaves.part_count - first_part);
    rf_slog2_tree part = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < builders; i++) {
        ok = rf_slog2_spill_buffer_take(&self->spill_buffer, first_part + i, &alltoallv->to[i],
                                        error);
    }
    if (!rf_comm_agree(self->comm, ok, error)) {
        return false;
    }
    rf_span arrived = rf_alltoallv_exchange(alltoallv);
    uint64_t *offsets = rf_allocate(builders, sizeof *offsets);

    if (process < builders) {
        build_part(&self->leaves, first_part + process, arrived, &part);
    }
    ok = join_parts(self, &part, builders, offsets, error);
    if (ok && process < builders) {
        rf_slog2_tree_move(&part, offsets[process]);
        ok = write_nodes(self, &part, error);
    }
    rf_slog2_tree_release(&part);
    free(offsets);
    return rf_comm_agree(self->comm, ok, error);
}

static bool write_ending(writer *self, rf_error *error)
{
    rf_buffer header = {0};

    rf_slog2_tree_close(&self->whole);
    bool ok = rf_slog2_put_blocks(&self->whole, self->drawing.trace, self->drawing.lines,
                                  self->leaves.drawables_per_leaf * BYTES_PER_STATE, &header) ||
              rf_fail(error, "%s: a node would exceed the 2 GiB that SLOG-2 allows; use --ranks",
                      self->path);

    ok = ok && write_nodes(self, &self->whole, error) &&
         rf_shared_file_write_at(self->file, 0, header.data, header.length, error);
    rf_buffer_release(&header);
    return ok;
}

/* Collective. */
static bool write_tree(writer *self, rf_error *error)
{
    rf_log *log = self->drawing.context->log;
    rf_alltoallv alltoallv = rf_alltoallv_create(self->comm);
    bool ok = rf_shared_file_is_sound(self->file, error) &&
              rf_draw_again(&self->drawing, rf_slog2_spill_buffer_sink(&self->spill_buffer), error);

    ok = rf_comm_agree(self->comm, ok, error);
    rf_phase(log, "build the time tree");
    for (size_t part = 0; ok && part < self->leaves.part_count; part += rf_comm_size(self->comm)) {
        ok = write_round(self, part, &alltoallv, error);
        rf_progress(log, (double)part, (double)self->leaves.part_count);
    }
    rf_alltoallv_release(&alltoallv);
    return ok && (!rf_comm_is_root(self->comm) || write_ending(self, error));
}

static bool write_trace(const rf_context *context, rf_trace *trace, const char *path,
                        rf_event_counts *event_counts, rf_error *error)
{
    writer self = {context->comm, rf_drawing_create(context, trace), .path = path,
                   .whole.offset = RF_SLOG2_HEADER_BYTES};
    bool ok = rf_slog2_choose_leaves(&self.drawing, event_counts, &self.leaves, error);

    if (ok) {
        self.spill_buffer = rf_slog2_spill_buffer_create(&self.leaves);
        self.file = rf_shared_file_create(context->comm, path, RF_SHARED_FILE_PLAIN);
        ok = rf_shared_file_close(self.file, write_tree(&self, error), error);
        rf_slog2_spill_buffer_release(&self.spill_buffer);
    }
    rf_slog2_tree_release(&self.whole);
    rf_slog2_leaves_release(&self.leaves);
    rf_drawing_release(&self.drawing);
    return ok;
}

const rf_format rf_format_slog2 = {
    .name = "slog2",
    .description = "SLOG-2, for Jumpshot",
    .usual_name = "*.slog2",
    .output_kind = RF_OUTPUT_FILE,
    .write_trace = write_trace,
    .draws_arrows = true,
};
