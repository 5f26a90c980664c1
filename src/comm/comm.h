/*
 * Communication between rankfold's processes. With no launcher there is one process and MPI is
 * never called. Everything here is collective unless its comment says otherwise, and sizes may
 * exceed what fits an int.
 */
#ifndef RF_COMM_COMM_H
#define RF_COMM_COMM_H

#include "base/buffer.h"

typedef struct rf_comm rf_comm;

/* Local. Creates a group that holds only this process. */
rf_comm *rf_comm_create_single(void);

/* Creates a copy of an MPI communicator, which is given as MPI_Comm_c2f() returns it. */
rf_comm *rf_comm_create_from_handle(int handle);

/* Creates the group of the processes that pass the same `group`, in their present order. */
rf_comm *rf_comm_split(const rf_comm *comm, int group);

/*
 * Creates the group of processes `first` to `first + count - 1`. Only those call it; the others
 * need not wait.
 */
rf_comm *rf_comm_create_range(const rf_comm *comm, size_t first, size_t count);

void rf_comm_destroy(rf_comm *comm);

/*
 * Local. These give this process's number, the number of processes, and whether this is process 0,
 * the root.
 */
size_t rf_comm_process(const rf_comm *comm);
size_t rf_comm_size(const rf_comm *comm);
bool rf_comm_is_root(const rf_comm *comm);

/*
 * Ends a phase of local work: true if `ok` on all processes and none was asked to stop.
 * Otherwise all get the error of the first process that has one. A process that has failed waits
 * two seconds for the others, and then asks them to stop.
 */
bool rf_comm_agree(const rf_comm *comm, bool ok, rf_error *error);

/*
 * Gives every process the root's `ok` and error. Unlike rf_comm_agree(), it ignores a request to
 * stop.
 */
bool rf_comm_follow_root(const rf_comm *comm, bool ok, rf_error *error);

/* Returns true on all processes if `condition` is true on any. */
bool rf_comm_any(const rf_comm *comm, bool condition);

/*
 * These replace each item, on all processes, by its sum, minimum or maximum over the processes.
 * There is no sum of reals, because its rounding would depend on the process count.
 */
void rf_comm_sum(const rf_comm *comm, uint64_t *values, size_t count);
void rf_comm_min(const rf_comm *comm, int64_t *values, size_t count);
void rf_comm_max(const rf_comm *comm, int64_t *values, size_t count);
void rf_comm_max_real(const rf_comm *comm, double *values, size_t count);

/* Gives all processes every item, where each item is set on one process and zero on the rest. */
void rf_comm_allreduce_or(const rf_comm *comm, double *values, size_t count);

/*
 * Returns, for each process, the sum of `count` over the processes before it, followed by the
 * total. The caller frees the array.
 */
uint64_t *rf_comm_offsets(const rf_comm *comm, uint64_t count);

/*
 * These copy the bytes of process `from` to all others. The second also sets the length of their
 * buffers.
 */
void rf_comm_broadcast(const rf_comm *comm, size_t from, void *data, size_t bytes);
void rf_comm_broadcast_buffer(const rf_comm *comm, size_t from, rf_buffer *buffer);

/* Not collective. These pass bytes from one process to another. Receiving appends to `buffer`. */
void rf_comm_send(const rf_comm *comm, size_t to, rf_span data);
void rf_comm_receive(const rf_comm *comm, size_t from, rf_buffer *buffer);

/* Not collective. These hand a token to one process, and wait for a token from any process. */
void rf_comm_pass_token(const rf_comm *comm, size_t to, uint64_t token);
uint64_t rf_comm_await_token(const rf_comm *comm);

/*
 * These concatenate the buffers of all processes in process order. The first leaves the result on
 * the root and empties the other buffers; the second leaves it on every process.
 */
void rf_comm_gather(const rf_comm *comm, rf_buffer *buffer);
void rf_comm_allgather(const rf_comm *comm, rf_buffer *buffer);

/* Merges every process's `state` into that of the first, in log P steps. */
void rf_comm_tree_reduce(const rf_comm *comm, void *state,
                         void (*pack)(const void *state, rf_buffer *out),
                         void (*merge)(void *state, rf_span packed));

#endif
