/* The state of reading one summary file, which the files that read its groups share. */
#ifndef RF_FORMATS_SUMMARY_READER_H
#define RF_FORMATS_SUMMARY_READER_H

#include "formats/summary/records.h"
#include "model/summary_parts.h"
#include "model/summary_schema.h"

typedef struct {
    const rf_comm *comm;
    const char *path;
    rf_h5_reader *file; /* it keeps the first fault, so these functions return none */
    rf_profile *profile;
    rf_summary_parts parts;

    /* The profile's id for each row of the file's tables. */
    uint32_t *metrics;
    size_t metric_count;
    uint32_t *regions;
    size_t region_count;
    uint32_t *nodes;
    size_t node_count;

    size_t location_count; /* in the file */
    rf_partition own;      /* those of them that are added to the profile */
    size_t first_added;    /* where they start there */

    /* These are set only while a batch is read. See rf_batches for the cells. */
    const rf_location_table *location_table;
    const size_t *cells;
    size_t cell_count;
} rf_summary_reader;

static inline bool rf_summary_reader_is_below(int64_t value, size_t limit)
{
    return value >= 0 && (uint64_t)value < limit;
}

/* NULL unless this process has the location with that number in the file. */
static inline rf_location *rf_summary_reader_location(const rf_summary_reader *self, int64_t number)
{
    if (!rf_summary_reader_is_below(number, self->own.end) || (size_t)number < self->own.first) {
        return NULL;
    }
    return &self->profile->locations[self->first_added + (size_t)number - self->own.first];
}

/* Opens those rows of a table that belong to this process's locations. */
rf_records rf_summary_reader_own_records(const rf_summary_reader *self, const rf_schema *schema);

/* Like rf_records_next(), for /locations. It checks the facts, and resolves their kind. */
bool rf_summary_reader_next_location(const rf_summary_reader *self, rf_records *records,
                                     rf_location_record *record);

/* Reads /regions/values or /tree/values into this process's locations. */
void rf_summary_reader_read_values(const rf_summary_reader *self, bool is_tree);

/* Reads /waits into this process's locations. */
void rf_summary_reader_read_waits(const rf_summary_reader *self);

/* Reads those of RF_PARTS_OF_LOCATIONS that are among the reader's parts. */
void rf_summary_reader_read_parts_of_locations(const rf_summary_reader *self);

void rf_summary_reader_read_messages(const rf_summary_reader *self, rf_partition range);

/* Reads the damaged inputs among those rows, and the sound ones if they are among the parts. */
void rf_summary_reader_read_inputs(const rf_summary_reader *self, rf_partition range);

/* Reads whether there are waits, and the clocks, sizes of messages and timeline. */
void rf_summary_reader_read_trace_stats(const rf_summary_reader *self);

/* Reads what the analyses found, for a profile that holds this file alone. */
void rf_summary_reader_read_results(const rf_summary_reader *self, rf_summary *summary);

/*
 * Call one of these to end a reader. The second leaves the file open and gives it to `summary`,
 * which reads batches from it.
 */
void rf_summary_reader_close(rf_summary_reader *self);
void rf_summary_reader_hand_over(const rf_summary_reader *self, rf_summary *summary);

#endif
