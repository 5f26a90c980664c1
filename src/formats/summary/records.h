/* Reads the rows of a stored table as the records of its schema, a chunk at a time. */
#ifndef RF_FORMATS_SUMMARY_RECORDS_H
#define RF_FORMATS_SUMMARY_RECORDS_H

#include "formats/summary/h5_reader.h"
#include "model/schema.h"

typedef struct {
    rf_h5_reader *file;
    const rf_schema *schema;
    rf_partition unread;
    size_t chunk_length;
    rf_table *columns; /* of the present chunk, by field; one that is not read has no cells */
    size_t next_row;   /* in the chunk */
    size_t row_count;
} rf_records;

rf_records rf_records_open(rf_h5_reader *file, const rf_schema *schema, rf_partition rows);
rf_records rf_records_open_all(rf_h5_reader *file, const rf_schema *schema);

/*
 * Fills `record`, whose texts last until the next call. Call it until it returns false, at the end
 * or after a fault in the reader: that releases all.
 */
bool rf_records_next(rf_records *records, void *record);

/* Records a fault in the table unless `condition` holds. True if there is none so far. */
bool rf_records_require(const rf_records *records, bool condition);

/* The rows of a table that is sorted by `location`, for the locations `first` to `end` - 1. */
rf_partition rf_records_of_locations(rf_h5_reader *file, const rf_schema *schema, int64_t first,
                                     int64_t end);

#endif
