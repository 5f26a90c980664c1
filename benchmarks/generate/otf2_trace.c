/* An OTF2 archive laid out like Score-P's: a process and a master thread for each rank. */
#include <err.h>
#include <otf2/otf2.h>
#include <stdlib.h>

#include "kinds.h"
#include "support.h"
#include "timeline.h"

enum { CHUNK_BYTES = 1 << 20, TICKS_PER_SECOND = 1000000000 };
enum { GROUP_MPI_LOCATIONS, GROUP_WORLD };
enum { COMMUNICATOR_WORLD };
enum { MACHINE, FIRST_HOST };

/* The first strings, so that events can name the program before any string is written. */
enum { STRING_EMPTY, STRING_PROGRAM };

#define START_TICKS (START_SECONDS * TICKS_PER_SECOND)

struct archive {
    const struct program *program;
    OTF2_Archive *handle;
    OTF2_EvtWriter *events; /* of the rank being written */
    OTF2_GlobalDefWriter *definitions;
    OTF2_StringRef string_count;
    uint64_t *event_counts; /* by rank */
    uint64_t length_ns;
};

static void check(OTF2_ErrorCode code)
{
    if (code != OTF2_SUCCESS) {
        errx(EXIT_FAILURE, "cannot write the OTF2 archive: %s", OTF2_Error_GetDescription(code));
    }
}

static void *require(void *handle)
{
    if (handle == NULL) {
        errx(EXIT_FAILURE, "cannot create a file of the OTF2 archive");
    }
    return handle;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_last)
{
    (void)context;
    (void)type;
    (void)location;
    (void)caller;
    (void)is_last;
    return OTF2_FLUSH;
}

/* The process is no region in OTF2, and region ids must start at 0. */
static OTF2_RegionRef region_id(uint32_t region)
{
    return region - REGION_MAIN;
}

static void write_event(void *context, const struct event *event)
{
    struct archive *archive = context;
    OTF2_EvtWriter *writer = archive->events;
    OTF2_TimeStamp time = START_TICKS + event->time_ns;
    if (event->time_ns > archive->length_ns) {
        archive->length_ns = event->time_ns;
    }
    switch (event->kind) {
    case EVENT_ENTER:
        if (event->region == REGION_PROCESS) {
            check(OTF2_EvtWriter_ProgramBegin(writer, NULL, time, STRING_PROGRAM, 0, NULL));
        } else {
            check(OTF2_EvtWriter_Enter(writer, NULL, time, region_id(event->region)));
        }
        break;
    case EVENT_LEAVE:
        if (event->region == REGION_PROCESS) {
            check(OTF2_EvtWriter_ProgramEnd(writer, NULL, time, 0));
        } else {
            check(OTF2_EvtWriter_Leave(writer, NULL, time, region_id(event->region)));
        }
        break;
    case EVENT_SEND:
        check(OTF2_EvtWriter_MpiSend(writer, NULL, time, event->peer, COMMUNICATOR_WORLD,
                                     event->tag, event->bytes));
        break;
    case EVENT_RECEIVE:
        check(OTF2_EvtWriter_MpiRecv(writer, NULL, time, event->peer, COMMUNICATOR_WORLD,
                                     event->tag, event->bytes));
        break;
    }
}

static void write_events(struct archive *archive)
{
    const struct options *options = &archive->program->options;
    struct timeline *timeline =
        timeline_create(archive->program, options->records / options->ranks);
    check(OTF2_Archive_OpenEvtFiles(archive->handle));
    for (uint32_t rank = 0; rank < options->ranks; rank++) {
        archive->events = require(OTF2_Archive_GetEvtWriter(archive->handle, rank));
        timeline_play(timeline, rank, write_event, archive);
        check(OTF2_EvtWriter_GetNumberOfEvents(archive->events, &archive->event_counts[rank]));
        check(OTF2_Archive_CloseEvtWriter(archive->handle, archive->events));
    }
    check(OTF2_Archive_CloseEvtFiles(archive->handle));
    timeline_destroy(timeline);
}

/* Events already hold global ids and times, but readers expect these files even when empty. */
static void write_local_definitions(struct archive *archive)
{
    check(OTF2_Archive_OpenDefFiles(archive->handle));
    for (uint32_t rank = 0; rank < archive->program->options.ranks; rank++) {
        OTF2_DefWriter *writer = require(OTF2_Archive_GetDefWriter(archive->handle, rank));
        check(OTF2_Archive_CloseDefWriter(archive->handle, writer));
    }
    check(OTF2_Archive_CloseDefFiles(archive->handle));
}

static OTF2_StringRef define_string(struct archive *archive, const char *text)
{
    check(OTF2_GlobalDefWriter_WriteString(archive->definitions, archive->string_count, text));
    return archive->string_count++;
}

