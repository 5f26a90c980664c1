/* The fixed-size records of a .trc file, in its four layouts. */
#ifndef RF_FORMATS_TAU_TRACE_RECORDS_H
#define RF_FORMATS_TAU_TRACE_RECORDS_H

#include "io/file.h"
#include "model/event.h"

/* The native 24-byte layout. */
typedef struct {
    int32_t id;
    uint16_t node;
    uint16_t thread;
    int64_t parameter;
    uint64_t time; /* microseconds since 1970 */
} rf_tau_record;

typedef struct {
    size_t record_bytes; /* 24 or 32 */
    bool is_swapped;
} rf_tau_layout;

enum { RF_TAU_LONGEST_RECORD = 32 };

#define RF_TAU_NATIVE_LAYOUT ((rf_tau_layout){sizeof(rf_tau_record), false})

/* From a file's first bytes. False unless they are the record that starts every trace. */
bool rf_tau_detect_layout(const void *start, size_t bytes, rf_tau_layout *layout);

/*
 * Reads `count` records from record number `first` on, and gives them the native layout.
 * `records` must have room for them in the file's layout.
 */
bool rf_tau_read_records(const rf_file *file, rf_tau_layout layout, uint64_t first, size_t count,
                         rf_tau_record *records, rf_error *error);

/* The parameter of a send or receive. Peers and tags wrap at 2^16, lengths at 2^26. */
rf_message rf_tau_unpack_message(int64_t parameter);
int64_t rf_tau_pack_message(rf_message message);

enum { RF_TAU_LARGEST_MESSAGE = (1 << 26) - 1 };

#endif
