/* The communication matrix. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/units.h"
#include "model/batches.h"

enum { MAX_BLOCKS = 128 };

static int64_t find_last_rank(const rf_report *report)
{
    rf_batches batches = {report->summary, RF_PART_MESSAGES};
    const rf_location_table *location_table = &report->summary->location_table;
    int64_t last =
        location_table->count > 0 ? location_table->locations[location_table->count - 1].rank : 0;

    for (const rf_profile *batch; (batch = rf_batches_next(&batches));) {
        const rf_messages *messages = &batch->messages;

        for (size_t i = 0; i < messages->count; i++) {
            last = RF_MAX(last, RF_MAX(messages->items[i].sender, messages->items[i].receiver));
        }
    }
    rf_comm_max(report->comm, &last, 1);
    return last;
}

/* Counts and bytes by block of senders, then of receivers; last, those of unknown ranks. */
static uint64_t *sum_blocks(const rf_report *report, size_t per_block, size_t side)
{
    rf_batches batches = {report->summary, RF_PART_MESSAGES};
    size_t count = 2 * (side * side + 1);
    uint64_t *sums = rf_allocate_zeroed(count, sizeof *sums);

    for (const rf_profile *batch; (batch = rf_batches_next(&batches));) {
        const rf_messages *messages = &batch->messages;

        for (size_t i = 0; i < messages->count; i++) {
            const rf_traffic *traffic = &messages->items[i];
            size_t cell = traffic->sender < 0 || traffic->receiver < 0
                              ? side * side
                              : (size_t)traffic->sender / per_block * side +
                                    (size_t)traffic->receiver / per_block;

            sums[2 * cell] += traffic->count;
            sums[2 * cell + 1] += traffic->bytes;
        }
    }
    rf_comm_sum(report->comm, sums, count);
    return sums;
}

static void add_sizes(const rf_message_sizes *sizes, rf_page *page)
{
    double counts[RF_SIZE_CLASS_COUNT];

    for (size_t i = 0; i < RF_SIZE_CLASS_COUNT; i++) {
        counts[i] = (double)sizes->counts[i];
    }
    rf_page_add_numbers(page, "message_sizes", counts, RF_SIZE_CLASS_COUNT, RF_PAGE_DIGITS);
}

void rf_sections_messages(rf_report *report)
{
    static const rf_column columns[] = {
        {"sender", RF_COLUMN_INTEGER},
        {"receiver", RF_COLUMN_INTEGER},
        {"count", RF_COLUMN_REAL},
        {"bytes", RF_COLUMN_REAL},
    };
    size_t rank_count = (size_t)find_last_rank(report) + 1;
    size_t per_block = (rank_count + MAX_BLOCKS - 1) / MAX_BLOCKS;
    size_t side = (rank_count + per_block - 1) / per_block;
    uint64_t *sums = sum_blocks(report, per_block, side);
    rf_table table = rf_table_create("messages", columns, RF_COUNT_OF(columns));

    for (size_t cell = 0; cell < side * side; cell++) {
        if (sums[2 * cell] > 0) {
            rf_table_put_size(&table, cell / side);
            rf_table_put_size(&table, cell % side);
            rf_table_put_real(&table, (double)sums[2 * cell]);
            rf_table_put_real(&table, (double)sums[2 * cell + 1]);
        }
    }
    if (per_block > 1) {
        rf_page_note(&report->page, "messages", "Each row and column is the sum of %s ranks.",
                     rf_units_label_count((double)per_block).text);
    }
    if (sums[2 * side * side] > 0) {
        rf_page_note(&report->page, "messages", "Not drawn: %s messages of unknown ranks.",
                     rf_units_label_count((double)sums[2 * side * side]).text);
    }
    rf_page_add_numbers(&report->page, "message_blocks",
                        (const double[]){(double)rank_count, (double)per_block}, 2, RF_PAGE_DIGITS);
    rf_page_take_table(&report->page, &table);
    add_sizes(&report->summary->profile.trace_stats.sizes, &report->page);
    free(sums);
}
