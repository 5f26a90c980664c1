/* What became of a trace's events in a conversion. */
#ifndef RF_MODEL_EVENT_COUNTS_H
#define RF_MODEL_EVENT_COUNTS_H

#include "model/event.h"
#include "model/repairs.h"

/*
 * The counts of one kind of event. Whatever is not counted as written was lost, so a writer cannot
 * drop anything silently.
 */
typedef struct {
    uint64_t read;
    uint64_t removed; /* by a cut, or as a leave of a region that was not open */
    uint64_t added;   /* to balance the stacks */
    uint64_t written;
} rf_event_tally;

/* Something that was kept, but not as it was read. */
typedef struct {
    const char *what; /* a constant phrase, such as "tags wrapped at 65,536" */
    uint64_t count;
    bool is_repair; /* the `repairs` of the counts have the details, and decide on a warning */
} rf_change;

enum { RF_MAX_CHANGES = 16 };

/*
 * All zeros means that nothing was counted. Each process counts its own locations, and each event
 * once.
 */
typedef struct {
    rf_event_tally kinds[RF_EVENT_KIND_COUNT];
    uint64_t lost_markers[RF_MARKER_COUNT]; /* a writer may say which those were */
    uint64_t unknown_records;               /* for which the model has no event */
    rf_change changes[RF_MAX_CHANGES];
    size_t change_count;
    rf_repair_tally repairs[RF_REPAIR_COUNT]; /* of this process alone */
} rf_event_counts;

/* All processes must note the same changes in the same order, if only with a count of 0. */
void rf_event_counts_note_change(rf_event_counts *event_counts, const char *what, uint64_t count);

/* The events that reached the writer, but that its format cannot hold. */
uint64_t rf_event_counts_lost(rf_event_tally tally);

/* Returns the sum of the tallies of all kinds. */
rf_event_tally rf_event_counts_total(const rf_event_counts *event_counts);

#endif
