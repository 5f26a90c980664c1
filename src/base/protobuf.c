#include "base/protobuf.h"

/* A key and a number, or a key and a length, never take more. */
enum { MAX_HEAD_BYTES = 15 };

static uint8_t *make_room(rf_buffer *out, size_t bytes)
{
    return rf_buffer_extend(out, MAX_HEAD_BYTES + bytes);
}

static void keep_until(rf_buffer *out, const uint8_t *end)
{
    out->length = (size_t)(end - (const uint8_t *)out->data);
}

void rf_protobuf_varint(rf_buffer *out, uint64_t value)
{
    keep_until(out, rf_protobuf_put_varint(make_room(out, 0), value));
}

void rf_protobuf_integer(rf_buffer *out, uint32_t field, uint64_t value)
{
    keep_until(out, rf_protobuf_put_integer(make_room(out, 0), field, value));
}

void rf_protobuf_bytes(rf_buffer *out, uint32_t field, rf_span bytes)
{
    keep_until(out, rf_protobuf_put_bytes(make_room(out, bytes.length), field, bytes));
}

size_t rf_protobuf_begin(rf_buffer *out, uint32_t field)
{
    keep_until(out, rf_protobuf_put_begin(make_room(out, 0), field));
    return out->length;
}

void rf_protobuf_end(rf_buffer *out, size_t begun)
{
    uint8_t *end = make_room(out, 0);

    keep_until(out, rf_protobuf_put_end((uint8_t *)out->data + begun, end));
}
