/*
 * The checksums that docs/summary.md defines. HDF5 1.8's format has its own over groups and
 * attributes, but none over texts, nor over the index that says where each chunk lies.
 */
#ifndef RF_FORMATS_SUMMARY_CHECKSUM_H
#define RF_FORMATS_SUMMARY_CHECKSUM_H

#include "base/hash.h"
#include "base/text.h"

/* The attribute that holds them: of a dataset for its chunks, of the root for its texts. */
#define RF_CHECKSUMS "checksums"

static inline uint32_t rf_checksum_numbers(const void *values, size_t bytes)
{
    return (uint32_t)rf_hash(values, bytes, 0);
}

/* Adds a text to the checksum of those before it, which starts as 0. */
static inline uint32_t rf_checksum_text(uint32_t before, const char *text)
{
    return (uint32_t)rf_hash(text, strlen(text), before);
}

static inline uint32_t rf_checksum_attribute(const char *name, const char *text)
{
    return rf_checksum_text(rf_checksum_text(0, name), text);
}

/*
 * Returns whether the checksums cover an attribute. The command is left out, so that two summaries
 * of one run differ in nothing else.
 */
static inline bool rf_checksum_covers_attribute(const char *name)
{
    return strcmp(name, "command") != 0;
}

#endif
