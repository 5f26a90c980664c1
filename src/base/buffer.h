/*
 * A growing array of bytes, for building text and for packing messages between rankfold's own
 * processes.
 */
#ifndef RF_BASE_BUFFER_H
#define RF_BASE_BUFFER_H

#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdint.h>

/* All zeros is an empty buffer. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} rf_buffer;

void rf_buffer_release(rf_buffer *buffer);

/* Takes over an allocated block, all of which is content. */
static inline rf_buffer rf_buffer_adopt(void *block, size_t bytes)
{
    return (rf_buffer){block, bytes, bytes};
}

/* Adds `bytes` uninitialised bytes, and returns where they start. */
static inline void *rf_buffer_extend(rf_buffer *buffer, size_t bytes)
{
    /* One spare byte for a closing NUL. */
    RF_RESERVE(buffer->data, buffer->capacity, buffer->length + bytes + 1);
    buffer->length += bytes;
    return buffer->data + buffer->length - bytes;
}

void rf_buffer_append(rf_buffer *buffer, const void *data, size_t bytes);
void rf_buffer_append_text(rf_buffer *buffer, const char *text);
void rf_buffer_print(rf_buffer *buffer, const char *format, ...) RF_PRINTF(2, 3);
void rf_buffer_vprint(rf_buffer *buffer, const char *format, va_list arguments) RF_PRINTF(2, 0);

/* Returns the content as a string, which is valid until the buffer changes. */
const char *rf_buffer_text(rf_buffer *buffer);
rf_span rf_buffer_span(const rf_buffer *buffer);

/* Returns the content as a string that the caller frees, and leaves the buffer empty. */
char *rf_buffer_take_text(rf_buffer *buffer);

void rf_pack_integer(rf_buffer *buffer, int64_t value);
void rf_pack_size(rf_buffer *buffer, size_t value);
void rf_pack_real(rf_buffer *buffer, double value);
void rf_pack_text(rf_buffer *buffer, const char *text);
void rf_pack_span(rf_buffer *buffer, rf_span span);

/*
 * These take a value off the front of packed bytes. They do not check the bytes, so never use them
 * on a file's content.
 */
void rf_unpack(rf_span *packed, void *data, size_t bytes);
int64_t rf_unpack_integer(rf_span *packed);
size_t rf_unpack_size(rf_span *packed);
double rf_unpack_real(rf_span *packed);

/* The results of these two point into the packed bytes. */
const char *rf_unpack_text(rf_span *packed);
rf_span rf_unpack_span(rf_span *packed);

#endif
