/*
 * The first pass over an input. It checks that the file is whole, and builds an index from times to
 * records.
 */
#ifndef RF_FORMATS_TAU_MERGE_SCAN_H
#define RF_FORMATS_TAU_MERGE_SCAN_H

#include "formats/tau/merge/catalog.h"
#include "formats/tau/trace/files.h"

/* The number of records that are read at once. It is a multiple of every stride. */
enum { RF_SCAN_RECORDS = 4096 };

/* A file's own ids of the records that open and close a location's trace, and of its sends. */
typedef struct {
    int32_t init;
    int32_t close;
    int32_t wall_clock;
    int32_t send;
} rf_frame_ids;

/* One is reused for many files. The caller fills it in. */
typedef struct {
    size_t stride;          /* a power of two */
    rf_tau_record *records; /* room for RF_SCAN_RECORDS in any layout */
    const rf_id_table *table;
    rf_frame_ids frame;
    bool edf_is_whole;
    rf_inputs *inputs;
} rf_scanner;

typedef struct {
    uint64_t record_count; /* without what could not be read, and without zeros at the end */
    uint64_t *reached;     /* the latest time up to the end of each stride */
    size_t stride_count;
    uint32_t *locations; /* as rf_tau_merge_location() numbers them */
    size_t location_count;
    uint64_t undefined_records;
    uint64_t backward_steps;
    int64_t addressed_ranks; /* one more than the highest receiver of a message */
} rf_scan;

void rf_scan_release(rf_scan *scan);

rf_frame_ids rf_tau_merge_find_frame_ids(const rf_edf *edf, bool is_merged);

/* Damage is listed in the scanner's inputs. Fails only if asked to stop. */
bool rf_scan_file(const rf_scanner *scanner, const rf_tau_file *file, rf_scan *scan,
                  rf_error *error);

/* The number of the first record with at least that time, or else of all records. */
bool rf_scan_find(const rf_scanner *scanner, const rf_tau_file *file, rf_file *opened,
                  const rf_scan *scan, uint64_t time, uint64_t *position, rf_error *error);

/* How many of the ascending `times` lie before `time`. */
size_t rf_tau_merge_count_before(const uint64_t *times, size_t count, uint64_t time);

#endif
