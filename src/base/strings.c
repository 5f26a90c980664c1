#include "base/strings.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/utf8.h"

enum { BLOCK_BYTES = 16384 };

struct rf_string_block {
    struct rf_string_block *previous;
    size_t used;
    size_t capacity;
    char bytes[];
};

void rf_strings_release(rf_strings *strings)
{
    while (strings->blocks) {
        struct rf_string_block *block = strings->blocks;

        strings->blocks = block->previous;
        free(block);
    }
    rf_map_release(&strings->by_hash);
    free(strings->items);
    *strings = (rf_strings){0};
}

rf_span rf_strings_store(rf_strings *strings, rf_span text)
{
    struct rf_string_block *block = strings->blocks;

    if (!block || block->capacity - block->used <= text.length) {
        size_t capacity = RF_MAX(BLOCK_BYTES, text.length + 1);

        block = rf_allocate(1, sizeof *block + capacity);
        *block = (struct rf_string_block){strings->blocks, 0, capacity};
        strings->blocks = block;
    }
    char *copy = block->bytes + block->used;

    if (text.length > 0) {
        memcpy(copy, text.start, text.length);
    }
    copy[text.length] = '\0';
    block->used += text.length + 1;
    return (rf_span){copy, text.length};
}

/* Strings whose hashes collide take the following keys. `key` ends at the first free one. */
static uint32_t look_up(const rf_strings *strings, rf_span text, uint64_t *key)
{
    for (*key = rf_hash(text.start, text.length, 0);; ++*key) {
        uint32_t id = rf_map_get(&strings->by_hash, *key);

        if (id == RF_NONE) {
            return id;
        }
        rf_span stored = strings->items[id];
        if (stored.length == text.length &&
            (text.length == 0 || memcmp(stored.start, text.start, text.length) == 0)) {
            return id;
        }
    }
}

uint32_t rf_strings_find(const rf_strings *strings, rf_span text)
{
    uint64_t key;

    return look_up(strings, text, &key);
}

uint32_t rf_strings_add(rf_strings *strings, rf_span text)
{
    uint64_t key;
    uint32_t id = look_up(strings, text, &key);

    if (id == RF_NONE) {
        id = (uint32_t)strings->count++;
        RF_RESERVE(strings->items, strings->capacity, strings->count);
        strings->items[id] = rf_strings_store(strings, text);
        rf_map_put(&strings->by_hash, key, id);
    }
    return id;
}

uint32_t rf_strings_add_name(rf_strings *strings, rf_span name)
{
    name = rf_span_trim(name);
    if (rf_utf8_is_valid(name)) {
        return rf_strings_add(strings, name);
    }
    rf_buffer repaired = {0};

    rf_utf8_append_repaired(&repaired, name);
    uint32_t id = rf_strings_add(strings, rf_buffer_span(&repaired));
    rf_buffer_release(&repaired);
    return id;
}

const char *rf_strings_keep(rf_strings *strings, rf_span name)
{
    uint32_t id = rf_strings_add_name(strings, name);

    return strings->items[id].start;
}

const char *rf_strings_keep_text(rf_strings *strings, const char *name)
{
    return rf_strings_keep(strings, rf_span_of(name));
}
