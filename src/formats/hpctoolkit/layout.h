/* What the files of a database share: a header, a footer, and little-endian numbers at offsets. */
#ifndef RF_FORMATS_HPCTOOLKIT_LAYOUT_H
#define RF_FORMATS_HPCTOOLKIT_LAYOUT_H

#include "base/text.h"

#include <endian.h>
#include <stdint.h>

#define RF_HPCTOOLKIT_MAGIC "HPCTOOLKIT"

enum { RF_HPCTOOLKIT_HEADER_BYTES = 16, RF_HPCTOOLKIT_FOOTER_BYTES = 8 };

/* Whether `count` items of `size` bytes, from `offset` on, lie within `total` bytes. */
static inline bool rf_hpctoolkit_fits(uint64_t total, uint64_t offset, uint64_t count,
                                      uint64_t size)
{
    return offset <= total && size > 0 && count <= (total - offset) / size;
}

/* The unsigned number of `size` bytes at `offset`. It is 0, which means "none", beyond the end. */
static inline uint64_t rf_hpctoolkit_number(rf_span bytes, uint64_t offset, size_t size)
{
    uint64_t value = 0;

    if (offset <= bytes.length && size <= bytes.length - offset) {
        memcpy(&value, bytes.start + offset, size);
    }
    return le64toh(value);
}

/* The length and the offset of a section, as the file's header gives them. */
static inline uint64_t rf_hpctoolkit_section_bytes(rf_span header, size_t section)
{
    return rf_hpctoolkit_number(header, RF_HPCTOOLKIT_HEADER_BYTES + 16 * section, 8);
}

static inline uint64_t rf_hpctoolkit_section(rf_span header, size_t section)
{
    return rf_hpctoolkit_number(header, RF_HPCTOOLKIT_HEADER_BYTES + 16 * section + 8, 8);
}

/* Fails unless the file starts with the magic word, this tag of four letters, and version 4. */
bool rf_hpctoolkit_check_header(rf_span header, const char *tag, rf_error *damage);

#endif
