#include "base/buffer.h"

#include "base/memory.h"

#include <assert.h>
#include <stdio.h>

void rf_buffer_release(rf_buffer *buffer)
{
    free(buffer->data);
    *buffer = (rf_buffer){0};
}

void rf_buffer_append(rf_buffer *buffer, const void *data, size_t bytes)
{
    if (bytes > 0) {
        memcpy(rf_buffer_extend(buffer, bytes), data, bytes);
    }
}

void rf_buffer_append_text(rf_buffer *buffer, const char *text)
{
    rf_buffer_append(buffer, text, strlen(text));
}

void rf_buffer_print(rf_buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    rf_buffer_vprint(buffer, format, arguments);
    va_end(arguments);
}

void rf_buffer_vprint(rf_buffer *buffer, const char *format, va_list arguments)
{
    char *end = rf_buffer_extend(buffer, 0);
    size_t room = buffer->capacity - buffer->length;
    va_list again;

    va_copy(again, arguments);
    int printed = vsnprintf(end, room, format, arguments);
    size_t length = (size_t)RF_MAX(printed, 0);

    end = rf_buffer_extend(buffer, length);
    if (length >= room) {
        vsnprintf(end, length + 1, format, again);
    }
    va_end(again);
}

const char *rf_buffer_text(rf_buffer *buffer)
{
    char *end = rf_buffer_extend(buffer, 0);

    *end = '\0';
    return buffer->data;
}

rf_span rf_buffer_span(const rf_buffer *buffer)
{
    return (rf_span){buffer->data ? buffer->data : "", buffer->length};
}

char *rf_buffer_take_text(rf_buffer *buffer)
{
    rf_buffer_text(buffer);
    char *text = buffer->data;

    *buffer = (rf_buffer){0};
    return text;
}

void rf_pack_integer(rf_buffer *buffer, int64_t value)
{
    rf_buffer_append(buffer, &value, sizeof value);
}

void rf_pack_size(rf_buffer *buffer, size_t value)
{
    rf_buffer_append(buffer, &value, sizeof value);
}

void rf_pack_real(rf_buffer *buffer, double value)
{
    rf_buffer_append(buffer, &value, sizeof value);
}

void rf_pack_text(rf_buffer *buffer, const char *text)
{
    rf_buffer_append(buffer, text, strlen(text) + 1);
}

void rf_pack_span(rf_buffer *buffer, rf_span span)
{
    rf_pack_size(buffer, span.length);
    rf_buffer_append(buffer, span.start, span.length);
}

static const char *take(rf_span *packed, size_t bytes)
{
    assert(bytes <= packed->length);
    packed->start += bytes;
    packed->length -= bytes;
    return packed->start - bytes;
}

void rf_unpack(rf_span *packed, void *data, size_t bytes)
{
    if (bytes > 0) {
        memcpy(data, take(packed, bytes), bytes);
    }
}

int64_t rf_unpack_integer(rf_span *packed)
{
    int64_t value;

    rf_unpack(packed, &value, sizeof value);
    return value;
}

size_t rf_unpack_size(rf_span *packed)
{
    size_t value;

    rf_unpack(packed, &value, sizeof value);
    return value;
}

double rf_unpack_real(rf_span *packed)
{
    double value;

    rf_unpack(packed, &value, sizeof value);
    return value;
}

const char *rf_unpack_text(rf_span *packed)
{
    return take(packed, strlen(packed->start) + 1);
}

rf_span rf_unpack_span(rf_span *packed)
{
    size_t length = rf_unpack_size(packed);

    return (rf_span){take(packed, length), length};
}
