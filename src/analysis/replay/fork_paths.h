/*
 * The call path at which each team of threads was forked, which its workers continue. The threads
 * that fork are read ahead of the replay, one rank at a time.
 */
#ifndef RF_ANALYSIS_REPLAY_FORK_PATHS_H
#define RF_ANALYSIS_REPLAY_FORK_PATHS_H

#include "comm/comm.h"
#include "model/trace.h"

/* A call path, as the trace's ids of its regions from the root down. */
typedef struct {
    const uint32_t *regions;
    size_t count;
} rf_fork_path;

typedef struct rf_fork_paths rf_fork_paths;

/*
 * Collective. Prepares the lookup; processes that own threads of the same rank exchange its forks.
 * It returns NULL on failure. `trace` must outlive the result.
 */
rf_fork_paths *rf_fork_paths_create(const rf_comm *comm, rf_trace *trace, rf_error *error);
void rf_fork_paths_destroy(rf_fork_paths *paths);

/* Whether the location is a member, but not the first, of any team. */
bool rf_fork_paths_is_worker(const rf_fork_paths *paths, size_t location);

/* Starts at the first event of an own worker. This may read other locations of its rank. */
bool rf_fork_paths_begin(rf_fork_paths *paths, size_t location, rf_error *error);

/*
 * Takes each of the worker's team begins and ends, in order. Returns the path that its calls
 * continue from then on, which is empty outside its teams and valid until the next call.
 */
rf_fork_path rf_fork_paths_follow(rf_fork_paths *paths, const rf_event *event);

#endif
