#include "formats/tau/trace/records.h"

#include <string.h>

enum { INIT_PARAMETER = 3 };

static uint64_t load(const char *at, size_t bytes, bool is_swapped)
{
    uint16_t two;
    uint32_t four;
    uint64_t eight;

    switch (bytes) {
    case sizeof two:
        memcpy(&two, at, sizeof two);
        return is_swapped ? __builtin_bswap16(two) : two;
    case sizeof four:
        memcpy(&four, at, sizeof four);
        return is_swapped ? __builtin_bswap32(four) : four;
    default:
        memcpy(&eight, at, sizeof eight);
        return is_swapped ? __builtin_bswap64(eight) : eight;
    }
}

/* In both sizes, the parameter and the time are the last 16 bytes. */
static rf_tau_record convert(const char *raw, rf_tau_layout layout)
{
    size_t id_bytes = layout.record_bytes == sizeof(rf_tau_record) ? 4 : 8;

    return (rf_tau_record){
        .id = (int32_t)load(raw, id_bytes, layout.is_swapped),
        .node = (uint16_t)load(raw + id_bytes, 2, layout.is_swapped),
        .thread = (uint16_t)load(raw + id_bytes + 2, 2, layout.is_swapped),
        .parameter = (int64_t)load(raw + layout.record_bytes - 16, 8, layout.is_swapped),
        .time = load(raw + layout.record_bytes - 8, 8, layout.is_swapped),
    };
}

static bool starts_trace(const void *start, size_t bytes, rf_tau_layout layout)
{
    if (bytes < layout.record_bytes || convert(start, layout).parameter != INIT_PARAMETER) {
        return false;
    }
    /* A short record stamped at 3 us also has a 3 there, but then no long id fits 32 bits. */
    return layout.record_bytes == sizeof(rf_tau_record) ||
           load(start, 8, layout.is_swapped) <= INT32_MAX;
}

bool rf_tau_detect_layout(const void *start, size_t bytes, rf_tau_layout *layout)
{
    /* Long ones first: there, node 3 and thread 0 read as the parameter of a short record. */
    static const rf_tau_layout layouts[] = {{32, false}, {32, true}, {24, false}, {24, true}};

    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        if (starts_trace(start, bytes, layouts[i])) {
            *layout = layouts[i];
            return true;
        }
    }
    return false;
}

bool rf_tau_read_records(const rf_file *file, rf_tau_layout layout, uint64_t first, size_t count,
                         rf_tau_record *records, rf_error *error)
{
    if (!rf_file_read(file, first * layout.record_bytes, records, count * layout.record_bytes,
                      error)) {
        return false;
    }
    if (layout.is_swapped || layout.record_bytes != sizeof *records) {
        for (size_t i = 0; i < count; i++) {
            records[i] = convert((const char *)records + i * layout.record_bytes, layout);
        }
    }
    return true;
}

rf_message rf_tau_unpack_message(int64_t parameter)
{
    uint64_t bits = (uint64_t)parameter;

    return (rf_message){
        .peer = (int32_t)((bits >> 56) << 8 | (bits >> 24 & 0xFF)),
        .tag = (uint32_t)((bits >> 48 & 0xFF) << 8 | (bits >> 16 & 0xFF)),
        .bytes = (bits >> 32 & 0x3FF) << 16 | (bits & 0xFFFF),
        .request = RF_NO_REQUEST,
    };
}

int64_t rf_tau_pack_message(rf_message message)
{
    uint64_t peer = (uint16_t)message.peer;
    uint64_t tag = (uint16_t)message.tag;
    uint64_t low = (peer & 0xFF) << 24 | (tag & 0xFF) << 16 | (message.bytes & 0xFFFF);
    uint64_t high = (peer >> 8) << 24 | (tag >> 8) << 16 | (message.bytes >> 16 & 0x3FF);

    return (int64_t)(high << 32 | low);
}
