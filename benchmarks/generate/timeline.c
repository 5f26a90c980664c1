#include "timeline.h"

#include <stdlib.h>

#include "random.h"
#include "support.h"

enum {
    NOISE_PERCENT = 30,
    UNEVEN_FACTOR = 300,
    LATENCY_NS = 1500,
    START_DISTRIBUTION_NS = 200000,
    EVENTS_PER_EXCHANGE = 6,
    FINAL_EVENTS = 4, /* MPI_Finalize, and leaving main and the process */
};

/* An event as all ranks share it, without its time. There are many, so it is small. */
struct step {
    unsigned int node : 30;
    unsigned int kind : 2;
};

struct timeline {
    const struct program *program;
    struct step *steps;
    uint64_t step_count;
    uint64_t exchange_count;
    /* [exchange][rank]. Knowing these beforehand lets a writer keep one rank's file open. */
    uint64_t *send_times;
};

/* Where one rank stands in the run. */
struct cursor {
    uint32_t rank;
    uint64_t step;
    uint64_t exchange;
    uint64_t time_ns;
    struct random noise;
};

static void add_step(struct timeline *timeline, enum event_kind kind, uint32_t node)
{
    timeline->steps[timeline->step_count++] = (struct step){node & 0x3fffffffU, kind & 3U};
}

static void add_call(struct timeline *timeline, uint32_t node)
{
    add_step(timeline, EVENT_ENTER, node);
    add_step(timeline, EVENT_LEAVE, node);
}

/* One exchange on the first pass; later, as many as bring the messages up to their share. */
static void add_exchanges(struct timeline *timeline, uint32_t send, bool first_pass, uint64_t limit)
{
    uint32_t percent = timeline->program->options.message_percent;
    bool owed = first_pass;
    while (timeline->step_count < limit &&
           (owed || 200 * timeline->exchange_count < percent * timeline->step_count)) {
        add_step(timeline, EVENT_ENTER, send);
        add_step(timeline, EVENT_SEND, send);
        add_step(timeline, EVENT_LEAVE, send);
        add_step(timeline, EVENT_ENTER, send + 1);
        add_step(timeline, EVENT_RECEIVE, send + 1);
        add_step(timeline, EVENT_LEAVE, send + 1);
        timeline->exchange_count++;
        owed = false;
    }
}

/* One pass over what main calls. The first visits every path. Later ones skip and repeat calls,
 * so that a reader's branch predictor cannot learn the trace by heart. */
static void add_pass(struct timeline *timeline, struct random *random, bool first, uint64_t limit)
{
    const struct node *nodes = timeline->program->nodes;
    uint32_t caller = NODE_MAIN;
    uint32_t next = NODE_FIRST_FUNCTION;
    for (;;) {
        uint64_t open_calls = nodes[caller].depth - nodes[NODE_MAIN].depth;
        if (next == NO_NODE || timeline->step_count + open_calls >= limit) {
            if (caller == NODE_MAIN) {
                return;
            }
            add_step(timeline, EVENT_LEAVE, caller);
            bool again = !first && nodes[caller].child_count == 0 && random_below(random, 3) == 0;
            next = again ? caller : nodes[caller].next_sibling;
            caller = nodes[caller].parent;
        } else if (nodes[next].region == REGION_SEND) {
            add_exchanges(timeline, next, first, limit - open_calls);
            next = nodes[next + 1].next_sibling;
        } else if (!first && random_below(random, 8) == 0) {
            next = nodes[next].next_sibling;
        } else {
            add_step(timeline, EVENT_ENTER, next);
            caller = next;
            next = nodes[next].first_child;
        }
    }
}

static void plan_steps(struct timeline *timeline, uint64_t events)
{
    uint64_t limit = events > FINAL_EVENTS ? events - FINAL_EVENTS : 0;
    /* The last exchange may begin just below the limit. */
    timeline->steps = allocate(limit + EVENTS_PER_EXCHANGE + FINAL_EVENTS, sizeof *timeline->steps);
    struct random random = random_stream(timeline->program->options.seed, RANDOM_WALK, 0);

    add_step(timeline, EVENT_ENTER, NODE_PROCESS);
    add_step(timeline, EVENT_ENTER, NODE_MAIN);
    add_call(timeline, NODE_INIT);
    for (bool first = true; timeline->step_count < limit; first = false) {
        add_pass(timeline, &random, first, limit);
    }
    add_call(timeline, NODE_FINALIZE);
    add_step(timeline, EVENT_LEAVE, NODE_MAIN);
    add_step(timeline, EVENT_LEAVE, NODE_PROCESS);
}

