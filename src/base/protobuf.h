/* Appends fields in the wire format of protocol buffers. */
#ifndef RF_BASE_PROTOBUF_H
#define RF_BASE_PROTOBUF_H

#include "base/buffer.h"

/* A bare number, as inside a packed field. Cast a negative one. */
void rf_protobuf_varint(rf_buffer *out, uint64_t value);

void rf_protobuf_integer(rf_buffer *out, uint32_t field, uint64_t value);

/* A string, or a message that is encoded already. */
void rf_protobuf_bytes(rf_buffer *out, uint32_t field, rf_span bytes);

/* What is appended between these two becomes a nested message, or a packed field. */
size_t rf_protobuf_begin(rf_buffer *out, uint32_t field);
void rf_protobuf_end(rf_buffer *out, size_t begun);

#endif
