/* Finds the call paths of the forks in one thread's events. Nothing here communicates. */
#ifndef RF_ANALYSIS_REPLAY_FORK_SCAN_H
#define RF_ANALYSIS_REPLAY_FORK_SCAN_H

#include "model/trace.h"
#include "model/tree.h"

/* One occasion on which a worker began a team. */
typedef struct {
    uint32_t team;        /* RF_NONE outside the teams that it works for */
    uint32_t ordinal;     /* among its begins of that team */
    uint64_t first_begin; /* the time of the first of those */
} rf_team_visit;

/* Tracks which team a thread works for while its events are read. */
typedef struct {
    const rf_trace *trace;
    const rf_trace_location *location;
    rf_team_visit current;
    rf_map by_team;
    rf_team_visit *latest;
    size_t capacity;
} rf_team_cursor;

rf_team_cursor rf_fork_scan_cursor_create(const rf_trace *trace, size_t location);
void rf_fork_scan_cursor_release(rf_team_cursor *cursor);

/* Takes a team's begin or end. False if the thread is not one of its workers. */
bool rf_fork_scan_cursor_follow(rf_team_cursor *cursor, const rf_event *event);

/* One occasion on which a team was forked. */
typedef struct {
    uint32_t team;
    uint32_t node; /* of the fork, or RF_NONE outside all calls */
    uint64_t time;
    rf_team_visit outer; /* whose path comes before the node's, if the forking thread is a worker */
} rf_team_instance;

/*
 * Reads an own location. Adds the call paths of its forks to `tree`, and an rf_team_instance for
 * each team that it leads to `instances`.
 */
bool rf_fork_scan(rf_trace *trace, size_t location, rf_tree *tree, rf_buffer *instances,
                  rf_error *error);

#endif
