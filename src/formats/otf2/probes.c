#include "formats/otf2/probes.h"

#include "base/memory.h"

/* Keeps the ids of messages apart from those of requests, which are counters or addresses. */
#define MESSAGE_BIT (UINT64_C(1) << 63)

void rf_otf2_probes_release(rf_otf2_probes *probes)
{
    free(probes->items);
    rf_map_release(&probes->by_message);
    rf_map_release(&probes->by_request);
}

uint64_t rf_otf2_probes_request(const rf_otf2_probes *probes, uint64_t request)
{
    uint32_t place = rf_map_get(&probes->by_request, request);

    return place == RF_NONE ? request : probes->items[place].message.request;
}

static void remember(rf_otf2_probes *probes, uint64_t id, rf_otf2_probe probe)
{
    uint32_t place = rf_map_get(&probes->by_message, id);

    if (place == RF_NONE && probes->unused > 0) {
        place = probes->unused - 1;
        probes->unused = probes->items[place].next_unused;
    } else if (place == RF_NONE) {
        RF_RESERVE(probes->items, probes->capacity, probes->count + 1);
        place = (uint32_t)probes->count++;
    }
    probes->items[place] = probe;
    rf_map_put(&probes->by_message, id, place);
}

static void add_probe(rf_otf2_translator *self, rf_otf2_fields *fields, uint64_t time)
{
    uint32_t sender = rf_otf2_take_32(fields);
    uint32_t communicator = rf_otf2_take_communicator(self, fields);
    uint32_t tag = rf_otf2_take_32(fields);
    uint64_t id = rf_otf2_take_64(fields);
    bool is_matched = id != OTF2_UNDEFINED_UINT64;

    if (fields->is_malformed) {
        return;
    }
    rf_message message = {rf_otf2_world_rank(self, communicator, sender), tag, 0,
                          is_matched ? id ^ MESSAGE_BIT : RF_NO_REQUEST};

    rf_batch_add(&self->batch, RF_EVENT_PROBE, communicator, time)->message = message;
    if (is_matched) {
        rf_batch_add(&self->batch, RF_EVENT_RECEIVE_POST, RF_NONE, time)->message =
            (rf_message){-1, 0, 0, message.request};
        remember(&self->probes, id, (rf_otf2_probe){message, communicator});
    }
}

/* The sender stays unknown if another thread probed, or the probe was not recorded. */
static void add_receive(rf_otf2_translator *self, uint32_t place, uint64_t bytes, uint64_t time)
{
    rf_otf2_probes *probes = &self->probes;
    rf_otf2_probe probe = {{-1, 0, 0, RF_NO_REQUEST}, RF_NONE};

    if (place != RF_NONE) {
        probe = probes->items[place];
        probes->items[place].next_unused = probes->unused;
        probes->unused = place + 1;
    }
    probe.message.bytes = bytes;
    rf_batch_add(&self->batch, RF_EVENT_RECEIVE, probe.communicator, time)->message = probe.message;
}

void rf_otf2_probes_translate(rf_otf2_translator *self, uint8_t type, rf_otf2_fields *fields,
                              uint64_t time)
{
    rf_otf2_probes *probes = &self->probes;

    if (type == RF_OTF2_PROBE) {
        add_probe(self, fields, time);
        return;
    }
    uint64_t id = rf_otf2_take_64(fields);
    uint64_t request_or_bytes = rf_otf2_take_64(fields);

    if (fields->is_malformed) {
        return;
    }
    uint32_t place =
        rf_map_take(type == RF_OTF2_IMRECV ? &probes->by_request : &probes->by_message, id);

    if (type != RF_OTF2_IMRECV_REQUEST) {
        add_receive(self, place, request_or_bytes, time);
    } else if (place != RF_NONE) {
        rf_map_put(&probes->by_request, request_or_bytes, place);
    } else {
        self->unknown_records++;
    }
}
