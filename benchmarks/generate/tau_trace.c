/* tautrace.N.0.0.trc and events.N.edf, as TAU writes them with a buffer that never fills.
 * There are thus no FLUSH records, on which TAU's own trace2profile crashes. */
#include <err.h>
#include <stdlib.h>

#include "kinds.h"
#include "random.h"
#include "support.h"
#include "tau_common.h"
#include "timeline.h"

enum {
    ID_INIT = 60000,
    ID_CLOSE = 60003,
    ID_WALL_CLOCK = 60005,
    ID_SEND = 60007,
    ID_RECEIVE = 60008,
    /* TAU keeps ids from 60000 and from 70000 for itself. */
    RESERVED_IDS = 20000,
    MAX_RANKS = 65536,
    FRAME_RECORDS = 4, /* two at each end of a file */
    RECORDS_PER_TRIGGER = 3,
};

static const char *const TRACER_EVENTS[] = {
    "60000 TRACER 0 \"EV_INIT\" none",           "60001 TRACER 0 \"FLUSH\" EntryExit",
    "60003 TRACER 0 \"FLUSH_CLOSE\" none",       "60004 TRACER 0 \"FLUSH_INITM\" none",
    "60005 TRACER 0 \"WALL_CLOCK\" none",        "60006 TRACER 0 \"CONT_EVENT\" none",
    "60007 TAU_MESSAGE -7 \"MESSAGE_SEND\" par", "60008 TAU_MESSAGE -8 \"MESSAGE_RECV\" par",
};

struct record {
    uint32_t id;
    uint16_t node;
    uint16_t thread;
    int64_t parameter;
    uint64_t time_us;
};
_Static_assert(sizeof(struct record) == 24, "a TAU record has no padding");

struct rank_writer {
    const struct program *program;
    uint32_t rank;
    uint32_t *timer_ids; /* by region */
    FILE *trace;
    uint64_t time_us;
};

/* The id of the timer or user event that a rank registers in this position. */
static uint32_t dynamic_id(uint32_t position)
{
    uint32_t id = position + 1;
    return id < ID_INIT ? id : id + RESERVED_IDS;
}

static uint32_t attribute_id(const struct program *program, uint32_t attribute)
{
    return dynamic_id(program->region_count + attribute);
}

/* TAU numbers timers in order of first use, so a reader must not count on ranks agreeing. */
static uint32_t *shuffle_timer_ids(const struct program *program, uint32_t rank)
{
    struct random random = random_stream(program->options.seed, RANDOM_IDS, rank);
    uint32_t *ids = allocate(program->region_count, sizeof *ids);
    for (uint32_t region = 0; region < program->region_count; region++) {
        uint32_t other = region;
        if (region > REGION_INIT) {
            other = REGION_INIT + 1 + random_below(&random, region - REGION_INIT);
        }
        ids[region] = ids[other];
        ids[other] = dynamic_id(region);
    }
    return ids;
}

static void write_definitions(const struct rank_writer *writer, const char *directory)
{
    const struct program *program = writer->program;
    struct output output = output_open(directory, "events.%u.edf", writer->rank);
    FILE *stream = output.stream;

    size_t count = 1 + program->region_count + tau_attribute_count() + COUNT_OF(TRACER_EVENTS);
    fprintf(stream, "%zu dynamic_trace_events\n", count);
    fputs("# FunctionId Group Tag \"Name Type\" Parameters\n", stream);
    fputs("0 TAUEVENT 0 \".TAU <unknown event>\" TriggerValue\n", stream);
    for (uint32_t region = 0; region < program->region_count; region++) {
        struct tau_timer timer = tau_timer(program, region);
        /* Here, unlike in a profile, a blank follows the name even when no type does. */
        const char *suffix = timer.suffix[0] != '\0' ? timer.suffix : " ";
        fprintf(stream, "%u %s 0 \"%s%s\" EntryExit\n", writer->timer_ids[region], timer.group,
                timer.name, suffix);
    }
    for (uint32_t index = 0; index < tau_attribute_count(); index++) {
        struct tau_attribute attribute = tau_attribute(index, writer->rank, true);
        fprintf(stream, "%u TAUEVENT 0 \"%s | %s\" TriggerValue\n", attribute_id(program, index),
                attribute.key, attribute.value);
    }
    for (size_t i = 0; i < COUNT_OF(TRACER_EVENTS); i++) {
        fprintf(stream, "%s\n", TRACER_EVENTS[i]);
    }
    output_close(&output);
}

