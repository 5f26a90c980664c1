/* Turns a trace's events into drawables. */
#ifndef RF_FORMATS_VIEWERS_SLOG2_DRAW_H
#define RF_FORMATS_VIEWERS_SLOG2_DRAW_H

#include "formats/format.h"
#include "formats/viewers/slog2/drawable.h"

typedef struct {
    bool (*take)(void *state, const rf_drawable *drawables, size_t count, rf_error *error);
    void *state;
} rf_drawable_sink;

typedef struct {
    const rf_context *context;
    rf_trace *trace;
    uint32_t *lines;    /* by location: its rank, or its number if any rank has several */
    rf_buffer messages; /* this process's part of their drawables */
} rf_drawing;

rf_drawing rf_drawing_create(const rf_context *context, rf_trace *trace);
void rf_drawing_release(rf_drawing *drawing);

/*
 * Collective. Streams this process's drawables, in no particular order. On the way it pairs the
 * ends of the messages, and counts what is drawn as written.
 */
bool rf_draw_first(rf_drawing *drawing, rf_drawable_sink sink, rf_event_counts *event_counts,
                   rf_error *error);

/* Streams the same drawables once more, without communicating. */
bool rf_draw_again(rf_drawing *drawing, rf_drawable_sink sink, rf_error *error);

#endif
