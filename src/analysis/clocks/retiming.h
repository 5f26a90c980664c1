/* Corrected times for a trace's own locations. Nothing here communicates. */
#ifndef RF_ANALYSIS_CLOCKS_RETIMING_H
#define RF_ANALYSIS_CLOCKS_RETIMING_H

#include "base/paged.h"
#include "model/trace.h"

/* After a jump, a repaired clock runs slow by one part in RF_DECAY; before it, fast by RF_RAMP. */
enum { RF_DECAY = 100000, RF_RAMP = 100, RF_MOST_REPAIRS = 8 };

/* What is added to the time of one anchor. Other events are moved along with their neighbours. */
typedef struct {
    uint64_t time;
    uint64_t offset;
} rf_knot;

static inline bool rf_is_clock_anchor(rf_event_kind kind)
{
    return kind == RF_EVENT_SEND || kind == RF_EVENT_RECEIVE || kind == RF_EVENT_COLLECTIVE_BEGIN ||
           kind == RF_EVENT_COLLECTIVE_END;
}

/* What is left of a knot's offset at a later time. */
uint64_t rf_decayed_offset(rf_knot knot, uint64_t time);

/* First the shifts, then one repair after the other. */
typedef struct {
    size_t own_first;
    size_t own_count;
    uint64_t *shifts; /* by location, or NULL */
    rf_paged knots;
    uint64_t *first_knots[RF_MOST_REPAIRS]; /* by own location, then the end */
    size_t repair_count;
} rf_retiming;

/* Wraps the trace, unless that was done, so that it gives corrected times. It owns the result. */
rf_retiming *rf_retime_trace(rf_trace *trace);

/* NULL if its times are as recorded. */
rf_retiming *rf_retiming_of(const rf_trace *trace);

/* Follows one location's events. */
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
    } repairs[RF_MOST_REPAIRS];
} rf_clock;

rf_clock rf_clock_start(rf_retiming *retiming, size_t location);

/* The corrected time of the next event. Only events that are no anchors may be left out. */
uint64_t rf_clock_correct(rf_clock *clock, uint64_t time, bool is_anchor);

#endif
