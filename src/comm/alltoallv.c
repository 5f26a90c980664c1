/*
 * Short packets are relayed in log P steps, many to a message (Bruck's algorithm). Of a long one
 * only the label goes that way; its content then goes straight to the receiver.
 */
#include "comm/alltoallv.h"

#include "comm/comm_private.h"

/* A step carries at most P packets, so its length fits an int up to 500,000 processes. */
enum { LONGEST_RELAYED = 4096 };

typedef struct {
    uint32_t from;
    uint32_t to;
    uint64_t length;
} label;

typedef struct {
    const rf_comm *comm;
    MPI_Request *requests;
    size_t count;
    size_t capacity;
} transfers;

static MPI_Request *next_request(transfers *pending)
{
    pending->requests =
        rf_grow(pending->requests, &pending->capacity, pending->count + 1, sizeof(MPI_Request));
    return &pending->requests[pending->count++];
}

static void start_receiving(transfers *pending, size_t from, char *room, size_t length)
{
    for (size_t done = 0; done < length; done += PIECE_BYTES) {
        MPI_Irecv(room + done, piece_length(done, length), MPI_BYTE, (int)from, TAG_EXCHANGE,
                  pending->comm->mpi, next_request(pending));
    }
}

static void start_sending(transfers *pending, size_t to, rf_span data)
{
    for (size_t done = 0; done < data.length; done += PIECE_BYTES) {
        MPI_Isend(data.start + done, piece_length(done, data.length), MPI_BYTE, (int)to,
                  TAG_EXCHANGE, pending->comm->mpi, next_request(pending));
    }
}

static void finish_transfers(transfers *pending)
{
    for (size_t i = 0; i < pending->count; i++) {
        MPI_Wait(&pending->requests[i], MPI_STATUS_IGNORE);
    }
    free(pending->requests);
}

/* Makes room for all that arrives. `relayed` has what is here already, by sender, or is NULL. */
static void deliver(const rf_comm *comm, const rf_span *outgoing, const uint64_t *lengths,
                    const rf_span *relayed, rf_buffer *incoming)
{
    transfers pending = {comm};
    size_t total = 0;

    for (size_t peer = 0; peer < comm->size; peer++) {
        total += lengths[peer];
    }
    incoming->length = 0;
    char *room = rf_buffer_extend(incoming, total);

    for (size_t peer = 0; peer < comm->size; room += lengths[peer++]) {
        rf_span at_hand = relayed ? relayed[peer] : (rf_span){0};

        if (peer == comm->process) {
            at_hand = outgoing[peer];
        } else {
            start_sending(&pending, peer, outgoing[peer]);
        }
        if (at_hand.length > 0) {
            memcpy(room, at_hand.start, at_hand.length);
        } else {
            start_receiving(&pending, peer, room, lengths[peer]);
        }
    }
    finish_transfers(&pending);
}

void rf_alltoallv_known(const rf_comm *comm, const rf_span *outgoing, const uint64_t *lengths,
                        rf_buffer *incoming)
{
    deliver(comm, outgoing, lengths, NULL, incoming);
}

static void put_packet(rf_buffer *packets, label address, rf_span content)
{
    rf_buffer_append(packets, &address, sizeof address);
    rf_buffer_append(packets, content.start, content.length);
}

/* Returns the content, which is empty if it does not travel with the label. */
static rf_span take_packet(rf_span *packets, label *address)
{
    rf_unpack(packets, address, sizeof *address);
    rf_span content = {packets->start, address->length <= LONGEST_RELAYED ? address->length : 0};

    *packets = rf_span_between(rf_span_end(content), rf_span_end(*packets));
    return content;
}

