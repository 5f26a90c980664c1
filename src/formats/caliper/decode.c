#include "formats/caliper/decode.h"

#include "formats/caliper/scan.h"

/* The values of mpi.coll.type. Higher ones mark MPI_Init and MPI_Finalize. */
enum { BARRIER = 1, ALL_TO_ALL, ONE_TO_ALL, ALL_TO_ONE };

/* Ranks of other communicators cannot be told in terms of the world's. */
static bool is_in_world(const rf_caliper_stream *stream)
{
    rf_span value = stream->snapshot.values[RF_CALIPER_IS_WORLD];

    return value.start && rf_span_is(value, "true");
}

static int32_t world_rank(const rf_caliper_decoder *self, const rf_caliper_stream *stream,
                          rf_caliper_role role)
{
    int64_t rank = rf_caliper_stream_integer(stream, role, -1);
    bool is_member = rank >= 0 && (uint64_t)rank < self->trace->communicators->member_count;

    return is_member && is_in_world(stream) ? (int32_t)rank : -1;
}

static uint64_t bytes_of(const rf_caliper_stream *stream)
{
    int64_t bytes = rf_caliper_stream_integer(stream, RF_CALIPER_BYTES, 0);

    return bytes > 0 ? (uint64_t)bytes : 0;
}

static rf_event *add_event(rf_caliper_decoder *self, rf_event_kind kind, uint32_t id, uint64_t time)
{
    self->last_time = time;
    return rf_batch_add(&self->batch, kind, id, time);
}

static void add_message(rf_caliper_decoder *self, const rf_caliper_stream *stream,
                        rf_caliper_role peer, uint64_t time)
{
    /* A negative rank is MPI_PROC_NULL. */
    if (rf_caliper_stream_integer(stream, peer, -1) >= 0) {
        add_event(self, peer == RF_CALIPER_RECEIVER ? RF_EVENT_SEND : RF_EVENT_RECEIVE,
                  is_in_world(stream) ? 0 : RF_NONE, time)
            ->message = (rf_message){world_rank(self, stream, peer),
                                     (uint32_t)rf_caliper_stream_integer(stream, RF_CALIPER_TAG, 0),
                                     bytes_of(stream), RF_NO_REQUEST};
    }
}

/* The snapshot tells only the pattern, so the operation comes from the call around it. */
static uint32_t operation_of(const rf_caliper_decoder *self)
{
    /* clang-format off */
    static const char *const calls[] = {
        "MPI_Barrier", "MPI_Bcast", "MPI_Gather", "MPI_Gatherv", "MPI_Scatter", "MPI_Scatterv",
        "MPI_Allgather", "MPI_Allgatherv", "MPI_Alltoall", "MPI_Alltoallv", "MPI_Alltoallw",
        "MPI_Allreduce", "MPI_Reduce", "MPI_Reduce_scatter", "MPI_Scan", "MPI_Exscan",
        "MPI_Reduce_scatter_block"};
    /* clang-format on */

    for (uint32_t i = 0; self->last_entered != RF_NONE && i < RF_COUNT_OF(calls); i++) {
        if (strcmp(self->trace->regions.items[self->last_entered].name, calls[i]) == 0) {
            return i;
        }
    }
    return RF_NONE;
}

static void add_collective(rf_caliper_decoder *self, const rf_caliper_stream *stream, uint64_t time)
{
    int64_t type = rf_caliper_stream_integer(stream, RF_CALIPER_COLLECTIVE, 0);
    rf_collective collective = {world_rank(self, stream, RF_CALIPER_ROOT), operation_of(self),
                                bytes_of(stream)};
    bool is_root = collective.root == self->rank;

    if (type < BARRIER || type > ALL_TO_ONE || collective.operation == RF_NONE) {
        return;
    }
    /* Caliper records only what a rank sends. */
    if ((type == ALL_TO_ALL && collective.bytes_sent > 0) || (type == ONE_TO_ALL && !is_root) ||
        (type == ALL_TO_ONE && is_root)) {
        collective.bytes_received = UINT64_MAX;
    }
    add_event(self, RF_EVENT_COLLECTIVE_BEGIN, RF_NONE, self->last_time);
    add_event(self, RF_EVENT_COLLECTIVE_END, is_in_world(stream) ? 0 : RF_NONE, time)->collective =
        collective;
}

void rf_caliper_decode(rf_caliper_decoder *decoder, const rf_caliper_stream *stream)
{
    const rf_span *values = stream->snapshot.values;
    int64_t offset = rf_caliper_scan_time(stream);
    uint64_t time = decoder->start_time + (uint64_t)offset;

    if (offset < 0) {
        return;
    }
    if (values[RF_CALIPER_BEGIN].start || values[RF_CALIPER_END].start) {
        bool begins = values[RF_CALIPER_BEGIN].start;
        uint32_t node = rf_caliper_stream_node(stream, begins ? RF_CALIPER_BEGIN : RF_CALIPER_END);
        uint32_t region = node == RF_NONE ? RF_NONE : decoder->regions[node];

        if (region != RF_NONE) {
            add_event(decoder, begins ? RF_EVENT_ENTER : RF_EVENT_LEAVE, region, time);
            decoder->last_entered = begins ? region : RF_NONE;
        }
    } else if (values[RF_CALIPER_RECEIVER].start) {
        /* Caliper notes a send when the call is done, which may be after the message arrived. */
        add_message(decoder, stream, RF_CALIPER_RECEIVER,
                    decoder->last_entered != RF_NONE ? decoder->last_time : time);
    } else if (values[RF_CALIPER_SENDER].start) {
        add_message(decoder, stream, RF_CALIPER_SENDER, time);
    } else if (values[RF_CALIPER_COLLECTIVE].start) {
        add_collective(decoder, stream, time);
    }
}
