/* What matching finds out about the clocks. Each process has that of the matches it made. */
#ifndef RF_ANALYSIS_WAITS_CLOCK_EVIDENCE_H
#define RF_ANALYSIS_WAITS_CLOCK_EVIDENCE_H

#include "base/map.h"

/* All the messages from one rank to another. */
typedef struct {
    int32_t sender;
    int32_t receiver;
    int64_t least_delay; /* ticks from send to receive */
    uint64_t count;
    uint64_t gross_count; /* of violations too large for clocks that were synchronised */
} rf_link;

/* Two ranks left a barrier; by their clocks, `other` did so `lead` ticks later. */
typedef struct {
    int32_t reference;
    int32_t other;
    int64_t lead;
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

/* The link's id, new or not. */
uint32_t rf_link_between(rf_clock_evidence *evidence, int32_t sender, int32_t receiver);

void rf_note_delay(rf_clock_evidence *evidence, uint32_t link, uint64_t sent, uint64_t received);
void rf_note_clock_sample(rf_clock_evidence *evidence, rf_clock_sample sample);

/* `later` - `earlier`, cut to a size at which a few of them can be added without overflow. */
int64_t rf_ticks_between(uint64_t earlier, uint64_t later);

#endif
