#include "analysis/filter/filter.h"

#include "analysis/filter/stage.h"
#include "analysis/messages/message_match.h"

/* A call, fork or team that began before the window. */
typedef struct {
    rf_event event;
    uint32_t ended_team; /* the last that ended directly inside it, or RF_NONE */
} early_span;

typedef struct {
    rf_stage stage;
    uint64_t start;
    uint64_t end;
    rf_message_matches *matches;

    bool has_opened;
    early_span *early; /* what is open, until the window is */
    size_t early_count;
    size_t early_capacity;
    rf_event *early_posts; /* of receives in the window, whose order decides what they match */
    size_t early_post_count;
    size_t early_post_capacity;

    /* By the kind that opens them. */
    size_t late_depths[RF_EVENT_KIND_COUNT]; /* open spans that began after the window */
    bool is_open[RF_EVENT_KIND_COUNT];       /* a collective that began before the window's end */

    rf_map started_requests; /* inside the window */
} time_cutter;

static bool is_inside(const time_cutter *self, uint64_t time)
{
    return time >= self->start && time < self->end;
}

static void begin(rf_stage *stage, size_t location)
{
    time_cutter *self = (time_cutter *)stage;

    self->has_opened = false;
    self->early_count = 0;
    self->early_post_count = 0;
    memset(self->late_depths, 0, sizeof self->late_depths);
    memset(self->is_open, 0, sizeof self->is_open);
    rf_map_release(&self->started_requests);
    rf_message_matches_begin(self->matches, location);
}

/* The kind that opens what this one closes; otherwise the kind itself. */
static rf_event_kind opening_of(rf_event_kind kind)
{
    switch (kind) {
    case RF_EVENT_LEAVE:
        return RF_EVENT_ENTER;
    case RF_EVENT_JOIN:
        return RF_EVENT_FORK;
    case RF_EVENT_TEAM_END:
        return RF_EVENT_TEAM_BEGIN;
    case RF_EVENT_COLLECTIVE_END:
        return RF_EVENT_COLLECTIVE_BEGIN;
    case RF_EVENT_RMA_COLLECTIVE_END:
        return RF_EVENT_RMA_COLLECTIVE_BEGIN;
    default:
        return kind;
    }
}

/* A team or fork whose begin was not recorded closes nothing. */
static void close_early(time_cutter *self, const rf_event *event)
{
    rf_event_kind opening = opening_of(event->kind);
    size_t place = self->early_count;

    while (place > 0 && self->early[place - 1].event.kind != opening) {
        place--;
    }
    if (place == 0) {
        return;
    }
    memmove(&self->early[place - 1], &self->early[place],
            (self->early_count - place) * sizeof *self->early);
    self->early_count--;
    if (event->kind == RF_EVENT_TEAM_END && place > 1) {
        self->early[place - 2].ended_team = event->id;
    }
}

static void follow_collectives(time_cutter *self, const rf_event *event)
{
    if (rf_event_is(event->kind, RF_TRAIT_BEGINS_COLLECTIVE | RF_TRAIT_ENDS_COLLECTIVE)) {
        self->is_open[opening_of(event->kind)] =
            rf_event_is(event->kind, RF_TRAIT_BEGINS_COLLECTIVE);
    }
}

static void take_early(time_cutter *self, const rf_event *event)
{
    if (rf_event_is(event->kind, RF_TRAIT_OPENS)) {
        RF_RESERVE(self->early, self->early_capacity, self->early_count + 1);
        self->early[self->early_count++] = (early_span){*event, RF_NONE};
    } else if (rf_event_is(event->kind, RF_TRAIT_CLOSES)) {
        close_early(self, event);
    }
    follow_collectives(self, event);
    rf_stage_remove(&self->stage, event->kind);
}

static void add_at_start(time_cutter *self, const rf_event *event)
{
    rf_stage_hold(&self->stage, event)->time = self->start;
    self->stage.event_counts->kinds[event->kind].added++;
}

static void open_window(time_cutter *self)
{
    for (size_t k = 0; k < self->early_count; k++) {
        const early_span *span = &self->early[k];

        add_at_start(self, &span->event);
        /* A worker may still be in the team that the forking thread has left. */
        if (span->event.kind == RF_EVENT_FORK && span->ended_team != RF_NONE) {
            add_at_start(self, &(rf_event){0, RF_EVENT_TEAM_BEGIN, span->ended_team});
            add_at_start(self, &(rf_event){0, RF_EVENT_TEAM_END, span->ended_team});
        }
    }
    for (size_t i = 0; i < self->early_post_count; i++) {
        add_at_start(self, &self->early_posts[i]);
        rf_map_put(&self->started_requests, self->early_posts[i].message.request, true);
    }
    for (size_t kind = 0; kind < RF_EVENT_KIND_COUNT; kind++) {
        if (self->is_open[kind]) {
            add_at_start(self, &(rf_event){0, (rf_event_kind)kind, RF_NONE});
        }
    }
    self->has_opened = true;
}

