/* Corrected times for a trace's own locations. Nothing here communicates. */
#ifndef RF_ANALYSIS_CLOCKS_RETIMING_H
#define RF_ANALYSIS_CLOCKS_RETIMING_H

#include "io/paged.h"
#include "model/trace.h"

/*
 * After a jump, a repaired clock runs slow by one part in RF_DECAY. Before the jump, it runs fast
 * by one part in RF_RAMP.
 */
enum { RF_DECAY = 100000, RF_RAMP = 100, RF_MAX_REPAIRS = 8 };

/*
 * An anchor is an event that a repair may move. A knot is the offset that is added to one anchor's
 * time; other events move with the knots around them.
 */
typedef struct {
    uint64_t time;
    uint64_t offset;
} rf_knot;

static inline bool rf_retiming_is_anchor(rf_event_kind kind)
{
    return kind == RF_EVENT_SEND || kind == RF_EVENT_RECEIVE || kind == RF_EVENT_COLLECTIVE_BEGIN ||
           kind == RF_EVENT_COLLECTIVE_END;
}

/* Returns how much of a knot's offset is left at a later time. */
uint64_t rf_retiming_decayed_offset(rf_knot knot, uint64_t time);

/* The corrections of a trace. The shifts are applied first, and then each repair in turn. */
typedef struct {
    size_t own_first;
    size_t own_count;
    uint64_t *shifts; /* by location, or NULL */
    rf_paged knots;
    uint64_t *first_knots[RF_MAX_REPAIRS]; /* by own location, then the end */
    size_t repair_count;
} rf_retiming;

/* Wraps the trace, unless that was done, so that it gives corrected times. It owns the result. */
rf_retiming *rf_retiming_wrap(rf_trace *trace);

/* Returns the trace's corrections, or NULL if its times are as recorded. */
rf_retiming *rf_retiming_of(const rf_trace *trace);

/* A cursor that applies the corrections to the events of one location, in order. */
typedef struct {
    rf_retiming *retiming;
    uint64_t shift;
    struct rf_knot_cursor {
        uint64_t index; /* of `next` */
        uint64_t end;
        rf_knot previous;
        rf_knot next;
        uint64_t now;
        uint64_t corrected;
    } repairs[RF_MAX_REPAIRS];
} rf_clock;

rf_clock rf_retiming_start_clock(rf_retiming *retiming, size_t location);

/* Returns the corrected time of the next event. The caller may skip events, but no anchors. */
uint64_t rf_retiming_correct(rf_clock *clock, uint64_t time, bool is_anchor);

#endif
