/*
 * Runs a library's parser in a child process with limits on processor time and memory, so that a
 * damaged file that makes it crash or loop costs only that child. It is no defence against attack.
 */
#ifndef RF_IO_SANDBOX_H
#define RF_IO_SANDBOX_H

#include "base/buffer.h"
#include "base/error.h"

#include <sys/types.h>

/*
 * Answers one request in the child, by appending to `reply`. `*state` is NULL at first, and is kept
 * between requests. It may use no other memory of the parent, and need not release anything.
 */
typedef void rf_sandbox_handler(void **state, rf_span request, rf_buffer *reply);

/* All zeros is a sandbox that is stopped. */
typedef struct {
    bool is_running;
    int socket;
    pid_t child;      /* 0 if it is the fork server's */
    rf_error failure; /* whose cause is not the input */
} rf_sandbox;

/* The limits grow with `input_bytes`. A failure shows in the first call. */
void rf_sandbox_start(rf_sandbox *sandbox, rf_sandbox_handler *handler, uint64_t input_bytes);
void rf_sandbox_stop(rf_sandbox *sandbox);

/* Replaces the content of `reply`. If no answer comes, it stops the sandbox and returns false. */
bool rf_sandbox_call(rf_sandbox *sandbox, rf_span request, rf_buffer *reply);

/* False if the input is not to blame for a failed call: no child could start, or a signal came. */
bool rf_sandbox_check(const rf_sandbox *sandbox, rf_error *error);

/*
 * Starts a small process that forks all later children. Call it before MPI_Init: memory that is
 * registered with a network card may be missing from a child, and with it a part of the heap.
 */
void rf_sandbox_start_fork_server(void);
void rf_sandbox_stop_fork_server(void);

#endif
