#include "formats/tau/merge/catalog.h"

#include "base/memory.h"
#include "base/sort.h"

#include <inttypes.h>

/* Ids up to this many times the number of lines are looked up directly. */
enum { DENSE_SLACK = 4 };

void rf_catalog_release(rf_catalog *catalog)
{
    rf_strings_release(&catalog->events);
    rf_strings_release(&catalog->group_names);
    free(catalog->groups);
    *catalog = (rf_catalog){0};
}

static uint32_t add_event(rf_catalog *catalog, rf_span event, rf_span group)
{
    size_t known = catalog->events.count;
    uint32_t position = rf_strings_add(&catalog->events, event);

    if (position == known) {
        uint32_t name = rf_strings_add(&catalog->group_names, group);

        RF_RESERVE(catalog->groups, catalog->capacity, known + 1);
        catalog->groups[position] = catalog->group_names.items[name];
    }
    return position;
}

static uint32_t add_line(rf_catalog *catalog, const rf_edf_line *line, rf_buffer *text)
{
    text->length = 0;
    rf_buffer_print(text, "%" PRId64 " \"", line->tag);
    rf_buffer_append(text, line->name.start, line->name.length);
    rf_buffer_append_text(text, "\" ");
    rf_buffer_append(text, line->kind.start, line->kind.length);
    return add_event(catalog, rf_buffer_span(text), line->group);
}

static int compare_pairs(const void *context, uint32_t a, uint32_t b)
{
    const rf_id_pair *pairs = context;

    return RF_COMPARE(pairs[a].from, pairs[b].from);
}

/* Where an id is defined twice, the later line counts. */
static rf_id_table make_table(const rf_id_pair *pairs, size_t count)
{
    uint32_t *order = rf_sort_order(count, compare_pairs, pairs);
    rf_id_table table = {0};
    size_t dense_pairs = 0;

    while (dense_pairs < count && pairs[order[dense_pairs]].from < DENSE_SLACK * count) {
        table.dense_count = pairs[order[dense_pairs++]].from + 1;
    }
    table.dense = rf_allocate_ids(table.dense_count);
    table.sparse = rf_allocate(count - dense_pairs, sizeof *table.sparse);
    for (size_t i = 0; i < count; i++) {
        rf_id_pair pair = pairs[order[i]];

        if (i < dense_pairs) {
            table.dense[pair.from] = pair.to;
        } else if (i + 1 == count || pairs[order[i + 1]].from != pair.from) {
            table.sparse[table.sparse_count++] = pair;
        }
    }
    free(order);
    return table;
}

rf_id_table rf_catalog_add(rf_catalog *catalog, const rf_edf *edf, bool is_merged, bool is_whole)
{
    rf_id_pair *pairs = rf_allocate(edf->count + RF_EDF_STANDARD_LINES, sizeof *pairs);
    rf_buffer text = {0};
    size_t count = 0;

    for (size_t i = 0; !is_merged && !is_whole && i < RF_EDF_STANDARD_LINES; i++) {
        rf_edf_line line = rf_edf_standard_line(i);

        pairs[count++] = (rf_id_pair){(uint32_t)line.id, add_line(catalog, &line, &text)};
    }
    for (size_t i = 0; i < edf->count; i++) {
        rf_edf_line line = edf->lines[i];

        if (rf_edf_looks_like_metadata(&line) &&
            !rf_edf_is_metadata(edf, &edf->lines[i], is_merged)) {
            line.group = rf_span_of(RF_EDF_NOT_METADATA);
        }
        if (!rf_span_is(line.name, RF_EDF_UNDEFINED) || !rf_span_is(line.kind, "none")) {
            pairs[count++] = (rf_id_pair){(uint32_t)line.id, add_line(catalog, &line, &text)};
        }
    }
    rf_id_table table = make_table(pairs, count);

    rf_buffer_release(&text);
    free(pairs);
    return table;
}

static void pack_event(const rf_catalog *catalog, size_t position, rf_buffer *out)
{
    rf_pack_span(out, catalog->events.items[position]);
    rf_pack_span(out, catalog->groups[position]);
}

static void pack_catalog(const void *state, rf_buffer *out)
{
    const rf_catalog *catalog = state;

    for (size_t i = 0; i < catalog->events.count; i++) {
        pack_event(catalog, i, out);
    }
}

static void merge_catalog(void *state, rf_span packed)
{
    while (packed.length > 0) {
        rf_span event = rf_unpack_span(&packed);

        add_event(state, event, rf_unpack_span(&packed));
    }
}

