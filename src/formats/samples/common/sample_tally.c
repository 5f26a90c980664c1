#include "formats/samples/common/sample_tally.h"

#include "base/memory.h"

#include <math.h>

void rf_sample_tally_release(rf_sample_tally *tally)
{
    rf_regions_release(&tally->regions);
    rf_tree_release(&tally->tree);
    rf_strings_release(&tally->events);
    rf_strings_release(&tally->thread_keys);
    free(tally->threads);
    rf_map_release(&tally->series);
    rf_map_release(&tally->count_keys);
    free(tally->counts);
    rf_table_release(&tally->samples);
    rf_metadata_release(&tally->metadata);
    rf_strings_release(&tally->strings);
    *tally = (rf_sample_tally){0};
}

uint32_t rf_sample_tally_add_thread(rf_sample_tally *tally, int64_t pid, int64_t tid,
                                    const char *application)
{
    application = *application ? rf_strings_keep_text(&tally->strings, application) : "";
    int64_t key[] = {pid, tid, *application ? (intptr_t)application : 0};
    size_t known = tally->thread_keys.count;
    uint32_t id = rf_strings_add(&tally->thread_keys, (rf_span){(const char *)key, sizeof key});

    if (id == known) {
        RF_RESERVE(tally->threads, tally->thread_capacity, known + 1);
        tally->threads[id] = (rf_sample_tally_thread){pid, tid, application, NAN, NAN};
    }
    return id;
}

void rf_sample_tally_note_time(rf_sample_tally *tally, uint32_t thread, double seconds)
{
    rf_sample_tally_thread *noted = &tally->threads[thread];

    noted->first_time = fmin(noted->first_time, seconds);
    noted->last_time = fmax(noted->last_time, seconds);
}

void rf_sample_tally_add(rf_sample_tally *tally, rf_sample_tally_count count)
{
    uint32_t series = rf_map_number(&tally->series, rf_map_pair(count.thread, count.event));
    size_t known = tally->count_keys.count;
    uint32_t id = rf_map_number(&tally->count_keys, rf_map_pair(series, count.node));

    if (id == known) {
        RF_RESERVE(tally->counts, tally->count_capacity, known + 1);
        tally->counts[id] = count;
    } else {
        tally->counts[id].samples += count.samples;
        tally->counts[id].periods += count.periods;
    }
}

void rf_sample_tally_add_setting(rf_sample_tally *tally, const char *key, rf_span value)
{
    const char *kept_key = rf_strings_keep_text(&tally->strings, key);

    rf_metadata_add(&tally->metadata, kept_key, rf_strings_keep(&tally->strings, value));
}

void rf_sample_tally_fault(rf_sample_tally *tally, const char *format, ...)
{
    rf_buffer text = {0};
    va_list arguments;

    if (tally->fault_count++ > 0) {
        return;
    }
    va_start(arguments, format);
    rf_buffer_vprint(&text, format, arguments);
    va_end(arguments);
    tally->first_fault = rf_strings_keep(&tally->strings, rf_buffer_span(&text));
    rf_buffer_release(&text);
}

bool rf_sample_tally_is_empty(const rf_sample_tally *tally)
{
    return tally->count_keys.count == 0 && tally->samples.cell_count == 0;
}

static void pack_names(const rf_sample_tally *tally, rf_buffer *out)
{
    rf_pack_size(out, tally->regions.count);
    for (size_t i = 0; i < tally->regions.count; i++) {
        rf_pack_text(out, tally->regions.items[i].name);
        rf_pack_text(out, tally->regions.items[i].module);
        rf_pack_text(out, tally->regions.items[i].group);
    }
    rf_pack_size(out, tally->tree.count);
    rf_buffer_append(out, tally->tree.nodes, tally->tree.count * sizeof *tally->tree.nodes);
    rf_pack_size(out, tally->events.count);
    for (size_t i = 0; i < tally->events.count; i++) {
        rf_pack_text(out, tally->events.items[i].start);
    }
    rf_pack_size(out, tally->thread_keys.count);
    for (size_t i = 0; i < tally->thread_keys.count; i++) {
        rf_buffer_append(out, &tally->threads[i], sizeof *tally->threads);
        rf_pack_text(out, tally->threads[i].application);
    }
}

