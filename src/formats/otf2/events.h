/* Turns the records of one location into events. */
#ifndef RF_FORMATS_OTF2_EVENTS_H
#define RF_FORMATS_OTF2_EVENTS_H

#include "formats/common/batch.h"
#include "formats/otf2/encoding.h"
#include "formats/otf2/locals.h"
#include "formats/otf2/resolve.h"

/* The most that is taken from a record: a metric's id and count, and each value with its type. */
enum { RF_OTF2_MAX_FIELD_BYTES = 5 + 1 + UINT8_MAX * (1 + 9) };

/* A call stack of calling contexts, from the root. */
typedef struct {
    OTF2_CallingContextRef *items;
    size_t count;
    size_t capacity;
} rf_otf2_stack;

/* What a matched probe found. Its receive names neither peer nor communicator nor tag. */
typedef struct {
    rf_message message;
    uint32_t communicator;
    uint32_t next_unused;
} rf_otf2_probe;

/* The messages that probes have matched and no receive has completed. All zeros is none. */
typedef struct {
    rf_otf2_probe *items;
    size_t count;
    size_t capacity;
    uint32_t unused; /* a place plus one, or 0 */
    rf_map by_message;
    rf_map by_request;
} rf_otf2_probes;

/* The caller sets the first five members and zeroes the rest. */
typedef struct {
    rf_batch batch;
    const rf_otf2_catalog *catalog;
    const rf_otf2_locals *locals;
    const rf_trace *trace;
    int32_t rank;

    uint64_t unknown_records;   /* of types that the model has no event for */
    uint64_t undefined_records; /* that refer to something undefined */
    bool has_newer_records;
    rf_map sides; /* by inter-communicator: whether this rank is in its first group */
    rf_otf2_stack open;
    rf_otf2_stack wanted;
    rf_otf2_probes probes;
} rf_otf2_translator;

void rf_otf2_translator_release(rf_otf2_translator *translator);

/* False, with nothing added, if the fields are malformed. */
bool rf_otf2_translate(rf_otf2_translator *self, uint8_t type, rf_otf2_fields *fields,
                       uint64_t time);

/* Reads the field that names a communicator. Returns the trace's id, or RF_NONE. */
uint32_t rf_otf2_take_communicator(const rf_otf2_translator *self, rf_otf2_fields *fields);

/* Returns the world rank of a peer in one of the trace's communicators, or -1 if it is unknown. */
int32_t rf_otf2_world_rank(rf_otf2_translator *self, uint32_t id, uint32_t peer);

/* The same for the root of a collective. */
int32_t rf_otf2_world_root(rf_otf2_translator *self, uint32_t id, uint32_t root);

/* Adds an enter or leave of a region with a global id. */
static inline void rf_otf2_add_step(rf_otf2_translator *self, rf_event_kind kind, OTF2_RegionRef id,
                                    uint64_t time)
{
    uint32_t region = rf_otf2_region_of(self->catalog, id);

    if (region != RF_NONE) {
        rf_batch_add(&self->batch, kind, region, time);
    } else {
        self->undefined_records++;
    }
}

/* rf_otf2_translate() for an enter or leave whose one field has been read. */
static inline void rf_otf2_translate_step(rf_otf2_translator *self, uint8_t type, uint32_t local_id,
                                          uint64_t time)
{
    rf_otf2_add_step(self, type == RF_OTF2_ENTER ? RF_EVENT_ENTER : RF_EVENT_LEAVE,
                     rf_otf2_global_id(&self->locals->regions, local_id), time);
}

#endif
