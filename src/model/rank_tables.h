/*
 * What a trace tells about each rank's GPUs, process groups and steps. docs/gpu.md defines the
 * numbers. The first process holds all rows, sorted by rank, and the others hold none.
 */
#ifndef RF_MODEL_RANK_TABLES_H
#define RF_MODEL_RANK_TABLES_H

#include "base/buffer.h"
#include "base/ranges.h"
#include "model/tree.h"

/* Every row starts with this. */
typedef struct {
    int32_t rank;
    uint32_t node; /* may be RF_NONE */
} rf_rank_key;

/* The seconds of all of a rank's streams together. It has no node. */
typedef struct {
    rf_rank_key key;
    double span;
    double idle;
    double compute;
    double non_compute;
    double communication;
    double overlap;
    double starved; /* the part of `idle` in which the next work had not been launched */
    double paused;  /* the part of `idle` that lies between two cycles of the profiler */
} rf_gpu_breakdown;

/* Seconds of a GPU that belong to a call path of its host. */
typedef struct {
    rf_rank_key key;
    uint64_t count;
    double seconds;
} rf_host_share;

/* A rank's part in the collectives of its process groups. It has no node. */
typedef struct {
    rf_rank_key key;
    uint64_t matched;
    uint64_t unmatched;
    uint64_t last; /* how many it was the last to reach */
    double waited;
    double caused;     /* the waiting of all others in those */
    double late;       /* the waiting of the mean other member in those */
    double first_late; /* the part of `late` that is at the rank's first collective */
    double start;      /* of its trace, since that of the run */
} rf_straggler;

/* One iteration. The node is that of its call. */
typedef struct {
    rf_rank_key key;
    int64_t step;
    double start; /* since that of the run */
    double seconds;
} rf_rank_step;

typedef enum {
    RF_TABLE_GPU,        /* of rf_gpu_breakdown */
    RF_TABLE_LAUNCHES,   /* of rf_host_share: work, by the call that launched it */
    RF_TABLE_STARVATION, /* of rf_host_share: starved time, by the call that the host was in */
    RF_TABLE_STRAGGLERS, /* of rf_straggler */
    RF_TABLE_STEPS,      /* of rf_rank_step, in the order of time within a rank */
} rf_rank_table;

enum { RF_RANK_TABLE_COUNT = RF_TABLE_STEPS + 1 };

/* All zeros has no rows. */
typedef struct {
    rf_buffer rows[RF_RANK_TABLE_COUNT];
} rf_rank_tables;

void rf_rank_tables_release(rf_rank_tables *tables);

size_t rf_rank_tables_count(const rf_rank_tables *tables, rf_rank_table table);

/* The first row, of the type that the table has. */
static inline const void *rf_rank_tables_rows(const rf_rank_tables *tables, rf_rank_table table)
{
    return tables->rows[table].data;
}

/* The start of any table's row. */
rf_rank_key *rf_rank_tables_key(const rf_rank_tables *tables, rf_rank_table table, size_t row);

void rf_rank_tables_add(rf_rank_tables *tables, rf_rank_table table, const void *row);

/* Sets `marks`, which is by node, for each node that a row names. */
void rf_rank_tables_mark_nodes(const rf_rank_tables *tables, bool *marks);

/* Replaces each node n by new_nodes[n], sorts the host shares, and joins those of one key. */
void rf_rank_tables_renumber(rf_rank_tables *tables, const uint32_t *new_nodes);

void rf_rank_tables_keep_ranks(rf_rank_tables *tables, const rf_ranges *ranks);

/* Whether any work of a GPU is known to have been launched by a call. */
bool rf_rank_tables_have_launches(const rf_rank_tables *tables);

/* By node: the seconds of a table of host shares in it and below it. The caller frees them. */
double *rf_rank_tables_sum_inclusive(const rf_rank_tables *tables, rf_rank_table table,
                                     const rf_tree *tree);

/* The mean over the ranks that have GPUs. It is all zeros if none has. */
rf_gpu_breakdown rf_rank_tables_mean_breakdown(const rf_rank_tables *tables);

/* The communication that no computing overlaps. */
static inline double rf_gpu_breakdown_exposed(const rf_gpu_breakdown *breakdown)
{
    return breakdown->communication - breakdown->overlap;
}

#endif
