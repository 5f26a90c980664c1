#include "formats/hpctoolkit/blocks.h"

#include "base/limits.h"
#include "base/sort.h"
#include "formats/hpctoolkit/layout.h"

#include <math.h>

enum { SECTION_BLOCKS, SECTION_TUPLES, SECTION_COUNT };
enum { ENTRY_BYTES = 0x2C, TUPLE_BYTES = 8, ID_BYTES = 16, VALUE_BYTES = 10, INDEX_BYTES = 12 };
enum { IS_SUMMARY = 1, MAX_IDS = 64 };

static const char *const id_names[RF_HPCTOOLKIT_ID_COUNT] = {
    "RANK", "GPUCONTEXT", "GPUSTREAM", "GPUDEVICE", "THREAD", "NODE",
};

/* A part of the file, or as much of it as is there. */
typedef struct {
    uint64_t offset;
    rf_buffer buffer;
} file_part;

/* Reads no more than the file holds, whatever a damaged size may say. */
static rf_span read_part(const rf_file *file, uint64_t offset, uint64_t bytes, rf_buffer *buffer)
{
    rf_error ignored;

    bytes = offset < file->bytes ? RF_MIN(bytes, file->bytes - offset) : 0;
    buffer->length = 0;
    if (!rf_file_read(file, offset, rf_buffer_extend(buffer, bytes), bytes, &ignored)) {
        buffer->length = 0;
    }
    return rf_buffer_span(buffer);
}

static bool identify(rf_hpctoolkit_block *block, const file_part *tuples, uint64_t tuple,
                     const rf_hpctoolkit_meta *meta)
{
    rf_span bytes = rf_buffer_span(&tuples->buffer);
    uint64_t at = tuple - tuples->offset;
    uint64_t count = rf_hpctoolkit_number(bytes, at, 2);

    if (count == 0 || count > MAX_IDS ||
        !rf_hpctoolkit_fits(bytes.length, at + TUPLE_BYTES, count, ID_BYTES)) {
        return false;
    }
    for (size_t id = 0; id < RF_HPCTOOLKIT_ID_COUNT; id++) {
        block->ids[id] = id == RF_HPCTOOLKIT_RANK ? 0 : -1;
    }
    for (at += TUPLE_BYTES; count > 0; count--, at += ID_BYTES) {
        rf_span name = meta->id_names[rf_hpctoolkit_number(bytes, at, 1)];

        for (size_t id = 0; id < RF_HPCTOOLKIT_ID_COUNT; id++) {
            if (rf_span_is(name, id_names[id])) {
                block->ids[id] = (int64_t)rf_hpctoolkit_number(bytes, at + 4, 4);
            }
        }
        if (rf_span_is(name, id_names[RF_HPCTOOLKIT_NODE])) {
            block->host_id = rf_hpctoolkit_number(bytes, at + 8, 8);
        }
    }
    return block->ids[RF_HPCTOOLKIT_RANK] < RF_MAX_RANKS;
}

uint64_t rf_hpctoolkit_block_bytes(const rf_hpctoolkit_block *block)
{
    return block->value_count * VALUE_BYTES + block->context_count * INDEX_BYTES;
}

/* Blocks do not overlap, so together they cannot take more than the file has: that is `room`. */
static void locate(rf_hpctoolkit_block *block, rf_span entry, uint64_t file_bytes, uint64_t *room)
{
    block->value_count = rf_hpctoolkit_number(entry, 0, 8);
    block->values = rf_hpctoolkit_number(entry, 8, 8);
    block->context_count = rf_hpctoolkit_number(entry, 0x10, 4);
    block->index = rf_hpctoolkit_number(entry, 0x18, 8);
    block->is_lost =
        (block->value_count > 0 || block->context_count > 0) &&
        (!rf_hpctoolkit_fits(file_bytes, block->values, block->value_count, VALUE_BYTES) ||
         !rf_hpctoolkit_fits(file_bytes, block->index, block->context_count, INDEX_BYTES) ||
         rf_hpctoolkit_block_bytes(block) > *room);
    if (block->is_lost) {
        block->value_count = 0;
        block->context_count = 0;
    }
    *room -= rf_hpctoolkit_block_bytes(block);
}

static int compare_blocks(const void *first, const void *second)
{
    const rf_hpctoolkit_block *a = first;
    const rf_hpctoolkit_block *b = second;

    for (size_t id = 0; id < RF_HPCTOOLKIT_ID_COUNT; id++) {
        if (a->ids[id] != b->ids[id]) {
            return RF_COMPARE(a->ids[id], b->ids[id]);
        }
    }
    return RF_COMPARE(a->number, b->number);
}

static void number_threads(rf_hpctoolkit_blocks *blocks)
{
    rf_hpctoolkit_block *items = blocks->items;

    rf_sort(items, blocks->count, sizeof *items, compare_blocks);
    for (size_t i = 1; i < blocks->count; i++) {
        if (items[i].ids[RF_HPCTOOLKIT_RANK] == items[i - 1].ids[RF_HPCTOOLKIT_RANK]) {
            items[i].thread = items[i - 1].thread + 1;
        }
    }
}

