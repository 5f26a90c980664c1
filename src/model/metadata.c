#include "model/metadata.h"

#include "base/memory.h"
#include "base/sort.h"

#include <string.h>

void rf_metadata_release(rf_metadata *metadata)
{
    free(metadata->items);
    *metadata = (rf_metadata){0};
}

void rf_metadata_add(rf_metadata *metadata, const char *key, const char *value)
{
    RF_RESERVE(metadata->items, metadata->capacity, metadata->count + 1);
    metadata->items[metadata->count++] = (rf_setting){key, value};
}

void rf_metadata_add_all(rf_metadata *metadata, const rf_metadata *more)
{
    for (size_t i = 0; i < more->count; i++) {
        rf_metadata_add(metadata, more->items[i].key, more->items[i].value);
    }
}

const char *rf_metadata_get(const rf_metadata *metadata, const char *key)
{
    for (size_t i = 0; i < metadata->count; i++) {
        if (strcmp(metadata->items[i].key, key) == 0) {
            return metadata->items[i].value;
        }
    }
    return "";
}

const char *rf_metadata_last(const rf_metadata *metadata, const char *key)
{
    for (size_t i = metadata->count; i-- > 0;) {
        if (strcmp(metadata->items[i].key, key) == 0) {
            return metadata->items[i].value;
        }
    }
    return NULL;
}

void rf_metadata_inherit(rf_metadata *metadata, const rf_metadata *common)
{
    size_t own_count = metadata->count;

    for (size_t i = 0; i < common->count; i++) {
        size_t own = 0;

        while (own < own_count && strcmp(metadata->items[own].key, common->items[i].key) != 0) {
            own++;
        }
        if (own == own_count) {
            rf_metadata_add(metadata, common->items[i].key, common->items[i].value);
        }
    }
}

const char *rf_metadata_take(rf_metadata *metadata, const char *key)
{
    const char *value = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < metadata->count; i++) {
        if (strcmp(metadata->items[i].key, key) == 0) {
            value = metadata->items[i].value;
        } else {
            metadata->items[kept++] = metadata->items[i];
        }
    }
    metadata->count = kept;
    return value;
}

int rf_setting_compare(const void *a, const void *b)
{
    const rf_setting *first = a;
    const rf_setting *second = b;
    int order = first->key == second->key ? 0 : strcmp(first->key, second->key);

    return order != 0 || first->value == second->value ? order
                                                       : strcmp(first->value, second->value);
}

void rf_metadata_sort(rf_metadata *metadata)
{
    rf_setting *items = metadata->items;
    size_t kept = 0;

    rf_sort(items, metadata->count, sizeof *items, rf_setting_compare);
    for (size_t i = 0; i < metadata->count; i++) {
        if (kept == 0 || rf_setting_compare(&items[kept - 1], &items[i]) != 0) {
            items[kept++] = items[i];
        }
    }
    metadata->count = kept;
}

void rf_metadata_pack(const rf_metadata *metadata, rf_buffer *out)
{
    rf_pack_size(out, metadata->count);
    for (size_t i = 0; i < metadata->count; i++) {
        rf_pack_text(out, metadata->items[i].key);
        rf_pack_text(out, metadata->items[i].value);
    }
}

void rf_metadata_unpack(rf_metadata *metadata, rf_span *packed, rf_strings *strings)
{
    for (size_t left = rf_unpack_size(packed); left > 0; left--) {
        const char *key = rf_strings_keep_text(strings, rf_unpack_text(packed));

        rf_metadata_add(metadata, key, rf_strings_keep_text(strings, rf_unpack_text(packed)));
    }
}
