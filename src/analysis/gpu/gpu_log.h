/*
 * Keeps what the analysis of GPUs, process groups and steps needs of a replay. Each list is sorted
 * by location, and within one by time. Lists that outgrow their memory go to scratch files.
 */
#ifndef RF_ANALYSIS_GPU_GPU_LOG_H
#define RF_ANALYSIS_GPU_GPU_LOG_H

#include "analysis/replay/replay.h"
#include "analysis/waits/node_ids.h"
#include "comm/partition.h"
#include "io/paged.h"

#define RF_STEP_OPTION "step"
#define RF_COLLECTIVE_OPTION "collective"

/* Whether one of those two is among `options`, which may be NULL. */
static inline bool rf_gpu_log_has_options(const rf_metadata *options)
{
    return options && (rf_metadata_last(options, RF_STEP_OPTION) ||
                       rf_metadata_last(options, RF_COLLECTIVE_OPTION));
}

/* Every record starts with this. */
typedef struct {
    uint32_t location;
    uint32_t node; /* in this process's tree, or RF_NONE */
} rf_gpu_place;

/* A thread was in this call from the end of the record before. */
typedef struct {
    rf_gpu_place place;
    uint64_t until;
} rf_host_interval;

typedef struct {
    rf_gpu_place place;
    uint64_t end; /* of its call; 0 if that was never left */
    uint64_t correlation;

    /* A position plus one, or 0: of the enclosing launch, until an index chains them anew. */
    uint64_t next;
} rf_launch;

typedef enum { RF_WORK_COMPUTE, RF_WORK_COMMUNICATION, RF_WORK_MEMORY } rf_work_class;

/* A call on a stream, with its times as they were recorded. */
typedef struct {
    rf_gpu_place place;
    uint64_t start;
    uint64_t end;
    uint64_t correlation;
    rf_work_class work_class;
} rf_device_work;

typedef struct {
    rf_gpu_place place;
    uint64_t start;
    uint64_t end;
    uint64_t bytes;        /* 0 if unknown */
    uint32_t communicator; /* RF_NONE if unknown */
    uint32_t operation;
} rf_group_call;

typedef struct {
    rf_gpu_place place;
    uint64_t start;
    uint64_t end;
    uint64_t number; /* of a step */
} rf_gpu_period;

typedef enum {
    RF_LIST_INTERVALS,   /* of rf_host_interval, if the trace has launches */
    RF_LIST_LAUNCHES,    /* of rf_launch */
    RF_LIST_WORK,        /* of rf_device_work */
    RF_LIST_COLLECTIVES, /* of rf_group_call */
    RF_LIST_STEPS,       /* of rf_gpu_period */
    RF_LIST_PAUSES,      /* of rf_gpu_period: where the profiler skipped steps */
    RF_LIST_STARTS,      /* of rf_gpu_period: the first event of a location */
} rf_gpu_list;

enum { RF_GPU_LIST_COUNT = RF_LIST_STARTS + 1 };

typedef struct {
    const rf_comm *comm;
    const rf_trace *trace;
    rf_paged lists[RF_GPU_LIST_COUNT];
    uint64_t *bounds; /* of the processes' locations */
    struct rf_gpu_recording *recording;
} rf_gpu_log;

/*
 * Collective. NULL if the trace has nothing to keep. The RF_STEP_OPTION and RF_COLLECTIVE_OPTION
 * among `options`, which may be NULL, are patterns of regions.
 */
rf_gpu_log *rf_gpu_log_create(const rf_comm *comm, const rf_trace *trace,
                              const rf_metadata *options);
void rf_gpu_log_destroy(rf_gpu_log *log);

/* These take the own locations in ascending order. */
void rf_gpu_log_begin(rf_gpu_log *log, size_t location);
void rf_gpu_log_take(rf_gpu_log *log, const rf_intervals *batch);

/* Collective. Gives all of a rank's records to its home: the owner of its first location. */
void rf_gpu_log_send_home(rf_gpu_log *log, const rf_node_ids *nodes);

/* Steps through the locations of each rank that is at home here. `rank` starts as zeros. */
bool rf_gpu_log_next_rank(const rf_gpu_log *log, rf_partition *rank);

/* The positions of a list's records for a range of locations. */
rf_partition rf_gpu_log_find(rf_gpu_log *log, rf_gpu_list list, rf_partition locations);

static inline double rf_gpu_log_seconds(const rf_gpu_log *log, uint64_t ticks)
{
    return (double)ticks / (double)log->trace->ticks_per_second;
}

/* False if a scratch file has failed. */
bool rf_gpu_log_check(const rf_gpu_log *log, rf_error *error);

#endif
