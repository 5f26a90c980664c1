#include "comm/comm_private.h"

#include "base/memory.h"

rf_comm *rf_comm_create_single(void)
{
    rf_comm *comm = rf_allocate(1, sizeof *comm);

    *comm = (rf_comm){MPI_COMM_NULL, 0, 1};
    return comm;
}

static rf_comm *adopt(MPI_Comm mpi)
{
    rf_comm *comm = rf_allocate(1, sizeof *comm);
    int process;
    int size;

    MPI_Comm_rank(mpi, &process);
    MPI_Comm_size(mpi, &size);
    *comm = (rf_comm){mpi, (size_t)process, (size_t)size};
    return comm;
}

rf_comm *rf_comm_create_from_handle(int handle)
{
    MPI_Comm copy;

    MPI_Comm_dup(MPI_Comm_f2c(handle), &copy);
    return adopt(copy);
}

rf_comm *rf_comm_split(const rf_comm *comm, int group)
{
    MPI_Comm part;

    if (comm->size == 1) {
        return rf_comm_create_single();
    }
    MPI_Comm_split(comm->mpi, group, 0, &part);
    return adopt(part);
}

rf_comm *rf_comm_create_range(const rf_comm *comm, size_t first, size_t count)
{
    int range[][3] = {{(int)first, (int)(first + count - 1), 1}};
    MPI_Group all;
    MPI_Group members;
    MPI_Comm part;

    if (count == 1) {
        return rf_comm_create_single();
    }
    MPI_Comm_group(comm->mpi, &all);
    MPI_Group_range_incl(all, 1, range, &members);
    MPI_Comm_create_group(comm->mpi, members, TAG_RANGE + (int)(first % RANGE_TAGS), &part);
    MPI_Group_free(&members);
    MPI_Group_free(&all);
    return adopt(part);
}

void rf_comm_destroy(rf_comm *comm)
{
    rf_agree_forget(comm);
    if (comm && comm->mpi != MPI_COMM_NULL) {
        MPI_Comm_free(&comm->mpi);
    }
    free(comm);
}

size_t rf_comm_process(const rf_comm *comm)
{
    return comm->process;
}

size_t rf_comm_size(const rf_comm *comm)
{
    return comm->size;
}

bool rf_comm_is_root(const rf_comm *comm)
{
    return comm->process == 0;
}

/* For 8-byte values. */
static void reduce(const rf_comm *comm, void *values, size_t count, MPI_Datatype type, MPI_Op how)
{
    size_t bytes = 8 * count;

    for (size_t done = 0; comm->size > 1 && done < bytes; done += PIECE_BYTES) {
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + done, piece_length(done, bytes) / 8, type, how,
                      comm->mpi);
    }
}

void rf_comm_sum(const rf_comm *comm, uint64_t *values, size_t count)
{
    reduce(comm, values, count, MPI_UINT64_T, MPI_SUM);
}

void rf_comm_min(const rf_comm *comm, int64_t *values, size_t count)
{
    reduce(comm, values, count, MPI_INT64_T, MPI_MIN);
}

void rf_comm_max(const rf_comm *comm, int64_t *values, size_t count)
{
    reduce(comm, values, count, MPI_INT64_T, MPI_MAX);
}

void rf_comm_max_real(const rf_comm *comm, double *values, size_t count)
{
    reduce(comm, values, count, MPI_DOUBLE, MPI_MAX);
}

void rf_comm_allreduce_or(const rf_comm *comm, double *values, size_t count)
{
    reduce(comm, values, count, MPI_UINT64_T, MPI_BOR);
}

bool rf_comm_any(const rf_comm *comm, bool condition)
{
    int64_t any = condition;

    rf_comm_max(comm, &any, 1);
    return any;
}

bool rf_comm_follow_root(const rf_comm *comm, bool ok, rf_error *error)
{
    rf_comm_broadcast(comm, 0, &ok, sizeof ok);
    if (!ok) {
        rf_comm_broadcast(comm, 0, error, sizeof *error);
    }
    return ok;
}

