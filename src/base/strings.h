/* A pool that keeps each distinct string once, numbered from 0, at an address that never moves. */
#ifndef RF_BASE_STRINGS_H
#define RF_BASE_STRINGS_H

#include "base/map.h"
#include "base/text.h"

/* All zeros is an empty pool. */
typedef struct {
    rf_span *items; /* each is followed by a NUL */
    size_t count;
    size_t capacity;
    rf_map by_hash;
    struct rf_string_block *blocks;
} rf_strings;

void rf_strings_release(rf_strings *strings);

/* These two use the bytes exactly as given. */
uint32_t rf_strings_add(rf_strings *strings, rf_span text);
uint32_t rf_strings_find(const rf_strings *strings, rf_span text); /* RF_NONE if absent */

/* Adds a name that comes from a file. It trims outer blanks and repairs what is not UTF-8. */
uint32_t rf_strings_add_name(rf_strings *strings, rf_span name);

/* These add a name as rf_strings_add_name() does, and return the pool's own copy. */
const char *rf_strings_keep(rf_strings *strings, rf_span name);
const char *rf_strings_keep_text(rf_strings *strings, const char *name);

/* Stores a copy that gets no id, for text that will never be looked up. */
rf_span rf_strings_store(rf_strings *strings, rf_span text);

#endif
