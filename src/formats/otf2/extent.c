#include "formats/otf2/extent.h"

#include "base/memory.h"

#include <string.h>

enum {
    END_OF_CHUNK = 0x00,
    END_OF_FILE = 0x02,
    CHUNK_HEADER = 0x03,
    TIMESTAMP = 0x05,
    ATTRIBUTE_LIST = 0x06,
    LONG_OR_UNDEFINED = 0xFF,
};

/* A type, a byte order, and the numbers of the first and last event. */
enum { HEADER_BYTES = 18, LITTLE_ENDIAN_MARK = 0x42 };

/* An anchor has fixed fields, three texts and, after version 1, a count of properties. */
enum { ANCHOR_VERSION_AT = 7, ANCHOR_TEXTS_AT = 46, ANCHOR_TEXTS = 3, COUNT_BYTES = 4 };

static uint64_t load_number(const uint8_t *bytes, size_t width, bool is_little_endian)
{
    uint64_t number = 0;

    for (size_t i = 0; i < width; i++) {
        number = number << 8 | bytes[is_little_endian ? width - 1 - i : i];
    }
    return number;
}

/* Enter, Leave, and the old request and OpenMP records, which have no length field. */
static bool is_one_integer(uint8_t type)
{
    static const uint8_t types[] = {0x0C, 0x0D, 0x10, 0x11, 0x14, 0x15, 0x18, 0x1C, 0x1D, 0x1E};

    return type == types[0] || type == types[1] || memchr(types, type, sizeof types);
}

/* The size of the record at `bytes`, which is more than `left` if it is cut. */
static uint64_t record_bytes(const uint8_t *bytes, size_t left, bool is_little_endian)
{
    if (bytes[0] == TIMESTAMP) {
        return 9;
    }
    if (left < 2) {
        return 2;
    }
    if (bytes[1] != LONG_OR_UNDEFINED) {
        return 2 + (uint64_t)bytes[1];
    }
    if (is_one_integer(bytes[0])) {
        return 2;
    }
    uint64_t length = left < 10 ? 0 : load_number(bytes + 2, 8, is_little_endian);
    return 10 + RF_MIN(length, left);
}

static rf_otf2_extent walk_chunk(const uint8_t *chunk, size_t length)
{
    bool is_little_endian = chunk[1] == LITTLE_ENDIAN_MARK;
    uint64_t first_event = load_number(chunk + 2, 8, is_little_endian);
    rf_otf2_extent extent = {first_event > 0 ? first_event - 1 : 0, false};

    for (size_t at = HEADER_BYTES; at < length && chunk[at] != END_OF_CHUNK;) {
        uint64_t size = record_bytes(chunk + at, length - at, is_little_endian);

        if (chunk[at] == END_OF_FILE) {
            extent.is_whole = true;
            break;
        }
        if (size > length - at) {
            break;
        }
        extent.event_count += chunk[at] != TIMESTAMP && chunk[at] != ATTRIBUTE_LIST;
        at += size;
    }
    return extent;
}

bool rf_otf2_measure_events(const rf_file *file, uint64_t chunk_bytes, rf_otf2_extent *extent,
                            rf_error *error)
{
    *extent = (rf_otf2_extent){0};
    if (file->bytes < HEADER_BYTES) {
        return true;
    }
    uint64_t start = (file->bytes - HEADER_BYTES) / chunk_bytes * chunk_bytes;
    size_t length = RF_MIN(chunk_bytes, file->bytes - start);
    uint8_t *chunk = rf_allocate_pages(length);
    bool ok = rf_file_read(file, start, chunk, length, error);

    if (ok) {
        /* With no header to go by, reading stops at libotf2's first error. */
        *extent = chunk[0] == CHUNK_HEADER ? walk_chunk(chunk, length)
                                           : (rf_otf2_extent){start / 2, false};
        extent->event_count = RF_MIN(extent->event_count, file->bytes / 2);
    }
    free(chunk);
    return ok;
}

bool rf_otf2_has_ending(const char *path)
{
    uint8_t ending[2];
    rf_file file;
    rf_error ignored;
    bool ok = rf_file_open(&file, path, &ignored) && file.bytes >= HEADER_BYTES + sizeof ending &&
              rf_file_read(&file, file.bytes - sizeof ending, ending, sizeof ending, &ignored);

    rf_file_close(&file);
    return ok && ending[0] == END_OF_FILE && ending[1] == 1;
}

bool rf_otf2_holds_its_properties(rf_span anchor)
{
    const uint8_t *bytes = (const uint8_t *)anchor.start;
    size_t at = ANCHOR_TEXTS_AT;

    for (size_t i = 0; i < ANCHOR_TEXTS && at < anchor.length; i++) {
        at += strnlen(anchor.start + at, anchor.length - at) + 1;
    }
    if (anchor.length > ANCHOR_TEXTS_AT && bytes[ANCHOR_VERSION_AT] == 1) {
        return true;
    }
    return at + COUNT_BYTES <= anchor.length &&
           load_number(bytes + at, COUNT_BYTES, bytes[1] == LITTLE_ENDIAN_MARK) <= anchor.length;
}
