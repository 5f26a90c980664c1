#include "formats/tau/trace/unwrap.h"

#include "base/limits.h"
#include "base/memory.h"
#include "formats/tau/trace/records.h"

enum { RANK_MODULUS = UINT16_MAX + 1 };

const char *rf_tau_full_field_name(rf_tau_full_field field)
{
    static const char *const names[] = {
        [RF_TAU_FULL_BYTES] = "rankfold: size of the next message",
        [RF_TAU_FULL_PEER] = "rankfold: peer of the next message",
        [RF_TAU_FULL_TAG] = "rankfold: tag of the next message",
    };

    return names[field];
}

/*
 * Where most ranks have files, the others were lost and may be peers too. Where few have, those
 * were picked for talking to each other.
 */
static int32_t *map_ranks(const rf_trace *trace, int32_t last_rank)
{
    int32_t *ranks = rf_allocate(RANK_MODULUS, sizeof *ranks);
    uint32_t *counts = rf_allocate_zeroed(RANK_MODULUS, sizeof *counts);
    int64_t present = 0;

    for (size_t i = 0; i < trace->location_count; i++) {
        int32_t rank = trace->locations[i].rank;

        if (i == 0 || rank != trace->locations[i - 1].rank) {
            ranks[rank % RANK_MODULUS] = rank;
            counts[rank % RANK_MODULUS]++;
            present++;
        }
    }
    for (int32_t wrapped = 0; wrapped < RANK_MODULUS; wrapped++) {
        if (2 * present > last_rank) {
            ranks[wrapped] = wrapped + RANK_MODULUS > last_rank ? wrapped : -1;
        } else if (counts[wrapped] != 1) {
            ranks[wrapped] = -1;
        }
    }
    free(counts);
    return ranks;
}

rf_tau_unwrapper rf_tau_unwrapper_create(const rf_trace *trace)
{
    size_t count = trace->location_count;
    int32_t last_rank = count > 0 ? trace->locations[count - 1].rank : 0;
    rf_tau_unwrapper self = {
        .events = rf_allocate(trace->counters.count, sizeof *self.events),
        .ranks = last_rank >= RANK_MODULUS ? map_ranks(trace, last_rank) : NULL,
    };

    for (size_t i = 0; i < trace->counters.count; i++) {
        self.events[i] = rf_tau_size_event_of(trace->counters.items[i].name);
    }
    return self;
}

void rf_tau_unwrapper_release(rf_tau_unwrapper *unwrapper)
{
    free(unwrapper->events);
    free(unwrapper->ranks);
    *unwrapper = (rf_tau_unwrapper){0};
}

void rf_tau_unwrapper_note(rf_tau_unwrapper *unwrapper, uint32_t counter, int64_t value)
{
    rf_tau_size_event event = unwrapper->events[counter];
    rf_tau_clues *clues = &unwrapper->clues;

    if (event.is_about_messages && value >= INT32_MIN) {
        /* The event for all peers comes first, and so starts the clues to a new message. */
        clues->has_size = true;
        clues->has_peer = event.peer >= 0;
        clues->is_send = event.is_send;
        clues->bytes = (uint64_t)(value < 0 ? value + RF_TAU_SIZE_OVERFLOW : value);
        clues->peer = event.peer;
    }
}

int32_t rf_tau_unwrap_rank(const rf_tau_unwrapper *unwrapper, uint16_t wrapped)
{
    return unwrapper->ranks ? unwrapper->ranks[wrapped] : wrapped;
}

static void take_full_fields(const rf_tau_clues *clues, rf_message *message)
{
    int64_t peer = clues->fields[RF_TAU_FULL_PEER];

    if (clues->has_field[RF_TAU_FULL_BYTES]) {
        message->bytes = (uint64_t)clues->fields[RF_TAU_FULL_BYTES];
    }
    if (clues->has_field[RF_TAU_FULL_PEER]) {
        message->peer = peer >= 0 && peer < RF_MAX_RANKS ? (int32_t)peer : -1;
    }
    if (clues->has_field[RF_TAU_FULL_TAG]) {
        message->tag = (uint32_t)clues->fields[RF_TAU_FULL_TAG];
    }
}

rf_message rf_tau_unwrap_message(rf_tau_unwrapper *unwrapper, bool is_send, int64_t parameter)
{
    const rf_tau_clues *clues = &unwrapper->clues;
    rf_message message = rf_tau_unpack_message(parameter);
    uint16_t peer = (uint16_t)message.peer;

    message.peer = rf_tau_unwrap_rank(unwrapper, peer);
    /* Clues that do not agree with the record's own bits are of another message. */
    if (clues->has_size && clues->is_send == is_send &&
        (clues->bytes & RF_TAU_LARGEST_MESSAGE) == message.bytes) {
        message.bytes = clues->bytes;
        if (clues->has_peer && (uint16_t)clues->peer == peer && clues->peer < RF_MAX_RANKS) {
            message.peer = clues->peer;
        }
    }
    take_full_fields(clues, &message);
    unwrapper->clues = (rf_tau_clues){0};
    return message;
}
