/* Turns libotf2's callbacks for one location into events. */
#ifndef RF_FORMATS_OTF2_EVENTS_H
#define RF_FORMATS_OTF2_EVENTS_H

#include "formats/common/batch.h"
#include "formats/otf2/resolve.h"

/* A call stack of calling contexts, from the root. */
typedef struct {
    OTF2_CallingContextRef *items;
    size_t count;
    size_t capacity;
} rf_otf2_stack;

/* The callbacks' state. The caller sets the first four members and zeroes the rest. */
typedef struct {
    rf_batch batch;
    const rf_otf2_catalog *catalog;
    const rf_trace *trace;
    int32_t rank;

    uint64_t known_records;     /* that a callback saw */
    uint64_t undefined_records; /* that refer to something undefined */
    rf_map sides;               /* by inter-communicator: whether this rank is in its first group */
    rf_otf2_stack open;
    rf_otf2_stack wanted;
} rf_otf2_translator;

void rf_otf2_translator_release(rf_otf2_translator *translator);

/* The caller deletes them. */
OTF2_EvtReaderCallbacks *rf_otf2_create_callbacks(void);

#endif
