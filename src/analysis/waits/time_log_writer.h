/*
 * Writes the time log. A cut is a place in the log that a communication entry refers to. In a batch
 * with few cuts, the intervals between two cuts are summed by node, which keeps the log short. In a
 * batch with many, each interval gets its own line, which is much faster.
 */
#ifndef RF_ANALYSIS_WAITS_TIME_LOG_WRITER_H
#define RF_ANALYSIS_WAITS_TIME_LOG_WRITER_H

#include "analysis/replay/replay.h"
#include "io/paged.h"

/* The caller sets `time_log` and zeroes the rest. */
typedef struct {
    rf_paged *time_log;
    uint32_t *words; /* on their way into it */
    size_t word_capacity;

    /* These describe the open batch. */
    const rf_intervals *steps;
    size_t cut_count;
    bool is_listed;

    /* These are used for summing. A slot is a node's id plus one, or 0 outside all regions. */
    size_t summed_count;
    uint64_t *sums; /* by slot: ticks that are not in the time log yet */
    uint32_t *used_slots;
    size_t used_count;
    size_t slot_capacity;

    /* These are used when each interval gets its own line. */
    uint64_t list_start;
    uint32_t *ends; /* by step: the words up to its end */
    size_t end_capacity;
} rf_time_log_writer;

void rf_time_log_writer_release(rf_time_log_writer *writer);

/* Call these before and after each batch. */
void rf_time_log_writer_open(rf_time_log_writer *writer, const rf_intervals *steps);
void rf_time_log_writer_close(rf_time_log_writer *writer);

/*
 * Makes a cut after the interval `step` of the open batch, and returns the log's length there. Cuts
 * must be made in order.
 */
uint64_t rf_time_log_writer_cut(rf_time_log_writer *writer, size_t step);

/* Writes the sums that are still held. Call it only between batches. */
void rf_time_log_writer_flush(rf_time_log_writer *writer);

#endif