/* Sends to the process `step` ahead, and appends what the one as far behind sends. */
static void pass_on(const rf_comm *comm, size_t step, rf_span leaving, rf_buffer *arriving)
{
    int ahead = (int)((comm->process + step) % comm->size);
    int behind = (int)((comm->process + comm->size - step) % comm->size);
    MPI_Request sending;
    MPI_Status status;
    int length;

    MPI_Isend(leaving.start, (int)leaving.length, MPI_BYTE, ahead, TAG_RELAY, comm->mpi, &sending);
    MPI_Probe(behind, TAG_RELAY, comm->mpi, &status);
    MPI_Get_count(&status, MPI_BYTE, &length);
    MPI_Recv(rf_buffer_extend(arriving, (size_t)length), length, MPI_BYTE, behind, TAG_RELAY,
             comm->mpi, MPI_STATUS_IGNORE);
    MPI_Wait(&sending, MPI_STATUS_IGNORE);
}

/* Replaces the packets from this process by those for it. Each step clears a bit of their way. */
static void relay(const rf_comm *comm, rf_buffer *packets)
{
    for (size_t step = 1; step < comm->size; step *= 2) {
        rf_buffer staying = {0};
        rf_buffer leaving = {0};

        for (rf_span rest = rf_buffer_span(packets); rest.length > 0;) {
            label address;
            rf_span content = take_packet(&rest, &address);
            size_t way = (address.to + comm->size - comm->process) % comm->size;

            put_packet(way & step ? &leaving : &staying, address, content);
        }
        pass_on(comm, step, rf_buffer_span(&leaving), &staying);
        rf_buffer_release(&leaving);
        rf_buffer_release(packets);
        *packets = staying;
    }
}

/* Empties the bag into `packets`, and into `direct` what is not relayed. */
static void post(rf_alltoallv *alltoallv, rf_buffer *packets, rf_span *direct)
{
    const rf_comm *comm = alltoallv->comm;

    for (size_t peer = 0; peer < comm->size; peer++) {
        rf_span content = rf_buffer_span(&alltoallv->to[peer]);
        label address = {(uint32_t)comm->process, (uint32_t)peer, content.length};

        alltoallv->to[peer].length = 0;
        if (peer == comm->process) {
            direct[peer] = content;
        } else if (content.length > LONGEST_RELAYED) {
            direct[peer] = content;
            put_packet(packets, address, (rf_span){0});
        } else if (content.length > 0) {
            put_packet(packets, address, content);
        }
    }
}

rf_alltoallv rf_alltoallv_create(const rf_comm *comm)
{
    return (rf_alltoallv){comm, rf_allocate_zeroed(comm->size, sizeof(rf_buffer)), {0}};
}

void rf_alltoallv_release(rf_alltoallv *alltoallv)
{
    for (size_t peer = 0; alltoallv->to && peer < alltoallv->comm->size; peer++) {
        rf_buffer_release(&alltoallv->to[peer]);
    }
    free(alltoallv->to);
    rf_buffer_release(&alltoallv->incoming);
    *alltoallv = (rf_alltoallv){0};
}

rf_span rf_alltoallv_exchange(rf_alltoallv *alltoallv)
{
    const rf_comm *comm = alltoallv->comm;
    rf_span *direct = rf_allocate_zeroed(comm->size, sizeof *direct);
    rf_span *relayed = rf_allocate_zeroed(comm->size, sizeof *relayed);
    uint64_t *lengths = rf_allocate_zeroed(comm->size, sizeof *lengths);
    rf_buffer packets = {0};

    post(alltoallv, &packets, direct);
    relay(comm, &packets);
    lengths[comm->process] = direct[comm->process].length;
    for (rf_span rest = rf_buffer_span(&packets); rest.length > 0;) {
        label address;
        rf_span content = take_packet(&rest, &address);

        lengths[address.from] = address.length;
        relayed[address.from] = content;
    }
    deliver(comm, direct, lengths, relayed, &alltoallv->incoming);
    rf_buffer_release(&packets);
    free(lengths);
    free(relayed);
    free(direct);
    return rf_buffer_span(&alltoallv->incoming);
}
