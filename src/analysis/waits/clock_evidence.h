/*
 * What matching reveals about the clocks. Each process holds the evidence of the matches that it
 * made.
 */
#ifndef RF_ANALYSIS_WAITS_CLOCK_EVIDENCE_H
#define RF_ANALYSIS_WAITS_CLOCK_EVIDENCE_H

#include "base/map.h"

#include <stdbool.h>

/*
 * Summarises the events of one rank that must precede events of another: messages, and parts of
 * collectives.
 */
typedef struct {
    int32_t sender;
    int32_t receiver;
    int64_t min_delay; /* ticks from send to receive */
    uint64_t count;
    uint64_t gross_count; /* of violations too large for clocks that were synchronised */
} rf_link;

/*
 * One rank's enter and leave, by its own clock, in a collective that no member leaves before all
 * have entered.
 */
typedef struct {
    uint64_t instance; /* any number that all members share, and no other collective */
    int64_t rank;
    uint64_t enter;
    uint64_t leave;
} rf_clock_sample;

typedef struct {
    int64_t gross_ticks;
    uint64_t violations;
    int64_t worst_violation;

    rf_link *links;
    size_t link_count;
    size_t link_capacity;
    rf_map by_pair;

    rf_clock_sample *samples;
    size_t sample_count;
    size_t sample_capacity;
} rf_clock_evidence;

rf_clock_evidence rf_clock_evidence_create(uint64_t ticks_per_second);
void rf_clock_evidence_release(rf_clock_evidence *evidence);

/* Returns the id of the link between two ranks, adding the link if it is new. */
uint32_t rf_clock_evidence_link(rf_clock_evidence *evidence, int32_t sender, int32_t receiver);

void rf_clock_evidence_add_delay(rf_clock_evidence *evidence, uint32_t link, uint64_t sent,
                                 uint64_t received);
void rf_clock_evidence_add_sample(rf_clock_evidence *evidence, rf_clock_sample sample);

/* Whether the collective with this number on its communicator is one of the few worth keeping. */
bool rf_clock_evidence_is_sample(uint64_t number);

/*
 * Returns `later` - `earlier`, clamped so that a few such differences can be added without
 * overflow.
 */
int64_t rf_clock_evidence_difference(uint64_t earlier, uint64_t later);

#endif
