/* otf2-empty-loop ANCHOR: reads an archive through libotf2, location by location, with callbacks
 * that do nothing. It is what any single-core tool built on the library must spend. */
#include <err.h>
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

/* The library dictates the parameters of the callbacks, and ignoring them is the point. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

struct locations {
    OTF2_LocationRef *ids;
    uint64_t count;
    uint64_t capacity;
};

static void check(OTF2_ErrorCode code)
{
    if (code != OTF2_SUCCESS) {
        errx(EXIT_FAILURE, "cannot read the archive: %s", OTF2_Error_GetDescription(code));
    }
}

static void *require(void *handle, const char *what)
{
    if (handle == NULL) {
        errx(EXIT_FAILURE, "cannot get %s", what);
    }
    return handle;
}

static OTF2_CallbackCode add_location(void *context, OTF2_LocationRef id, OTF2_StringRef name,
                                      OTF2_LocationType type, uint64_t events,
                                      OTF2_LocationGroupRef group)
{
    struct locations *locations = context;
    if (locations->count == locations->capacity) {
        errx(EXIT_FAILURE, "the archive defines more locations than its anchor says");
    }
    locations->ids[locations->count++] = id;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode ignore_region(OTF2_LocationRef location, OTF2_TimeStamp time,
                                       uint64_t position, void *context,
                                       OTF2_AttributeList *attributes, OTF2_RegionRef region)
{
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode ignore_message(OTF2_LocationRef location, OTF2_TimeStamp time,
                                        uint64_t position, void *context,
                                        OTF2_AttributeList *attributes, uint32_t peer,
                                        OTF2_CommRef communicator, uint32_t tag, uint64_t bytes)
{
    return OTF2_CALLBACK_SUCCESS;
}

static struct locations list_locations(OTF2_Reader *reader)
{
    struct locations locations = {0};
    check(OTF2_Reader_GetNumberOfLocations(reader, &locations.capacity));
    locations.ids = require(calloc(locations.capacity + 1, sizeof *locations.ids), "memory");

    OTF2_GlobalDefReader *definitions =
        require(OTF2_Reader_GetGlobalDefReader(reader), "the global definitions");
    OTF2_GlobalDefReaderCallbacks *callbacks =
        require(OTF2_GlobalDefReaderCallbacks_New(), "memory");
    check(OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, add_location));
    check(OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, &locations));
    uint64_t count = 0;
    check(OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count));
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    return locations;
}

static OTF2_EvtReaderCallbacks *create_empty_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = require(OTF2_EvtReaderCallbacks_New(), "memory");
    check(OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, ignore_region));
    check(OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, ignore_region));
    check(OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, ignore_message));
    check(OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, ignore_message));
    return callbacks;
}

static uint64_t read_location(OTF2_Reader *reader, OTF2_LocationRef location,
                              const OTF2_EvtReaderCallbacks *callbacks)
{
    /* Local definitions turn on id mapping and clock correction, which a real reader needs. */
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(reader, location);
    if (definitions != NULL) {
        uint64_t definition_count = 0;
        check(OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &definition_count));
        check(OTF2_Reader_CloseDefReader(reader, definitions));
    }

    OTF2_EvtReader *events =
        require(OTF2_Reader_GetEvtReader(reader, location), "the events of a location");
    uint64_t event_count = 0;
    check(OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, NULL));
    check(OTF2_Reader_ReadAllLocalEvents(reader, events, &event_count));
    check(OTF2_Reader_CloseEvtReader(reader, events));
    return event_count;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: otf2-empty-loop ANCHOR\n", stderr);
        return 2;
    }
    OTF2_Reader *reader = require(OTF2_Reader_Open(argv[1]), argv[1]);
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader));
    struct locations locations = list_locations(reader);
    for (uint64_t i = 0; i < locations.count; i++) {
        check(OTF2_Reader_SelectLocation(reader, locations.ids[i]));
    }
    check(OTF2_Reader_OpenDefFiles(reader));
    check(OTF2_Reader_OpenEvtFiles(reader));

    OTF2_EvtReaderCallbacks *callbacks = create_empty_callbacks();
    uint64_t events = 0;
    for (uint64_t i = 0; i < locations.count; i++) {
        events += read_location(reader, locations.ids[i], callbacks);
    }
    printf("%" PRIu64 " locations, %" PRIu64 " events\n", locations.count, events);

    OTF2_EvtReaderCallbacks_Delete(callbacks);
    check(OTF2_Reader_CloseDefFiles(reader));
    check(OTF2_Reader_CloseEvtFiles(reader));
    check(OTF2_Reader_Close(reader));
    free(locations.ids);
    return EXIT_SUCCESS;
}
