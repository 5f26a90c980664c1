#include "formats/otf2/archive.h"

#include "base/memory.h"
#include "formats/otf2/library.h"

/* libotf2 fixes the callbacks' parameters, most of which are of no use here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Every location clears a chunk, and so does every reader of it. */
#define EVENT_CHUNK_BYTES OTF2_CHUNK_SIZE_MIN

static OTF2_FlushType flush_while_sound(void *state, OTF2_FileType type, OTF2_LocationRef location,
                                        void *caller, bool is_final)
{
    return ((const rf_otf2_archive *)state)->fault == OTF2_SUCCESS ? OTF2_FLUSH : OTF2_NO_FLUSH;
}

/* Refusing a second chunk makes the library write the first. */
static void *lend_chunk(void *state, OTF2_FileType type, OTF2_LocationRef location, void **lent,
                        uint64_t bytes)
{
    if (*lent) {
        return NULL;
    }
    *lent = rf_allocate(bytes, 1);
    return *lent;
}

static void take_chunk_back(void *state, OTF2_FileType type, OTF2_LocationRef location, void **lent,
                            bool is_final)
{
    free(*lent);
    *lent = NULL;
}

static const rf_comm *comm_of(void *state)
{
    return ((const rf_otf2_archive *)state)->comm;
}

static OTF2_CallbackCode get_size(void *state, OTF2_CollectiveContext *context, uint32_t *size)
{
    *size = (uint32_t)rf_comm_size(comm_of(state));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode get_rank(void *state, OTF2_CollectiveContext *context, uint32_t *rank)
{
    *rank = (uint32_t)rf_comm_process(comm_of(state));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode barrier(void *state, OTF2_CollectiveContext *context)
{
    rf_comm_any(comm_of(state), false);
    return OTF2_CALLBACK_SUCCESS;
}

static size_t size_of(OTF2_Type type)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return 1;
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        return 2;
    case OTF2_TYPE_UINT32:
    case OTF2_TYPE_INT32:
    case OTF2_TYPE_FLOAT:
        return 4;
    default:
        return 8;
    }
}

static OTF2_CallbackCode broadcast(void *state, OTF2_CollectiveContext *context, void *data,
                                   uint32_t count, OTF2_Type type, uint32_t root)
{
    rf_comm_broadcast(comm_of(state), root, data, count * size_of(type));
    return OTF2_CALLBACK_SUCCESS;
}

/* The library insists on gathers and scatters, but calls them only to pack files with SIONlib. */
static OTF2_CallbackCode refuse_even(void *state, OTF2_CollectiveContext *context, const void *in,
                                     void *out, uint32_t count, OTF2_Type type, uint32_t root)
{
    return OTF2_CALLBACK_ERROR;
}

static OTF2_CallbackCode refuse_gatherv(void *state, OTF2_CollectiveContext *context,
                                        const void *in, uint32_t count, void *out,
                                        const uint32_t *counts, OTF2_Type type, uint32_t root)
{
    return OTF2_CALLBACK_ERROR;
}

static OTF2_CallbackCode refuse_scatterv(void *state, OTF2_CollectiveContext *context,
                                         const void *in, const uint32_t *counts, void *out,
                                         uint32_t count, OTF2_Type type, uint32_t root)
{
    return OTF2_CALLBACK_ERROR;
}

bool rf_otf2_archive_open(rf_otf2_archive *archive, const rf_comm *comm, const char *directory,
                          rf_error *error)
{
    static const OTF2_FlushCallbacks flushing = {flush_while_sound, NULL};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    static const OTF2_CollectiveCallbacks collectives = {
        .otf2_get_size = get_size,
        .otf2_get_rank = get_rank,
        .otf2_barrier = barrier,
        .otf2_bcast = broadcast,
        .otf2_gather = refuse_even,
        .otf2_gatherv = refuse_gatherv,
        .otf2_scatter = refuse_even,
        .otf2_scatterv = refuse_scatterv,
    };

    rf_otf2_capture_errors();
    OTF2_Archive *handle =
        OTF2_Archive_Open(directory, RF_OTF2_ARCHIVE_NAME, OTF2_FILEMODE_WRITE, EVENT_CHUNK_BYTES,
                          OTF2_UNDEFINED_UINT64, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);

    *archive = (rf_otf2_archive){handle, comm, directory};
    rf_otf2_check(archive, OTF2_Archive_SetFlushCallbacks(handle, &flushing, archive));
    rf_otf2_check(archive, OTF2_Archive_SetMemoryCallbacks(handle, &memory, NULL));
    rf_otf2_check(archive, OTF2_Archive_SetCreator(handle, "rankfold " RANKFOLD_VERSION));
    if (!rf_comm_agree(comm, rf_otf2_archive_is_sound(archive, error), error)) {
        return false;
    }
    rf_otf2_check(archive,
                  OTF2_Archive_SetCollectiveCallbacks(handle, &collectives, archive, NULL, NULL));
    return rf_comm_agree(comm, rf_otf2_archive_is_sound(archive, error), error);
}

OTF2_EvtWriter *rf_otf2_open_events(rf_otf2_archive *archive, OTF2_LocationRef location)
{
    OTF2_EvtWriter *records = OTF2_Archive_GetEvtWriter(archive->handle, location);

    rf_otf2_check(archive, records ? OTF2_SUCCESS : OTF2_ERROR_FILE_CAN_NOT_OPEN);
    return records;
}

/* When it cannot write the end of a file, libotf2 complains but returns success. */
static void check_closing(rf_otf2_archive *archive, OTF2_ErrorCode result)
{
    rf_otf2_check(archive, *rf_otf2_complaint() ? OTF2_ERROR_FILE_INTERACTION : result);
}

uint64_t rf_otf2_close_events(rf_otf2_archive *archive, OTF2_EvtWriter *records)
{
    uint64_t count = 0;

    if (records) {
        rf_otf2_check(archive, OTF2_EvtWriter_GetNumberOfEvents(records, &count));
        rf_otf2_capture_errors(); /* forgets what it said about a damaged input */
        check_closing(archive, OTF2_Archive_CloseEvtWriter(archive->handle, records));
    }
    return count;
}

void rf_otf2_close_definitions(rf_otf2_archive *archive, OTF2_DefWriter *definitions)
{
    check_closing(archive, OTF2_Archive_CloseDefWriter(archive->handle, definitions));
}

bool rf_otf2_archive_is_sound(const rf_otf2_archive *archive, rf_error *error)
{
    const char *cause = rf_otf2_complaint();

    return archive->fault == OTF2_SUCCESS ||
           rf_fail(error, "%s: cannot write: %s; check the free space and quota there",
                   archive->directory, *cause ? cause : OTF2_Error_GetDescription(archive->fault));
}

bool rf_otf2_archive_close(rf_otf2_archive *archive, bool ok, rf_error *error)
{
    /* After a failed write libotf2 3.0 holds a freed buffer, and closing would crash on it. */
    if (rf_comm_any(archive->comm, archive->fault != OTF2_SUCCESS)) {
        return ok && rf_comm_agree(archive->comm, rf_otf2_archive_is_sound(archive, error), error);
    }
    check_closing(archive, OTF2_Archive_Close(archive->handle));
    return ok && rf_otf2_archive_is_sound(archive, error);
}
