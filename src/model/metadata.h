/* Keys and values that describe a location. The strings belong to the profile or trace. */
#ifndef RF_MODEL_METADATA_H
#define RF_MODEL_METADATA_H

#include "base/buffer.h"
#include "base/strings.h"

/* The key under which `record` notes the number of ranks that the launcher started. */
#define RF_WORLD_SIZE_KEY "world_size"

/* The key for the number of ranks that a trace says its run had, whether traced or not. */
#define RF_STATED_RANKS_KEY "World Size"

typedef struct {
    const char *key;
    const char *value;
} rf_setting;

/* All zeros is an empty list. */
typedef struct {
    rf_setting *items;
    size_t count;
    size_t capacity;
} rf_metadata;

void rf_metadata_release(rf_metadata *metadata);
void rf_metadata_add(rf_metadata *metadata, const char *key, const char *value);
void rf_metadata_add_all(rf_metadata *metadata, const rf_metadata *more);

/* The first value of `key`, or "". */
const char *rf_metadata_get(const rf_metadata *metadata, const char *key);

/* The last value of `key`, or NULL. */
const char *rf_metadata_last(const rf_metadata *metadata, const char *key);

/* Adds the settings of `common` whose keys `metadata` lacks. */
void rf_metadata_inherit(rf_metadata *metadata, const rf_metadata *common);

/* Removes every setting of `key`. Returns the last of their values, or NULL. */
const char *rf_metadata_take(rf_metadata *metadata, const char *key);

/* Sorts by key and then by value, and removes duplicates. */
void rf_metadata_sort(rf_metadata *metadata);
int rf_setting_compare(const void *a, const void *b);

void rf_metadata_pack(const rf_metadata *metadata, rf_buffer *out);

/* Adds the packed settings, keeping their texts in `strings`. */
void rf_metadata_unpack(rf_metadata *metadata, rf_span *packed, rf_strings *strings);

#endif
