/* What only a trace can tell about a run as a whole. Every process holds all of it. */
#ifndef RF_MODEL_TRACE_STATS_H
#define RF_MODEL_TRACE_STATS_H

#include "base/buffer.h"
#include "model/gains.h"

enum { RF_TIMELINE_MAX_BINS = 128, RF_TIMELINE_MAX_REGIONS = 64 };

/* Exclusive seconds by region and bin, summed over the locations. All zeros is none. */
typedef struct {
    double bin_seconds; /* bin 0 starts with the run; the last one may be partly empty */
    size_t bin_count;
    uint32_t *regions; /* the heaviest first; a last RF_NONE stands for all the others */
    size_t region_count;
    double *seconds; /* by position in `regions`, then bin */

    struct rf_rank_timeline *by_rank; /* may be NULL, and always is on all but the root */
} rf_timeline;

/* Of zeros. */
rf_timeline rf_timeline_create(double bin_seconds, size_t bin_count, size_t region_count);
void rf_timeline_release(rf_timeline *timeline);

static inline double *rf_timeline_row(const rf_timeline *timeline, size_t position)
{
    return timeline->seconds + position * timeline->bin_count;
}

enum { RF_SIZE_CLASS_COUNT = 65 };

/* Sent messages. Class 0 has the empty ones, and class c those of 2^(c-1) to 2^c - 1 bytes. */
typedef struct {
    uint64_t counts[RF_SIZE_CLASS_COUNT];
    uint64_t bytes[RF_SIZE_CLASS_COUNT];
} rf_message_sizes;

static inline size_t rf_size_class_of(uint64_t bytes)
{
    return bytes == 0 ? 0 : (size_t)(64 - __builtin_clzll(bytes));
}

uint64_t rf_size_class_least(size_t size_class);
uint64_t rf_size_class_most(size_t size_class);

typedef enum {
    RF_CLOCKS_KEPT,
    RF_CLOCKS_SHIFTED,  /* by a constant for each rank */
    RF_CLOCKS_REPAIRED, /* by the controlled logical clock, perhaps after a shift */
} rf_clock_method;

const char *rf_clock_method_name(rf_clock_method method);
rf_clock_method rf_clock_method_from_name(const char *name);

/* A violation is a receive before its send, or a collective that ends before a sender began it. */
typedef struct {
    rf_clock_method method;
    uint64_t violations;      /* as recorded */
    uint64_t violations_left; /* after the correction */
    double worst_violation;   /* seconds, as recorded */
    double largest_shift;     /* seconds between the two clocks furthest apart; 0 if not shifted */
} rf_clock_facts;

/* Returns whether the clocks had violations, or were shifted. */
static inline bool rf_clock_facts_are_notable(const rf_clock_facts *clocks)
{
    return clocks->violations > 0 || clocks->method != RF_CLOCKS_KEPT;
}

/* Appends a sentence on such clocks, without a capital or a full stop. */
void rf_clock_facts_print(const rf_clock_facts *clocks, rf_buffer *out);

typedef struct {
    uint64_t messages; /* that were matched */
    uint64_t unmatched_sends;
    uint64_t unmatched_receives;
    uint64_t incomplete_collectives; /* that some member has no record of */
} rf_match_counts;

/* All zeros is a run without a trace. */
typedef struct {
    rf_timeline timeline;
    rf_message_sizes sizes;

    bool has_waits;           /* they were looked for */
    bool has_corrected_waits; /* in times from which the overhead was taken out */
    rf_match_counts matches;
    rf_clock_facts clocks;

    /* From a summary, in seconds: its run time, and that on an ideal network. Otherwise 0. */
    double stored_runtime;
    double stored_ideal_runtime;

    rf_gains gains; /* whatever changes the run's times or ranks must empty these */
} rf_trace_stats;

void rf_trace_stats_release(rf_trace_stats *trace_stats);

/* Whether `matches` and `clocks` are known. */
static inline bool rf_trace_stats_was_matched(const rf_trace_stats *trace_stats)
{
    return trace_stats->has_waits || trace_stats->clocks.violations > 0;
}

#endif
