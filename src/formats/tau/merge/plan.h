/*
 * Who merges which records. Each process gets one slice of time, which is one range of every
 * input and one range of the output.
 *
 * A record is ordered by the latest time that its file has reached, which is its own unless the
 * clock stepped back. So no file's records ever change places, and stacks stay as they were.
 */
#ifndef RF_FORMATS_TAU_MERGE_PLAN_H
#define RF_FORMATS_TAU_MERGE_PLAN_H

#include "comm/partition.h"
#include "formats/tau/merge/catalog.h"
#include "formats/tau/trace/files.h"

/* All zeros is an empty plan. */
typedef struct {
    rf_tau_files files;
    rf_catalog catalog;
    rf_id_table *tables; /* a rank's threads share one */
    size_t table_count;
    size_t *table_of; /* by file */

    rf_partition *ranges;  /* by file: this process's records */
    uint64_t own_records;  /* their sum */
    uint64_t first_record; /* where they go in the output */

    int64_t addressed_ranks; /* the most of this process's scans */

    /* Of all inputs. */
    uint64_t record_count;
    uint64_t location_count;
    uint64_t undefined_records;
    uint64_t backward_steps;
} rf_merge_plan;

/*
 * Collective. Reads all files once, adding them and their damage to `inputs`. The caller releases
 * the plan even on failure. Unless `copies` is NULL, the records come from that directory.
 */
bool rf_tau_merge_plan_make(const rf_context *context, rf_sources sources, const char *copies,
                            rf_merge_plan *plan, rf_inputs *inputs, rf_error *error);

void rf_tau_merge_plan_release(rf_merge_plan *plan);

#endif