static void read_table(rf_hpctoolkit_blocks *blocks, const file_part *sections,
                       const rf_hpctoolkit_meta *meta)
{
    rf_span table = rf_buffer_span(&sections[SECTION_BLOCKS].buffer);
    uint64_t at = rf_hpctoolkit_number(table, 0, 8) - sections[SECTION_BLOCKS].offset;
    uint64_t listed = rf_hpctoolkit_number(table, 8, 4);
    uint64_t size = rf_hpctoolkit_number(table, 0xC, 1);
    uint64_t present =
        size >= ENTRY_BYTES && at <= table.length ? RF_MIN(listed, (table.length - at) / size) : 0;
    uint64_t room = blocks->file.bytes;

    blocks->items = rf_allocate(present, sizeof *blocks->items);
    blocks->unidentified = listed - present;
    for (size_t number = 0; number < present; number++, at += size) {
        rf_span entry = {table.start + at, size};
        rf_hpctoolkit_block block = {.number = number};

        if (number == 0 || rf_hpctoolkit_number(entry, 0x28, 4) & IS_SUMMARY) {
            continue;
        }
        if (identify(&block, &sections[SECTION_TUPLES], rf_hpctoolkit_number(entry, 0x20, 8),
                     meta)) {
            locate(&block, entry, blocks->file.bytes, &room);
            blocks->items[blocks->count++] = block;
        } else {
            blocks->unidentified++;
        }
    }
    number_threads(blocks);
}

bool rf_hpctoolkit_blocks_open(rf_hpctoolkit_blocks *blocks, const char *path,
                               const rf_hpctoolkit_meta *meta, rf_error *damage)
{
    const rf_file *file = &blocks->file;
    file_part sections[SECTION_COUNT] = {0};

    if (!rf_file_open(&blocks->file, path, damage)) {
        return false;
    }
    rf_span header =
        read_part(file, 0, RF_HPCTOOLKIT_HEADER_BYTES + 16 * SECTION_COUNT, &blocks->index);

    if (rf_span_starts_with(header, "\x1F\x8B")) {
        return rf_fail(damage, "is not read from gzip; unpack it with gunzip");
    }
    if (!rf_hpctoolkit_check_header(header, "prof", damage)) {
        return false;
    }
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        sections[i].offset = rf_hpctoolkit_section(header, i);
        read_part(file, sections[i].offset, rf_hpctoolkit_section_bytes(header, i),
                  &sections[i].buffer);
    }
    read_table(blocks, sections, meta);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        rf_buffer_release(&sections[i].buffer);
    }
    blocks->has_footer = rf_span_is(read_part(file, file->bytes - RF_HPCTOOLKIT_FOOTER_BYTES,
                                              RF_HPCTOOLKIT_FOOTER_BYTES, &blocks->values),
                                    "_prof.db");
    return blocks->count > 0 ||
           rf_fail(damage, "lists no threads; copy it again, or run hpcprof again");
}

void rf_hpctoolkit_blocks_close(rf_hpctoolkit_blocks *blocks)
{
    rf_file_close(&blocks->file);
    free(blocks->items);
    rf_buffer_release(&blocks->values);
    rf_buffer_release(&blocks->index);
}

bool rf_hpctoolkit_blocks_visit(rf_hpctoolkit_blocks *blocks, const rf_hpctoolkit_block *block,
                                const rf_hpctoolkit_meta *meta, rf_hpctoolkit_visitor *visit,
                                void *state)
{
    rf_span values =
        read_part(&blocks->file, block->values, block->value_count * VALUE_BYTES, &blocks->values);
    rf_span index =
        read_part(&blocks->file, block->index, block->context_count * INDEX_BYTES, &blocks->index);
    bool is_whole =
        !block->is_lost && values.length + index.length == rf_hpctoolkit_block_bytes(block);

    for (uint64_t at = 0; at < index.length; at += INDEX_BYTES) {
        uint32_t node = rf_map_get(&meta->node_of_context, rf_hpctoolkit_number(index, at, 4));
        uint64_t next = rf_hpctoolkit_number(index, at + 4, 8);
        uint64_t end = at + INDEX_BYTES < index.length
                           ? rf_hpctoolkit_number(index, at + INDEX_BYTES + 4, 8)
                           : block->value_count;

        if (next > end || end > block->value_count) {
            return false;
        }
        /* The frames above loops, lines and pruned instructions include their values. */
        for (; node != RF_NONE && next < end; next++) {
            uint32_t metric = rf_map_get(&meta->metric_of_id,
                                         rf_hpctoolkit_number(values, next * VALUE_BYTES, 2));
            uint64_t bits = rf_hpctoolkit_number(values, next * VALUE_BYTES + 2, 8);
            double value;

            memcpy(&value, &bits, sizeof value);
            is_whole &= metric == RF_NONE || isfinite(value);
            if (metric != RF_NONE && isfinite(value) && value != 0) {
                visit(state, node, metric, value);
            }
        }
    }
    return is_whole;
}
