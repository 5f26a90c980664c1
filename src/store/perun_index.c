#include "store/perun_index.h"

#include "base/buffer.h"
#include "store/digest.h"

static bool take(rf_span *rest, size_t bytes, const uint8_t **taken)
{
    if (rest->length < bytes) {
        return false;
    }
    *taken = (const uint8_t *)rest->start;
    *rest = rf_span_between(rest->start + bytes, rf_span_end(*rest));
    return true;
}

static bool take_number(rf_span *rest, bool is_big_endian, uint32_t *number)
{
    const uint8_t *bytes;

    if (!take(rest, sizeof *number, &bytes)) {
        return false;
    }
    *number = 0;
    for (size_t i = 0; i < sizeof *number; i++) {
        *number = *number << 8 | bytes[is_big_endian ? i : sizeof *number - 1 - i];
    }
    return true;
}

static bool take_entry(rf_span *rest, size_t string_count, rf_entries *entries)
{
    const uint8_t *hash;
    const uint8_t *name;
    uint32_t seconds;
    rf_buffer object = {0};

    if (!take_number(rest, false, &seconds) || !take(rest, RF_SHA1_DIGITS / 2, &hash) ||
        !take(rest, strnlen(rest->start, rest->length) + 1, &name)) {
        return false;
    }
    /* These repeat what the profile says. */
    for (size_t i = 0; i < string_count; i++) {
        const uint8_t *skipped;
        uint32_t length;

        if (!take_number(rest, false, &length) || !take(rest, length, &skipped)) {
            return false;
        }
    }
    for (size_t i = 0; i < RF_SHA1_DIGITS / 2; i++) {
        rf_buffer_print(&object, "%02x", hash[i]);
    }
    rf_entries_add(entries, (rf_entry){(const char *)name, "", rf_buffer_text(&object),
                                       seconds * INT64_C(1000000000)});
    rf_buffer_release(&object);
    return true;
}

static bool take_entries(rf_span rest, uint32_t count, size_t string_count, rf_entries *entries)
{
    bool ok = true;

    for (uint32_t i = 0; ok && i < count; i++) {
        ok = take_entry(&rest, string_count, entries);
    }
    if (!ok || rest.length > 0) {
        rf_entries_release(entries);
        return false;
    }
    return true;
}

bool rf_perun_index_parse(rf_span bytes, rf_entries *entries)
{
    enum { STRINGS_WITH_ARGUMENTS = 6, STRINGS_WITHOUT = 5 };
    uint32_t version;
    uint32_t count;

    if (!rf_span_skip(&bytes, RF_PERUN_INDEX_MAGIC) || bytes.length == 0) {
        return false;
    }
    bool is_big_endian = bytes.start[0] == 0;

    if (!take_number(&bytes, is_big_endian, &version) ||
        !take_number(&bytes, is_big_endian, &count)) {
        return false;
    }
    if (version == 1) {
        return take_entries(bytes, count, 0, entries);
    }
    /* Two layouts share this number. Only the right one ends exactly where the file does. */
    return version == 2 && (take_entries(bytes, count, STRINGS_WITH_ARGUMENTS, entries) ||
                            take_entries(bytes, count, STRINGS_WITHOUT, entries));
}