static struct cursor start_rank(const struct timeline *timeline, uint32_t rank)
{
    struct cursor cursor = {
        .rank = rank,
        .noise = random_stream(timeline->program->options.seed, RANDOM_NOISE, rank),
    };
    cursor.time_ns = random_below(&cursor.noise, START_DISTRIBUTION_NS);
    return cursor;
}

/* Exchanges go round the ring one way, then the other; in a pipeline, always upwards. */
static void describe_message(struct event *event, const struct cursor *cursor,
                             const struct options *options)
{
    uint32_t ranks = options->ranks;
    bool upwards =
        (options->is_pipeline || cursor->exchange % 2 == 0) == (event->kind == EVENT_SEND);
    event->peer = (cursor->rank + (upwards ? 1 : ranks - 1)) % ranks;
    event->tag = 100 + (uint32_t)(cursor->exchange % 4);
    event->bytes = 64U << (cursor->exchange % 13);
}

/* A pipeline is the ring without the messages from the last rank to the first. */
static bool is_left_out(const struct options *options, uint32_t rank, enum event_kind kind)
{
    return options->is_pipeline && ((kind == EVENT_RECEIVE && rank == 0) ||
                                    (kind == EVENT_SEND && rank == options->ranks - 1));
}

/* The first few of the program's own call paths each have one slow rank. */
static uint64_t work_of(const struct program *program, uint32_t node, uint32_t rank)
{
    bool is_slow =
        node >= NODE_FIRST_FUNCTION && node - NODE_FIRST_FUNCTION < program->options.uneven_paths &&
        !region_is_mpi(program->nodes[node].region) && node % program->options.ranks == rank;
    return (uint64_t)program->nodes[node].work_ns * (is_slow ? UNEVEN_FACTOR : 1);
}

static struct event advance(const struct timeline *timeline, struct cursor *cursor)
{
    const struct program *program = timeline->program;
    struct step step = timeline->steps[cursor->step++];
    const struct node *node = &program->nodes[step.node];
    struct event event = {.kind = (enum event_kind)step.kind, .region = node->region};

    /* The time before a call is the caller's. */
    uint32_t running = event.kind == EVENT_ENTER ? node->parent : step.node;
    if (running != NO_NODE) {
        uint64_t work_ns = work_of(program, running, cursor->rank);
        cursor->time_ns += random_near(&cursor->noise, work_ns, NOISE_PERCENT);
    }
    if (event.kind == EVENT_SEND || event.kind == EVENT_RECEIVE) {
        describe_message(&event, cursor, &program->options);
    }
    if (event.kind == EVENT_RECEIVE) {
        uint64_t sent =
            timeline->send_times[cursor->exchange * program->options.ranks + event.peer];
        if (cursor->time_ns < sent + LATENCY_NS &&
            !is_left_out(&program->options, cursor->rank, event.kind)) {
            cursor->time_ns = sent + LATENCY_NS;
        }
        cursor->exchange++;
    }
    event.time_ns = cursor->time_ns;
    return event;
}

/* Runs all ranks side by side, from one send to the next. The receive that each passes on the way
 * belongs to the exchange before, whose times are known by then. */
static void find_send_times(struct timeline *timeline)
{
    uint32_t ranks = timeline->program->options.ranks;
    timeline->send_times = allocate(timeline->exchange_count * ranks, sizeof *timeline->send_times);
    struct cursor *cursors = allocate(ranks, sizeof *cursors);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        cursors[rank] = start_rank(timeline, rank);
    }
    for (uint64_t exchange = 0; exchange < timeline->exchange_count; exchange++) {
        for (uint32_t rank = 0; rank < ranks; rank++) {
            struct event event;
            do {
                event = advance(timeline, &cursors[rank]);
            } while (event.kind != EVENT_SEND);
            timeline->send_times[exchange * ranks + rank] = event.time_ns;
        }
    }
    free(cursors);
}

struct timeline *timeline_create(const struct program *program, uint64_t events_per_rank)
{
    struct timeline *timeline = allocate(1, sizeof *timeline);
    timeline->program = program;
    plan_steps(timeline, events_per_rank);
    find_send_times(timeline);
    return timeline;
}

void timeline_destroy(struct timeline *timeline)
{
    free(timeline->send_times);
    free(timeline->steps);
    free(timeline);
}

void timeline_play(const struct timeline *timeline, uint32_t rank, event_sink sink, void *context)
{
    struct cursor cursor = start_rank(timeline, rank);
    while (cursor.step < timeline->step_count) {
        struct event event = advance(timeline, &cursor);
        if (!is_left_out(&timeline->program->options, rank, event.kind)) {
            sink(context, &event);
        }
    }
}
