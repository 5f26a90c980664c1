#include "analysis/waits/clock_evidence.h"

#include "base/memory.h"

/* Synchronised clocks agree to well within 100 us. */
enum { GROSS_VIOLATIONS_PER_SECOND = 10000 };

enum { SAMPLES_PER_DOUBLING = 8, FIRST_SAMPLES = 32 };

rf_clock_evidence rf_clock_evidence_create(uint64_t ticks_per_second)
{
    return (rf_clock_evidence){
        .gross_ticks = (int64_t)RF_MAX(ticks_per_second / GROSS_VIOLATIONS_PER_SECOND, 1)};
}

void rf_clock_evidence_release(rf_clock_evidence *evidence)
{
    free(evidence->links);
    free(evidence->samples);
    rf_map_release(&evidence->by_pair);
    *evidence = (rf_clock_evidence){0};
}

uint32_t rf_clock_evidence_link(rf_clock_evidence *evidence, int32_t sender, int32_t receiver)
{
    uint64_t pair = rf_map_pair((uint32_t)sender, (uint32_t)receiver);
    uint32_t id = rf_map_get(&evidence->by_pair, pair);

    if (id == RF_NONE) {
        id = (uint32_t)evidence->link_count++;
        RF_RESERVE(evidence->links, evidence->link_capacity, evidence->link_count);
        evidence->links[id] = (rf_link){sender, receiver, INT64_MAX, 0, 0};
        rf_map_put(&evidence->by_pair, pair, id);
    }
    return id;
}

int64_t rf_clock_evidence_difference(uint64_t earlier, uint64_t later)
{
    const uint64_t most = UINT64_C(1) << 61;

    return later >= earlier ? (int64_t)RF_MIN(later - earlier, most)
                            : -(int64_t)RF_MIN(earlier - later, most);
}

void rf_clock_evidence_add_delay(rf_clock_evidence *evidence, uint32_t link, uint64_t sent,
                                 uint64_t received)
{
    rf_link *known = &evidence->links[link];
    int64_t delay = rf_clock_evidence_difference(sent, received);

    known->count++;
    known->min_delay = RF_MIN(known->min_delay, delay);
    if (delay < 0) {
        known->gross_count += -delay > evidence->gross_ticks;
        evidence->violations++;
        evidence->worst_violation = RF_MAX(evidence->worst_violation, -delay);
    }
}

void rf_clock_evidence_add_sample(rf_clock_evidence *evidence, rf_clock_sample sample)
{
    RF_RESERVE(evidence->samples, evidence->sample_capacity, evidence->sample_count + 1);
    evidence->samples[evidence->sample_count++] = sample;
}

/* The samples thin out, so that they are few and still span the run. */
bool rf_clock_evidence_is_sample(uint64_t number)
{
    if (number < FIRST_SAMPLES) {
        return true;
    }
    uint64_t lowest_bit = number & (~number + 1);

    return number / lowest_bit / 2 < SAMPLES_PER_DOUBLING;
}
