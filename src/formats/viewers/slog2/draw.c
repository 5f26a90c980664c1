#include "formats/viewers/slog2/draw.h"

#include "base/sort.h"
#include "comm/alltoallv.h"

typedef struct {
    uint64_t entered;
    uint64_t in_children;
} open_call;

typedef struct {
    uint64_t id; /* of the message */
    uint64_t is_send;
    double seconds;
    uint64_t bytes;
    uint32_t line;
    uint32_t tag;
} message_end;

typedef struct {
    const rf_drawing *drawing;
    rf_drawable_sink sink;
    rf_alltoallv *ends; /* NULL, like the account, when drawing again */
    rf_event_counts *event_counts;
    rf_map first_lines; /* by rank */

    size_t location;
    open_call *stack;
    size_t depth;
    size_t stack_capacity;
    rf_drawable *drawn;
    size_t drawn_count;
    size_t drawn_capacity;
} painter;

rf_drawing rf_drawing_create(const rf_context *context, rf_trace *trace)
{
    /* Previews have 30 bits for a line. */
    enum { LINE_LIMIT = 1 << 30 };
    uint32_t *lines = rf_allocate(trace->location_count, sizeof *lines);
    bool ranks_serve = true;

    for (size_t i = 0; i < trace->location_count; i++) {
        int32_t rank = trace->locations[i].rank;

        ranks_serve &= rank < LINE_LIMIT && (i == 0 || rank != trace->locations[i - 1].rank);
    }
    for (size_t i = 0; i < trace->location_count; i++) {
        lines[i] = ranks_serve ? (uint32_t)trace->locations[i].rank : (uint32_t)i;
    }
    return (rf_drawing){context, trace, lines};
}

void rf_drawing_release(rf_drawing *drawing)
{
    free(drawing->lines);
    rf_buffer_release(&drawing->messages);
}

static rf_drawable *draw(painter *self, rf_slog2_shape shape, size_t category, uint64_t time)
{
    uint32_t line = self->drawing->lines[self->location];
    double seconds = rf_trace_seconds(self->drawing->trace, time);
    rf_drawable *drawable = &self->drawn[self->drawn_count++];

    *drawable = (rf_drawable){
        .seconds = {seconds, seconds},
        .lines = {line, line},
        .category = category & 0x3FFFFFFF,
        .shape = shape & 3,
    };
    return drawable;
}

static void draw_state(painter *self, const rf_event *leave)
{
    const rf_trace *trace = self->drawing->trace;
    open_call call = self->stack[--self->depth];
    uint64_t ticks = leave->time - call.entered;
    rf_drawable *state = draw(self, RF_SLOG2_STATE, RF_SLOG2_FIRST_REGION + leave->id, leave->time);

    state->seconds[0] = rf_trace_seconds(trace, call.entered);
    state->exclusive = (double)(ticks - call.in_children) / (double)trace->ticks_per_second;
    state->detail = (uint32_t)self->depth;
    if (self->depth > 0) {
        self->stack[self->depth - 1].in_children += ticks;
    }
}

/* Both ends of a message go to the same process. False if the end has no line to be drawn on. */
static bool post_end(painter *self, const rf_event *event)
{
    message_end end = {
        .id = event->message.request,
        .is_send = rf_event_is(event->kind, RF_TRAIT_SENDS),
        .seconds = rf_trace_seconds(self->drawing->trace, event->time),
        .bytes = event->message.bytes,
        .line = rf_event_is(event->kind, RF_TRAIT_REMOTE)
                    ? rf_map_get(&self->first_lines, event->id)
                    : self->drawing->lines[self->location],
        .tag = event->message.tag,
    };

    if (end.line != RF_NONE) {
        rf_buffer_append(&self->ends->to[end.id % rf_comm_size(self->ends->comm)], &end,
                         sizeof end);
    }
    return end.line != RF_NONE;
}

