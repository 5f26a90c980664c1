/*
 * An all-to-all exchange of bytes. The number of messages grows with the bytes and with P log P,
 * not with the number of pairs. Functions are collective unless their comment says otherwise.
 */
#ifndef RF_COMM_ALLTOALLV_H
#define RF_COMM_ALLTOALLV_H

#include "comm/comm.h"

/*
 * Sends outgoing[p] to each process p, and replaces `incoming` by what arrives, in process order.
 * The caller must know that lengths[p] bytes come from p. Only processes that exchange bytes
 * communicate.
 */
void rf_alltoallv_known(const rf_comm *comm, const rf_span *outgoing, const uint64_t *lengths,
                        rf_buffer *incoming);

/* A buffer for each process, to fill and then exchange. */
typedef struct {
    const rf_comm *comm;
    rf_buffer *to;
    rf_buffer incoming;
} rf_alltoallv;

rf_alltoallv rf_alltoallv_create(const rf_comm *comm); /* local */
void rf_alltoallv_release(rf_alltoallv *alltoallv);    /* local */

/*
 * Sends to[p] to each process p, and empties those buffers. It returns what arrived, in process
 * order, which is valid until the next exchange.
 */
rf_span rf_alltoallv_exchange(rf_alltoallv *alltoallv);

#endif