uint64_t *rf_comm_offsets(const rf_comm *comm, uint64_t count)
{
    uint64_t *offsets = rf_allocate_zeroed(comm->size + 1, sizeof *offsets);

    offsets[1] = count;
    if (comm->size > 1) {
        MPI_Allgather(&count, 1, MPI_UINT64_T, offsets + 1, 1, MPI_UINT64_T, comm->mpi);
    }
    for (size_t process = 0; process < comm->size; process++) {
        offsets[process + 1] += offsets[process];
    }
    return offsets;
}

void rf_comm_broadcast(const rf_comm *comm, size_t from, void *data, size_t bytes)
{
    for (size_t done = 0; comm->size > 1 && done < bytes; done += PIECE_BYTES) {
        MPI_Bcast((char *)data + done, piece_length(done, bytes), MPI_BYTE, (int)from, comm->mpi);
    }
}

void rf_comm_broadcast_buffer(const rf_comm *comm, size_t from, rf_buffer *buffer)
{
    size_t length = buffer->length;

    rf_comm_broadcast(comm, from, &length, sizeof length);
    buffer->length = 0;
    rf_comm_broadcast(comm, from, rf_buffer_extend(buffer, length), length);
}

void rf_comm_send(const rf_comm *comm, size_t to, rf_span data)
{
    uint64_t length = data.length;

    /* Synchronous, so that a thousand senders cannot flood one receiver. */
    MPI_Ssend(&length, 1, MPI_UINT64_T, (int)to, TAG_SEND, comm->mpi);
    for (size_t done = 0; done < length; done += PIECE_BYTES) {
        MPI_Send(data.start + done, piece_length(done, length), MPI_BYTE, (int)to, TAG_SEND,
                 comm->mpi);
    }
}

void rf_comm_receive(const rf_comm *comm, size_t from, rf_buffer *buffer)
{
    uint64_t length;

    MPI_Recv(&length, 1, MPI_UINT64_T, (int)from, TAG_SEND, comm->mpi, MPI_STATUS_IGNORE);
    char *room = rf_buffer_extend(buffer, length);
    for (size_t done = 0; done < length; done += PIECE_BYTES) {
        MPI_Recv(room + done, piece_length(done, length), MPI_BYTE, (int)from, TAG_SEND, comm->mpi,
                 MPI_STATUS_IGNORE);
    }
}

void rf_comm_pass_token(const rf_comm *comm, size_t to, uint64_t token)
{
    MPI_Send(&token, 1, MPI_UINT64_T, (int)to, TAG_TOKEN, comm->mpi);
}

uint64_t rf_comm_await_token(const rf_comm *comm)
{
    uint64_t token;

    MPI_Recv(&token, 1, MPI_UINT64_T, MPI_ANY_SOURCE, TAG_TOKEN, comm->mpi, MPI_STATUS_IGNORE);
    return token;
}

void rf_comm_tree_reduce(const rf_comm *comm, void *state,
                         void (*pack)(const void *state, rf_buffer *out),
                         void (*merge)(void *state, rf_span packed))
{
    rf_buffer packed = {0};

    for (size_t step = 1; step < comm->size; step *= 2) {
        packed.length = 0;
        if (comm->process & step) {
            pack(state, &packed);
            rf_comm_send(comm, comm->process - step, rf_buffer_span(&packed));
            break;
        }
        if (comm->process + step < comm->size) {
            rf_comm_receive(comm, comm->process + step, &packed);
            merge(state, rf_buffer_span(&packed));
        }
    }
    rf_buffer_release(&packed);
}

void rf_comm_gather(const rf_comm *comm, rf_buffer *buffer)
{
    for (size_t step = 1; step < comm->size; step *= 2) {
        if (comm->process & step) {
            rf_comm_send(comm, comm->process - step, rf_buffer_span(buffer));
            rf_buffer_release(buffer);
            break;
        }
        if (comm->process + step < comm->size) {
            rf_comm_receive(comm, comm->process + step, buffer);
        }
    }
}

void rf_comm_allgather(const rf_comm *comm, rf_buffer *buffer)
{
    rf_comm_gather(comm, buffer);
    rf_comm_broadcast_buffer(comm, 0, buffer);
}