/* False if the format has no place for it. */
static bool paint(painter *self, const rf_event *event)
{
    size_t first_counter = RF_SLOG2_FIRST_REGION + self->drawing->trace->regions.count;

    switch (event->kind) {
    case RF_EVENT_ENTER:
        self->stack[self->depth++] = (open_call){event->time, 0};
        return true;
    case RF_EVENT_LEAVE:
        draw_state(self, event);
        return true;
    case RF_EVENT_COUNTER:
    case RF_EVENT_USER_EVENT:
        draw(self, RF_SLOG2_EVENT, first_counter + event->id, event->time)->value =
            event->reading.value;
        return true;
    case RF_EVENT_SEND:
    case RF_EVENT_RECEIVE:
    case RF_EVENT_REMOTE_SEND:
    case RF_EVENT_REMOTE_RECEIVE:
        return self->ends && post_end(self, event);
    default:
        return false;
    }
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    painter *self = state;

    RF_RESERVE(self->stack, self->stack_capacity, self->depth + count);
    RF_RESERVE(self->drawn, self->drawn_capacity, count);
    self->drawn_count = 0;
    for (const rf_event *event = events; event < events + count; event++) {
        bool is_drawn = paint(self, event);

        if (self->event_counts && event->kind == RF_EVENT_MARKER) {
            self->event_counts->lost_markers[event->id]++;
        } else if (self->event_counts) {
            self->event_counts->kinds[event->kind].written += is_drawn;
        }
    }
    return self->sink.take(self->sink.state, self->drawn, self->drawn_count, error);
}

static bool paint_own_locations(painter *self, rf_error *error)
{
    rf_trace *trace = self->drawing->trace;
    bool ok = true;

    for (size_t i = trace->own_first; ok && i < trace->own_end; i++) {
        self->location = i;
        ok = rf_trace_read(trace, i, (rf_event_sink){take, self}, error);
        rf_progress(self->drawing->context->log, (double)(i + 1 - trace->own_first),
                    (double)(trace->own_end - trace->own_first));
    }
    free(self->stack);
    free(self->drawn);
    return ok;
}

static int compare_ends(const void *first, const void *second)
{
    const message_end *a = first;
    const message_end *b = second;

    return a->id != b->id ? RF_COMPARE(a->id, b->id) : RF_COMPARE(b->is_send, a->is_send);
}

/* A lone end is given as both. */
static void draw_message(const message_end *from, const message_end *to, uint32_t category,
                         rf_buffer *out)
{
    rf_drawable drawable = {
        .seconds = {from->seconds, to->seconds},
        .bytes = from->bytes,
        .lines = {from->line, to->line},
        .category = category & 3,
        .shape = from == to ? RF_SLOG2_EVENT : RF_SLOG2_ARROW,
        .detail = from->tag,
    };

    rf_buffer_append(out, &drawable, sizeof drawable);
}

/* Returns the number of lone ends. */
static uint64_t pair_ends(message_end *ends, size_t count, rf_buffer *out)
{
    uint64_t lone = 0;

    rf_sort(ends, count, sizeof *ends, compare_ends);
    for (size_t i = 0; i < count; i++) {
        const message_end *end = &ends[i];

        if (i + 1 < count && end[1].id == end->id) {
            draw_message(end, &ends[++i], RF_SLOG2_MESSAGE, out);
        } else {
            draw_message(end, end, end->is_send ? RF_SLOG2_LONE_SEND : RF_SLOG2_LONE_RECEIVE, out);
            lone++;
        }
    }
    return lone;
}

static bool take_messages(const rf_drawing *drawing, rf_drawable_sink sink, rf_error *error)
{
    return sink.take(sink.state, (const rf_drawable *)drawing->messages.data,
                     drawing->messages.length / sizeof(rf_drawable), error);
}

bool rf_draw_first(rf_drawing *drawing, rf_drawable_sink sink, rf_event_counts *event_counts,
                   rf_error *error)
{
    const rf_comm *comm = drawing->context->comm;
    rf_alltoallv alltoallv = rf_alltoallv_create(comm);
    painter self = {drawing, sink, &alltoallv, event_counts};

    for (size_t i = drawing->trace->location_count; i-- > 0;) {
        rf_map_put(&self.first_lines, (uint32_t)drawing->trace->locations[i].rank,
                   drawing->lines[i]);
    }
    bool ok = paint_own_locations(&self, error);
    size_t count = rf_alltoallv_exchange(&alltoallv).length / sizeof(message_end);

    rf_event_counts_note_change(
        event_counts, "messages with one end only, drawn as events",
        pair_ends((message_end *)alltoallv.incoming.data, count, &drawing->messages));
    rf_map_release(&self.first_lines);
    rf_alltoallv_release(&alltoallv);
    return rf_comm_agree(comm, ok && take_messages(drawing, sink, error), error);
}

bool rf_draw_again(rf_drawing *drawing, rf_drawable_sink sink, rf_error *error)
{
    painter self = {drawing, sink};

    return paint_own_locations(&self, error) && take_messages(drawing, sink, error);
}