/* Readers refuse the end of a request whose start they have not seen. */
static void take_request(time_cutter *self, const rf_event *event)
{
    uint64_t request = rf_event_request(event);

    if (rf_event_is(event->kind, RF_TRAIT_STARTS_REQUEST)) {
        rf_map_put(&self->started_requests, request, true);
        rf_stage_hold(&self->stage, event);
    } else if (rf_map_get(&self->started_requests, request) == true) {
        rf_map_put(&self->started_requests, request, event->kind == RF_EVENT_REQUEST_TEST);
        rf_stage_hold(&self->stage, event);
    } else if (event->kind == RF_EVENT_RECEIVE) {
        rf_stage_hold(&self->stage, event)->message.request = RF_NO_REQUEST;
    } else {
        rf_stage_remove(&self->stage, event->kind);
    }
}

static void take_inside(time_cutter *self, const rf_event *event)
{
    if (rf_event_is(event->kind, RF_TRAIT_STARTS_REQUEST | RF_TRAIT_FOLLOWS_REQUEST) &&
        rf_event_request(event) != RF_NO_REQUEST) {
        take_request(self, event);
        return;
    }
    follow_collectives(self, event);
    rf_stage_hold(&self->stage, event);
}

static void take_late(time_cutter *self, const rf_event *event)
{
    rf_event_kind opening = opening_of(event->kind);
    bool closes = false;

    if (rf_event_is(event->kind, RF_TRAIT_OPENS)) {
        self->late_depths[opening]++;
    } else if (rf_event_is(event->kind, RF_TRAIT_CLOSES)) {
        closes = self->late_depths[opening] == 0;
        self->late_depths[opening] -= !closes;
    } else if (rf_event_is(event->kind, RF_TRAIT_ENDS_COLLECTIVE)) {
        closes = self->is_open[opening];
        self->is_open[opening] = false;
    }
    rf_stage_remove(&self->stage, event->kind);
    if (closes) {
        rf_stage_hold(&self->stage, event)->time = self->end;
        self->stage.event_counts->kinds[event->kind].added++;
    }
}

/* A call that ends just as the window starts has no part in it. */
static bool is_early(const time_cutter *self, const rf_event *event)
{
    bool is_ending = rf_event_is(event->kind, RF_TRAIT_CLOSES | RF_TRAIT_ENDS_COLLECTIVE);

    return !self->has_opened &&
           (event->time < self->start || (event->time == self->start && is_ending));
}

/* False if the event goes because the other end of its message does. */
static bool follow_message(time_cutter *self, const rf_event *event)
{
    rf_message_match match = rf_message_matches_next(self->matches);
    bool keeps_other_end = !match.has_other_end || is_inside(self, match.other_time);

    if (event->kind != RF_EVENT_RECEIVE_POST) {
        return keeps_other_end;
    }
    if (is_early(self, event) && match.is_complete && is_inside(self, match.time) &&
        keeps_other_end) {
        RF_RESERVE(self->early_posts, self->early_post_capacity, self->early_post_count + 1);
        self->early_posts[self->early_post_count++] = *event;
    }
    return true;
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    time_cutter *self = state;

    for (const rf_event *event = events; event < events + count; event++) {
        if (rf_message_matches_cover(event->kind) && !follow_message(self, event)) {
            rf_stage_remove(&self->stage, event->kind);
            continue;
        }
        if (is_early(self, event)) {
            take_early(self, event);
            continue;
        }
        if (!self->has_opened) {
            open_window(self);
        }
        if (event->time < self->end) {
            take_inside(self, event);
        } else {
            take_late(self, event);
        }
    }
    return rf_message_matches_check(self->matches, error) &&
           rf_stage_pass(&self->stage, self->stage.held_count, error);
}

static void release(rf_stage *stage)
{
    time_cutter *self = (time_cutter *)stage;

    rf_message_matches_destroy(self->matches);
    free(self->early_posts);
    free(self->early);
    rf_map_release(&self->started_requests);
}

uint64_t rf_filter_tick_at(const rf_trace *trace, double seconds)
{
    if (seconds < 0) {
        return 0;
    }
    uint64_t ticks = rf_trace_ticks(trace, seconds);

    return trace->start_time + RF_MIN(ticks, UINT64_MAX - trace->start_time);
}

bool rf_filter_time(const rf_comm *comm, rf_trace *trace, rf_window window,
                    rf_event_counts *event_counts, rf_error *error)
{
    time_cutter *self = rf_allocate(1, sizeof *self);

    *self = (time_cutter){
        .stage = {begin, take, NULL, release},
        .start = rf_filter_tick_at(trace, window.start),
        .end = rf_filter_tick_at(trace, window.end),
    };
    rf_stage_install(&self->stage, trace, event_counts);
    self->matches = rf_message_matches_create(comm, trace->source, error);
    return self->matches != NULL;
}
