/* What became of a trace's events in a conversion. */
#ifndef RF_MODEL_ACCOUNT_H
#define RF_MODEL_ACCOUNT_H

#include "model/event.h"

/*
 * Of one kind of event. Whatever is not counted as written was lost, so a writer cannot drop
 * anything silently.
 */
typedef struct {
    uint64_t read;
    uint64_t removed; /* by a cut, or as a leave of a region that was not open */
    uint64_t added;   /* to balance the stacks */
    uint64_t written;
} rf_tally;

/* Something that was kept, but not as it was read. */
typedef struct {
    const char *what; /* a constant phrase, such as "tags wrapped at 65,536" */
    uint64_t count;
} rf_change;

enum { RF_MOST_CHANGES = 16 };

/* All zeros is an empty account. Each process counts its own locations, and each event once. */
typedef struct {
    rf_tally kinds[RF_EVENT_KIND_COUNT];
    uint64_t lost_markers[RF_MARKER_COUNT]; /* a writer may say which those were */
    uint64_t unknown_records;               /* for which the model has no event */
    rf_change changes[RF_MOST_CHANGES];
    size_t change_count;
} rf_account;

/* All processes must note the same changes in the same order, if only with a count of 0. */
void rf_account_note_change(rf_account *account, const char *what, uint64_t count);

/* The events that reached the writer, but that its format cannot hold. */
uint64_t rf_tally_lost(rf_tally tally);

/* Over all kinds. */
rf_tally rf_account_total(const rf_account *account);

#endif