static void write_record(const struct rank_writer *writer, uint32_t id, int64_t parameter)
{
    struct record record = {
        .id = id,
        .node = (uint16_t)writer->rank,
        .parameter = parameter,
        .time_us = writer->time_us,
    };
    fwrite_unlocked(&record, sizeof record, 1, writer->trace);
}

static void write_with_clock(const struct rank_writer *writer, uint32_t id, int64_t parameter)
{
    write_record(writer, id, parameter);
    write_record(writer, ID_WALL_CLOCK, (int64_t)(writer->time_us / 1000000));
}

static void write_metadata(struct rank_writer *writer)
{
    for (uint32_t index = 0; index < tau_attribute_count(); index++) {
        uint32_t id = attribute_id(writer->program, index);
        writer->time_us += 3;
        write_record(writer, id, 0);
        write_record(writer, id, 1);
        write_record(writer, id, 0);
    }
}

/* Each field has its low bits in the low half of the word and its high bits in the high half. */
static int64_t pack_message(const struct event *event)
{
    uint64_t peer = event->peer;
    uint64_t tag = event->tag;
    uint64_t bytes = event->bytes;
    uint64_t low = (peer & 0xff) << 24 | (tag & 0xff) << 16 | (bytes & 0xffff);
    uint64_t high = (peer >> 8) << 24 | (tag >> 8) << 16 | (bytes >> 16);
    return (int64_t)(high << 32 | low);
}

static void write_event(void *context, const struct event *event)
{
    struct rank_writer *writer = context;
    writer->time_us = START_SECONDS * 1000000 + event->time_ns / 1000;
    switch (event->kind) {
    case EVENT_ENTER:
        if (event->region == REGION_PROCESS) {
            write_with_clock(writer, ID_INIT, 3);
        }
        write_record(writer, writer->timer_ids[event->region], 1);
        break;
    case EVENT_LEAVE:
        write_record(writer, writer->timer_ids[event->region], -1);
        break;
    case EVENT_SEND:
        write_record(writer, ID_SEND, pack_message(event));
        break;
    case EVENT_RECEIVE:
        write_record(writer, ID_RECEIVE, pack_message(event));
        break;
    }
}

static void write_records(struct rank_writer *writer, const struct timeline *timeline,
                          const char *directory)
{
    struct output output = output_open(directory, "tautrace.%u.0.0.trc", writer->rank);
    writer->trace = output.stream;
    timeline_play(timeline, writer->rank, write_event, writer);
    write_metadata(writer);
    write_with_clock(writer, ID_CLOSE, 0);
    output_close(&output);
}

void write_tau_trace(const struct program *program, const char *directory)
{
    uint32_t ranks = program->options.ranks;
    if (ranks > MAX_RANKS) {
        errx(EXIT_USAGE, "a TAU trace holds at most %d ranks, not %u", MAX_RANKS, ranks);
    }
    uint64_t records = program->options.records / ranks;
    uint64_t fixed = FRAME_RECORDS + (uint64_t)RECORDS_PER_TRIGGER * tau_attribute_count();
    struct timeline *timeline = timeline_create(program, records > fixed ? records - fixed : 0);

    for (uint32_t rank = 0; rank < ranks; rank++) {
        struct rank_writer writer = {
            .program = program,
            .rank = rank,
            .timer_ids = shuffle_timer_ids(program, rank),
        };
        write_definitions(&writer, directory);
        write_records(&writer, timeline, directory);
        free(writer.timer_ids);
    }
    timeline_destroy(timeline);
}