void rf_sample_tally_pack(const rf_sample_tally *tally, rf_buffer *out)
{
    rf_pack_integer(out, tally->tree_kind);
    rf_pack_size(out, tally->fault_count);
    rf_pack_text(out, tally->fault_count > 0 ? tally->first_fault : "");
    pack_names(tally, out);
    rf_pack_size(out, tally->count_keys.count);
    rf_buffer_append(out, tally->counts, tally->count_keys.count * sizeof *tally->counts);
    rf_table_pack_rows(&tally->samples, out);
}

/* Each of these gives the tally's id for each packed item, which the caller frees. */

static uint32_t *merge_regions(rf_sample_tally *tally, rf_span *packed)
{
    size_t count = rf_unpack_size(packed);
    uint32_t *ids = rf_allocate_ids(count);

    for (size_t i = 0; i < count; i++) {
        rf_span name = rf_span_of(rf_unpack_text(packed));

        ids[i] =
            rf_regions_add_in_module(&tally->regions, name, rf_span_of(rf_unpack_text(packed)));
        rf_regions_set_group(&tally->regions, ids[i], rf_span_of(rf_unpack_text(packed)));
    }
    return ids;
}

static uint32_t *merge_tree(rf_sample_tally *tally, rf_span *packed)
{
    uint32_t *regions = merge_regions(tally, packed);
    size_t count = rf_unpack_size(packed);
    uint32_t *ids = rf_allocate_ids(count);

    for (size_t i = 0; i < count; i++) {
        rf_node node;

        rf_unpack(packed, &node, sizeof node);
        ids[i] = rf_tree_child(&tally->tree, node.parent == RF_NONE ? RF_NONE : ids[node.parent],
                               regions[node.region]);
    }
    free(regions);
    return ids;
}

static uint32_t *merge_events(rf_sample_tally *tally, rf_span *packed)
{
    size_t count = rf_unpack_size(packed);
    uint32_t *ids = rf_allocate_ids(count);

    for (size_t i = 0; i < count; i++) {
        ids[i] = rf_strings_add(&tally->events, rf_span_of(rf_unpack_text(packed)));
    }
    return ids;
}

static uint32_t *merge_threads(rf_sample_tally *tally, rf_span *packed)
{
    size_t count = rf_unpack_size(packed);
    uint32_t *ids = rf_allocate_ids(count);

    for (size_t i = 0; i < count; i++) {
        rf_sample_tally_thread thread;

        rf_unpack(packed, &thread, sizeof thread);
        ids[i] = rf_sample_tally_add_thread(tally, thread.pid, thread.tid, rf_unpack_text(packed));
        rf_sample_tally_note_time(tally, ids[i], thread.first_time);
        rf_sample_tally_note_time(tally, ids[i], thread.last_time);
    }
    return ids;
}

static void merge_faults(rf_sample_tally *tally, rf_span *packed)
{
    size_t count = rf_unpack_size(packed);
    const char *first = rf_unpack_text(packed);

    if (count > 0) {
        rf_sample_tally_fault(tally, "%s", first);
        tally->fault_count += count - 1;
    }
}

void rf_sample_tally_merge(rf_sample_tally *tally, rf_span packed)
{
    rf_tree_kind kind = (rf_tree_kind)rf_unpack_integer(&packed);

    tally->tree_kind = RF_MAX(tally->tree_kind, kind);
    merge_faults(tally, &packed);
    uint32_t *nodes = merge_tree(tally, &packed);
    uint32_t *events = merge_events(tally, &packed);
    uint32_t *threads = merge_threads(tally, &packed);

    for (size_t left = rf_unpack_size(&packed); left > 0; left--) {
        rf_sample_tally_count count;

        rf_unpack(&packed, &count, sizeof count);
        count.thread = threads[count.thread];
        count.event = events[count.event];
        count.node = nodes[count.node];
        rf_sample_tally_add(tally, count);
    }
    rf_samples_merge(&tally->samples, packed);
    free(nodes);
    free(events);
    free(threads);
}
