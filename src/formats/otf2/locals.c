#include "formats/otf2/locals.h"

#include "base/memory.h"

static void add_pair(uint64_t local_id, uint64_t global_id, void *state)
{
    rf_otf2_mapping *mapping = state;

    if (local_id == mapping->count && mapping->dense_count == mapping->count) {
        mapping->dense_count++;
    } else {
        rf_map_put(&mapping->positions, local_id, (uint32_t)mapping->count);
    }
    RF_RESERVE(mapping->global_ids, mapping->capacity, mapping->count + 1);
    mapping->global_ids[mapping->count++] = (uint32_t)global_id;
}

/* NULL for a kind of id that we do not take from events. */
static rf_otf2_mapping *mapping_for(rf_otf2_locals *locals, OTF2_MappingType type)
{
    switch (type) {
    case OTF2_MAPPING_REGION:
        return &locals->regions;
    case OTF2_MAPPING_COMM:
        return &locals->comms;
    case OTF2_MAPPING_METRIC:
        return &locals->metrics;
    case OTF2_MAPPING_CALLING_CONTEXT:
        return &locals->contexts;
    case OTF2_MAPPING_RMA_WIN:
        return &locals->windows;
    case OTF2_MAPPING_GROUP:
        return &locals->groups;
    default:
        return NULL;
    }
}

static OTF2_CallbackCode on_mapping(void *state, OTF2_MappingType type, const OTF2_IdMap *map)
{
    rf_otf2_mapping *mapping = mapping_for(state, type);

    if (!mapping) {
        return OTF2_CALLBACK_SUCCESS;
    }
    /* A second table of a kind is damage, which libotf2 notices only after this call. */
    if (mapping->count > 0) {
        return OTF2_CALLBACK_INTERRUPT;
    }
    OTF2_IdMap_Traverse(map, add_pair, mapping);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock_offset(void *state, OTF2_TimeStamp time, int64_t offset,
                                         double deviation)
{
    rf_otf2_locals *locals = state;

    (void)deviation;
    if (locals->offset_count > 0) {
        rf_otf2_clock_offset *previous = &locals->offsets[locals->offset_count - 1];

        /* Damage, which libotf2 notices only after this call. */
        if (time <= previous->time) {
            return OTF2_CALLBACK_INTERRUPT;
        }
        /* Unsigned, since corrupt offsets may overflow. */
        int64_t change = (int64_t)((uint64_t)offset - (uint64_t)previous->offset);

        previous->slope = (double)change / (double)(time - previous->time);
    }
    RF_RESERVE(locals->offsets, locals->offset_capacity, locals->offset_count + 1);
    locals->offsets[locals->offset_count++] = (rf_otf2_clock_offset){time, offset, 0};
    return OTF2_CALLBACK_SUCCESS;
}

bool rf_otf2_locals_read(rf_otf2_locals *locals, OTF2_Reader *archive, OTF2_LocationRef location)
{
    OTF2_DefReader *reader = OTF2_Reader_GetDefReader(archive, location);
    uint64_t count;

    if (!reader) {
        return false;
    }
    OTF2_DefReaderCallbacks *callbacks = OTF2_DefReaderCallbacks_New();

    OTF2_DefReaderCallbacks_SetMappingTableCallback(callbacks, on_mapping);
    OTF2_DefReaderCallbacks_SetClockOffsetCallback(callbacks, on_clock_offset);
    OTF2_Reader_RegisterDefCallbacks(archive, reader, callbacks, locals);
    OTF2_DefReaderCallbacks_Delete(callbacks);

    bool ok = OTF2_Reader_ReadAllLocalDefinitions(archive, reader, &count) == OTF2_SUCCESS;

    OTF2_Reader_CloseDefReader(archive, reader);
    return ok;
}

static void release_mapping(rf_otf2_mapping *mapping)
{
    free(mapping->global_ids);
    rf_map_release(&mapping->positions);
}

void rf_otf2_locals_release(rf_otf2_locals *locals)
{
    release_mapping(&locals->regions);
    release_mapping(&locals->comms);
    release_mapping(&locals->metrics);
    release_mapping(&locals->contexts);
    release_mapping(&locals->windows);
    release_mapping(&locals->groups);
    free(locals->offsets);
    *locals = (rf_otf2_locals){0};
}

rf_otf2_clock rf_otf2_clock_of(const rf_otf2_locals *locals)
{
    bool has_effect = false;

    for (size_t i = 0; i < locals->offset_count; i++) {
        has_effect |= locals->offsets[i].offset != 0;
    }
    /* libotf2 ignores a single offset. */
    if (!has_effect || locals->offset_count < 2) {
        return (rf_otf2_clock){0};
    }
    return (rf_otf2_clock){locals->offsets, &locals->offsets[locals->offset_count - 1]};
}
