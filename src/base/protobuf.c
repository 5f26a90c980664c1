#include "base/protobuf.h"

enum { VARINT = 0, DELIMITED = 2 };
enum { LONGEST_VARINT = 10 };

static size_t encode_varint(uint64_t value, unsigned char *bytes)
{
    size_t length = 0;

    for (; value >= 0x80; value >>= 7) {
        bytes[length++] = (unsigned char)(value | 0x80);
    }
    bytes[length++] = (unsigned char)value;
    return length;
}

void rf_protobuf_varint(rf_buffer *out, uint64_t value)
{
    size_t length = encode_varint(value, rf_buffer_extend(out, LONGEST_VARINT));

    out->length -= LONGEST_VARINT - length;
}

static void put_key(rf_buffer *out, uint32_t field, unsigned type)
{
    rf_protobuf_varint(out, (uint64_t)field << 3 | type);
}

void rf_protobuf_integer(rf_buffer *out, uint32_t field, uint64_t value)
{
    put_key(out, field, VARINT);
    rf_protobuf_varint(out, value);
}

void rf_protobuf_bytes(rf_buffer *out, uint32_t field, rf_span bytes)
{
    put_key(out, field, DELIMITED);
    rf_protobuf_varint(out, bytes.length);
    rf_buffer_append(out, bytes.start, bytes.length);
}

/* Leaves one byte for the length, which is enough for most messages. */
size_t rf_protobuf_begin(rf_buffer *out, uint32_t field)
{
    put_key(out, field, DELIMITED);
    rf_buffer_extend(out, 1);
    return out->length;
}

void rf_protobuf_end(rf_buffer *out, size_t begun)
{
    unsigned char prefix[LONGEST_VARINT];
    size_t length = out->length - begun;
    size_t prefix_length = encode_varint(length, prefix);

    if (prefix_length > 1) {
        rf_buffer_extend(out, prefix_length - 1);
        memmove(out->data + begun + prefix_length - 1, out->data + begun, length);
    }
    memcpy(out->data + begun - 1, prefix, prefix_length);
}
