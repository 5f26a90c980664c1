/*
 * The bytes of OTF2's files. A file is a series of chunks, and a chunk is a header and records. A
 * record is a type, a length and fields, most of them packed: a size and that many bytes.
 */
#ifndef RF_FORMATS_OTF2_ENCODING_H
#define RF_FORMATS_OTF2_ENCODING_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The types that we translate, or that are framed in a way of their own. */
typedef enum {
    RF_OTF2_END_OF_CHUNK = 0,
    RF_OTF2_END_OF_BUFFER = 1, /* follows the end of the file */
    RF_OTF2_END_OF_FILE = 2,
    RF_OTF2_CHUNK_HEADER = 3,
    RF_OTF2_TIMESTAMP = 5,
    RF_OTF2_ATTRIBUTE_LIST = 6,
    RF_OTF2_BUFFER_FLUSH = 10,
    RF_OTF2_MEASUREMENT_ON_OFF = 11,
    RF_OTF2_ENTER = 12,
    RF_OTF2_LEAVE = 13,
    RF_OTF2_SEND = 14,
    RF_OTF2_ISEND = 15,
    RF_OTF2_ISEND_COMPLETE = 16,
    RF_OTF2_IRECV_REQUEST = 17,
    RF_OTF2_RECV = 18,
    RF_OTF2_IRECV = 19,
    RF_OTF2_REQUEST_TEST = 20,
    RF_OTF2_REQUEST_CANCELLED = 21,
    RF_OTF2_COLLECTIVE_BEGIN = 22,
    RF_OTF2_COLLECTIVE_END = 23,
    RF_OTF2_OMP_FORK = 24,
    RF_OTF2_OMP_TASK_CREATE = 28,
    RF_OTF2_OMP_TASK_SWITCH = 29,
    RF_OTF2_OMP_TASK_COMPLETE = 30,
    RF_OTF2_METRIC = 31,
    RF_OTF2_RMA_WIN_CREATE = 35,
    RF_OTF2_RMA_WIN_DESTROY = 36,
    RF_OTF2_RMA_COLLECTIVE_BEGIN = 37,
    RF_OTF2_RMA_COLLECTIVE_END = 38,
    RF_OTF2_RMA_GROUP_SYNC = 39,
    RF_OTF2_RMA_REQUEST_LOCK = 40,
    RF_OTF2_RMA_ACQUIRE_LOCK = 41,
    RF_OTF2_RMA_TRY_LOCK = 42,
    RF_OTF2_RMA_RELEASE_LOCK = 43,
    RF_OTF2_RMA_SYNC = 44,
    RF_OTF2_RMA_WAIT_CHANGE = 45,
    RF_OTF2_RMA_PUT = 46,
    RF_OTF2_RMA_GET = 47,
    RF_OTF2_RMA_ATOMIC = 48,
    RF_OTF2_RMA_COMPLETE_BLOCKING = 49,
    RF_OTF2_RMA_COMPLETE_NONBLOCKING = 50,
    RF_OTF2_RMA_TEST = 51,
    RF_OTF2_RMA_COMPLETE_REMOTE = 52,
    RF_OTF2_THREAD_FORK = 53,
    RF_OTF2_THREAD_JOIN = 54,
    RF_OTF2_TEAM_BEGIN = 55,
    RF_OTF2_TEAM_END = 56,
    RF_OTF2_ACQUIRE_LOCK = 57,
    RF_OTF2_RELEASE_LOCK = 58,
    RF_OTF2_TASK_CREATE = 59,
    RF_OTF2_TASK_SWITCH = 60,
    RF_OTF2_TASK_COMPLETE = 61,
    RF_OTF2_CONTEXT_ENTER = 66,
    RF_OTF2_CONTEXT_LEAVE = 67,
    RF_OTF2_CONTEXT_SAMPLE = 68,
    RF_OTF2_PROGRAM_BEGIN = 83,
    RF_OTF2_PROGRAM_END = 84,
    RF_OTF2_COLLECTIVE_REQUEST = 85,
    RF_OTF2_COLLECTIVE_COMPLETE = 86,

    /* Since OTF2 3.2. */
    RF_OTF2_PROBE = 89,
    RF_OTF2_MRECV = 90,
    RF_OTF2_IMRECV_REQUEST = 91,
    RF_OTF2_IMRECV = 92,
} rf_otf2_record_type;

enum {
    /* A type, a byte order, and the numbers of the first and last event. */
    RF_OTF2_HEADER_BYTES = 18,
    RF_OTF2_ENDING_BYTES = 2,

    RF_OTF2_BIG_ENDIAN = 0x23,
    RF_OTF2_LITTLE_ENDIAN = 0x42,

    RF_OTF2_LONG_RECORD = 0xFF, /* as a length: the true one follows in eight bytes */
    RF_OTF2_ALL_ONES = 0xFF,    /* as a packed size: no bytes follow */
};

/* Needs eight readable bytes, whatever the `size`. */
static inline uint64_t rf_otf2_load(const uint8_t *bytes, unsigned size, bool is_big_endian)
{
    static const uint64_t masks[] = {
        0,
        0xFF,
        0xFFFF,
        0xFFFFFF,
        0xFFFFFFFF,
        0xFFFFFFFFFF,
        0xFFFFFFFFFFFF,
        0xFFFFFFFFFFFFFF,
        0xFFFFFFFFFFFFFFFF,
    };
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    if (is_big_endian) {
        return size == 0 ? 0 : be64toh(word) >> (64 - 8 * size);
    }
    return le64toh(word) & masks[size];
}

/* The unread fields of a record. Eight bytes past `end` must be readable. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    bool is_big_endian;
    bool is_malformed; /* a field did not fit, and was taken as 0 */
} rf_otf2_fields;

static inline uint64_t rf_otf2_take_fixed(rf_otf2_fields *fields, unsigned size)
{
    const uint8_t *start = fields->at;

    if (fields->end - start < size) {
        fields->is_malformed = true;
        return 0;
    }
    fields->at += size;
    return rf_otf2_load(start, size, fields->is_big_endian);
}

static inline uint8_t rf_otf2_take_byte(rf_otf2_fields *fields)
{
    return (uint8_t)rf_otf2_take_fixed(fields, 1);
}

static inline uint64_t rf_otf2_take_packed(rf_otf2_fields *fields, unsigned max_bytes)
{
    unsigned size = rf_otf2_take_byte(fields);

    if (size <= max_bytes) {
        return rf_otf2_take_fixed(fields, size);
    }
    if (size == RF_OTF2_ALL_ONES) {
        return UINT64_MAX;
    }
    fields->is_malformed = true;
    return 0;
}

static inline uint32_t rf_otf2_take_32(rf_otf2_fields *fields)
{
    return (uint32_t)rf_otf2_take_packed(fields, sizeof(uint32_t));
}

static inline uint64_t rf_otf2_take_64(rf_otf2_fields *fields)
{
    return rf_otf2_take_packed(fields, sizeof(uint64_t));
}

#endif