static void define_regions(struct archive *archive)
{
    const struct program *program = archive->program;
    OTF2_StringRef source_file = define_string(archive, "simulate.c");
    OTF2_StringRef mpi = define_string(archive, "MPI");
    check(OTF2_GlobalDefWriter_WriteParadigm(archive->definitions, OTF2_PARADIGM_MPI, mpi,
                                             OTF2_PARADIGM_CLASS_PROCESS));
    for (uint32_t region = REGION_MAIN; region < program->region_count; region++) {
        OTF2_StringRef name = define_string(archive, program->region_names[region]);
        bool is_mpi = region_is_mpi(region);
        bool is_message = region == REGION_SEND || region == REGION_RECEIVE;
        uint32_t line = is_mpi ? 0 : 20 * region;
        check(OTF2_GlobalDefWriter_WriteRegion(
            archive->definitions, region_id(region), name, name, STRING_EMPTY,
            is_message ? OTF2_REGION_ROLE_POINT2POINT : OTF2_REGION_ROLE_FUNCTION,
            is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER, OTF2_REGION_FLAG_NONE,
            is_mpi ? mpi : source_file, line, line));
    }
}

static void define_hosts(struct archive *archive)
{
    OTF2_StringRef cluster = define_string(archive, "cluster");
    OTF2_StringRef machine = define_string(archive, "machine");
    OTF2_StringRef node = define_string(archive, "node");
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(archive->definitions, MACHINE, cluster, machine,
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    for (uint32_t host = 0; host * RANKS_PER_HOST < archive->program->options.ranks; host++) {
        char *name = format_text(HOST_NAME_FORMAT, host);
        check(OTF2_GlobalDefWriter_WriteSystemTreeNode(
            archive->definitions, FIRST_HOST + host, define_string(archive, name), node, MACHINE));
        free(name);
    }
}

static void define_ranks(struct archive *archive)
{
    uint32_t ranks = archive->program->options.ranks;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        char *name = format_text("MPI Rank %u", rank);
        check(OTF2_GlobalDefWriter_WriteLocationGroup(
            archive->definitions, rank, define_string(archive, name),
            OTF2_LOCATION_GROUP_TYPE_PROCESS, FIRST_HOST + rank / RANKS_PER_HOST,
            OTF2_UNDEFINED_LOCATION_GROUP));
        free(name);
    }
    OTF2_StringRef thread = define_string(archive, "Master thread");
    for (uint32_t rank = 0; rank < ranks; rank++) {
        check(OTF2_GlobalDefWriter_WriteLocation(archive->definitions, rank, thread,
                                                 OTF2_LOCATION_TYPE_CPU_THREAD,
                                                 archive->event_counts[rank], rank));
    }
}

static void define_world(struct archive *archive)
{
    /* A master thread's location id is its rank, so one list serves both groups. */
    uint32_t ranks = archive->program->options.ranks;
    uint64_t *members = allocate(ranks, sizeof *members);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        members[rank] = rank;
    }
    check(OTF2_GlobalDefWriter_WriteGroup(archive->definitions, GROUP_MPI_LOCATIONS, STRING_EMPTY,
                                          OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                          OTF2_GROUP_FLAG_NONE, ranks, members));
    check(OTF2_GlobalDefWriter_WriteGroup(archive->definitions, GROUP_WORLD, STRING_EMPTY,
                                          OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                          OTF2_GROUP_FLAG_NONE, ranks, members));
    check(OTF2_GlobalDefWriter_WriteComm(archive->definitions, COMMUNICATOR_WORLD,
                                         define_string(archive, "MPI_COMM_WORLD"), GROUP_WORLD,
                                         OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    free(members);
}

static void write_global_definitions(struct archive *archive)
{
    archive->definitions = require(OTF2_Archive_GetGlobalDefWriter(archive->handle));
    check(OTF2_GlobalDefWriter_WriteClockProperties(archive->definitions, TICKS_PER_SECOND,
                                                    START_TICKS, archive->length_ns, START_TICKS));
    define_string(archive, "");
    define_string(archive, archive->program->region_names[REGION_PROCESS]);
    define_regions(archive);
    define_hosts(archive);
    define_ranks(archive);
    define_world(archive);
}

void write_otf2_trace(const struct program *program, const char *directory)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    struct archive archive = {
        .program = program,
        .handle =
            require(OTF2_Archive_Open(directory, "traces", OTF2_FILEMODE_WRITE, CHUNK_BYTES,
                                      CHUNK_BYTES, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)),
        .event_counts = allocate(program->options.ranks, sizeof *archive.event_counts),
    };
    check(OTF2_Archive_SetFlushCallbacks(archive.handle, &flushing, NULL));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive.handle));
    check(OTF2_Archive_SetCreator(archive.handle, "rankfold-generate"));

    write_events(&archive);
    write_local_definitions(&archive);
    write_global_definitions(&archive);

    check(OTF2_Archive_Close(archive.handle));
    free(archive.event_counts);
}