static int compare_names(const void *context, uint32_t a, uint32_t b)
{
    const rf_span *events = context;
    int order = strcmp(strchr(events[a].start, '"'), strchr(events[b].start, '"'));

    return order != 0 ? order : strcmp(events[a].start, events[b].start);
}

/* Collective. What the first process holds, sorted. */
static rf_catalog broadcast_sorted(const rf_comm *comm, const rf_catalog *catalog)
{
    size_t count = rf_comm_is_root(comm) ? catalog->events.count : 0;
    uint32_t *order = rf_sort_order(count, compare_names, catalog->events.items);
    rf_buffer packed = {0};
    rf_catalog sorted = {0};

    for (size_t i = 0; i < count; i++) {
        pack_event(catalog, order[i], &packed);
    }
    rf_comm_broadcast_buffer(comm, 0, &packed);
    merge_catalog(&sorted, rf_buffer_span(&packed));
    rf_buffer_release(&packed);
    free(order);
    return sorted;
}

static void renumber(rf_id_table *table, const uint32_t *new_ids)
{
    for (size_t i = 0; i < table->dense_count; i++) {
        if (table->dense[i] != RF_NONE) {
            table->dense[i] = new_ids[table->dense[i]];
        }
    }
    for (size_t i = 0; i < table->sparse_count; i++) {
        table->sparse[i].to = new_ids[table->sparse[i].to];
    }
}

void rf_catalog_unify(const rf_comm *comm, rf_catalog *catalog, rf_id_table *tables, size_t count)
{
    size_t own_count = catalog->events.count;
    uint32_t *new_ids = rf_allocate_ids(own_count);

    rf_comm_tree_reduce(comm, catalog, pack_catalog, merge_catalog);
    rf_catalog sorted = broadcast_sorted(comm, catalog);

    for (size_t i = 0; i < own_count; i++) {
        uint32_t position = rf_strings_find(&sorted.events, catalog->events.items[i]);

        new_ids[i] = (uint32_t)rf_edf_free_id(position);
    }
    for (size_t i = 0; i < count; i++) {
        renumber(&tables[i], new_ids);
    }
    free(new_ids);
    rf_catalog_release(catalog);
    *catalog = sorted;
}

int32_t rf_catalog_undefined_id(const rf_catalog *catalog)
{
    return rf_edf_free_id(catalog->events.count);
}

void rf_catalog_print(const rf_catalog *catalog, bool has_undefined, rf_buffer *out)
{
    rf_edf_print_heading(catalog->events.count + has_undefined, out);
    for (size_t i = 0; i < catalog->events.count; i++) {
        rf_span event = catalog->events.items[i];

        rf_buffer_print(out, "%d %s ", rf_edf_free_id(i), catalog->groups[i].start);
        rf_buffer_append(out, event.start, event.length);
        rf_buffer_append_text(out, "\n");
    }
    if (has_undefined) {
        rf_buffer_print(out, "%d TRACER 0 \"" RF_EDF_UNDEFINED "\" none\n",
                        rf_catalog_undefined_id(catalog));
    }
}

void rf_id_table_release(rf_id_table *table)
{
    free(table->dense);
    free(table->sparse);
    *table = (rf_id_table){0};
}

void rf_id_table_pack(const rf_id_table *table, rf_buffer *out)
{
    rf_pack_span(out,
                 (rf_span){(const char *)table->dense, table->dense_count * sizeof *table->dense});
    rf_pack_span(
        out, (rf_span){(const char *)table->sparse, table->sparse_count * sizeof *table->sparse});
}

rf_id_table rf_id_table_unpack(rf_span *packed)
{
    rf_span dense = rf_unpack_span(packed);
    rf_span sparse = rf_unpack_span(packed);

    return (rf_id_table){
        .dense = rf_duplicate(dense.start, dense.length, 1),
        .dense_count = dense.length / sizeof(uint32_t),
        .sparse = rf_duplicate(sparse.start, sparse.length, 1),
        .sparse_count = sparse.length / sizeof(rf_id_pair),
    };
}

uint32_t rf_id_table_search(const rf_id_table *table, uint32_t id)
{
    size_t low = 0;
    size_t high = table->sparse_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (table->sparse[middle].from == id) {
            return table->sparse[middle].to;
        }
        if (table->sparse[middle].from < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return RF_NONE;
}
