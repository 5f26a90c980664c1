#include "analysis/unify/unify.h"

#include "base/hash.h"
#include "base/memory.h"

static void pack_metrics(const void *metrics, rf_buffer *out)
{
    rf_metrics_pack(metrics, out);
}

static void merge_metrics(void *metrics, rf_span packed)
{
    rf_metrics_merge(metrics, packed);
}

uint32_t *rf_unify_metrics(const rf_comm *comm, rf_metrics *metrics)
{
    uint32_t *new_ids = rf_allocate_ids(metrics->count);
    size_t own_count = metrics->count;
    rf_metrics all = {0};
    rf_buffer packed = {0};

    rf_comm_tree_reduce(comm, metrics, pack_metrics, merge_metrics);
    if (rf_comm_is_root(comm)) {
        rf_metrics_pack(metrics, &packed);
    }
    rf_comm_broadcast_buffer(comm, 0, &packed);
    rf_metrics_merge(&all, rf_buffer_span(&packed));
    rf_metrics_sort(&all);
    for (size_t id = 0; id < own_count; id++) {
        new_ids[id] = rf_metrics_import(&all, &metrics->items[id]);
    }
    rf_buffer_release(&packed);
    rf_metrics_release(metrics);
    *metrics = all;
    return new_ids;
}

static void follow_moves(uint32_t *ids, size_t count, const uint32_t *new_ids)
{
    for (size_t i = 0; i < count; i++) {
        ids[i] = ids[i] == RF_NONE ? RF_NONE : new_ids[ids[i]];
    }
}

static bool is_alike_everywhere(const rf_comm *comm, rf_span bytes)
{
    int64_t hash = (int64_t)rf_hash(bytes.start, bytes.length, 0);
    int64_t highest[] = {hash, ~hash};

    rf_comm_max(comm, highest, RF_COUNT_OF(highest));
    return highest[0] == ~highest[1];
}

/*
 * Merges all states into that of the first process, and then that one into each of the others.
 * Mostly there is nothing to merge, as all ranks ran the same code.
 */
static void merge_everywhere(const rf_comm *comm, void *state,
                             void (*pack)(const void *state, rf_buffer *out),
                             void (*merge)(void *state, rf_span packed))
{
    rf_buffer packed = {0};

    if (rf_comm_size(comm) > 1) {
        pack(state, &packed);
    }
    if (!is_alike_everywhere(comm, rf_buffer_span(&packed))) {
        rf_comm_tree_reduce(comm, state, pack, merge);
        packed.length = 0;
        if (rf_comm_is_root(comm)) {
            pack(state, &packed);
        }
        rf_comm_broadcast_buffer(comm, 0, &packed);
        if (!rf_comm_is_root(comm)) {
            merge(state, rf_buffer_span(&packed));
        }
    }
    rf_buffer_release(&packed);
}

/* A sorted table that takes in others. */
typedef struct {
    rf_regions *regions;
    uint32_t *own_ids; /* where this process's first regions are by now */
    size_t own_count;
} growing_regions;

static void pack_regions(const void *state, rf_buffer *out)
{
    rf_regions_pack(((const growing_regions *)state)->regions, out);
}

static void merge_regions(void *state, rf_span packed)
{
    growing_regions *self = state;
    uint32_t *new_ids = rf_regions_join(self->regions, packed);

    follow_moves(self->own_ids, self->own_count, new_ids);
    free(new_ids);
}

uint32_t *rf_unify_regions(const rf_comm *comm, rf_regions *regions)
{
    growing_regions all = {.regions = regions, .own_count = regions->count};

    all.own_ids = rf_regions_sort(regions, NULL);
    merge_everywhere(comm, &all, pack_regions, merge_regions);
    return all.own_ids;
}

/* A sorted tree that takes in others. */
typedef struct {
    rf_tree tree;
    uint32_t *own_ids; /* where this process's first nodes are by now, or RF_NONE */
    size_t own_count;
} growing_tree;

static void pack_tree(const void *state, rf_buffer *out)
{
    const rf_tree *tree = &((const growing_tree *)state)->tree;

    rf_buffer_append(out, tree->nodes, tree->count * sizeof *tree->nodes);
}

static void merge_tree(void *state, rf_span packed)
{
    growing_tree *self = state;
    rf_tree other = {(rf_node *)packed.start, packed.length / sizeof(rf_node)};
    uint32_t *new_ids = rf_allocate_ids(self->tree.count);
    uint32_t *other_ids = rf_allocate_ids(other.count);
    rf_tree joined = rf_tree_join(&self->tree, &other, new_ids, other_ids);

    follow_moves(self->own_ids, self->own_count, new_ids);
    rf_tree_release(&self->tree);
    self->tree = joined;
    free(new_ids);
    free(other_ids);
}

uint32_t *rf_unify_tree(const rf_comm *comm, rf_tree *tree, const bool *needed,
                        const uint32_t *new_regions)
{
    growing_tree all = {.own_ids = rf_allocate_ids(tree->count), .own_count = tree->count};

    all.tree = rf_tree_select(tree, needed, new_regions, all.own_ids);
    rf_tree_release(tree);
    merge_everywhere(comm, &all, pack_tree, merge_tree);
    *tree = all.tree;
    return all.own_ids;
}

void rf_unify_inputs(const rf_comm *comm, rf_inputs *inputs)
{
    rf_buffer packed = {0};

    if (!rf_comm_is_root(comm)) {
        rf_inputs_pack(inputs, &packed);
        rf_inputs_release(inputs);
    }
    rf_comm_gather(comm, &packed);
    rf_inputs_merge(inputs, rf_buffer_span(&packed));
    rf_inputs_sort(inputs);
    rf_buffer_release(&packed);
}
