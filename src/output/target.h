/* An output that all processes may write to, and that appears only if all of them succeed. */
#ifndef RF_OUTPUT_TARGET_H
#define RF_OUTPUT_TARGET_H

#include "input/discover.h"

typedef struct {
    const char *path;
    bool force; /* replace what is there */
} rf_output_request;

/* All zeros is a target that was not begun. */
typedef struct {
    char *temporary;  /* write here */
    rf_output output; /* on the first process */
} rf_target;

/*
 * Collective. Creates the temporary to which all processes write. It refuses to replace any of
 * `inputs`, which may be NULL.
 */
bool rf_target_begin(const rf_comm *comm, rf_output_request request, rf_output_kind kind,
                     const rf_discovery *inputs, rf_target *target, rf_error *error);

/* The same for an output of `format`. Refuses to replace a directory that holds anything else. */
bool rf_target_begin_format(const rf_comm *comm, rf_output_request request, const rf_format *format,
                            const rf_discovery *inputs, rf_target *target, rf_error *error);

/* Collective. Renames the output into place if `ok` on all processes, and otherwise removes it. */
bool rf_target_finish(const rf_comm *comm, rf_target *target, bool ok, rf_error *error);

/* The same for files that belong together: all of them are replaced, or none. */
bool rf_target_finish_all(const rf_comm *comm, rf_target *targets, size_t count, bool ok,
                          rf_error *error);

#endif
