/* A location's own definitions, which turn the ids and times in its events into global ones. */
#ifndef RF_FORMATS_OTF2_LOCALS_H
#define RF_FORMATS_OTF2_LOCALS_H

#include "base/map.h"

#include <math.h>
#include <otf2/otf2.h>
#include <stdbool.h>

/* An id that it does not list is global already. */
typedef struct {
    uint32_t *global_ids;
    size_t count;
    size_t capacity;
    size_t dense_count; /* local ids below this are their own positions in `global_ids` */
    rf_map positions;   /* of the others */
} rf_otf2_mapping;

typedef struct {
    uint64_t time;
    int64_t offset;
    double slope; /* of the offset, up to the next of these */
} rf_otf2_clock_offset;

/* All zeros changes nothing. */
typedef struct {
    rf_otf2_mapping regions;
    rf_otf2_mapping comms;
    rf_otf2_mapping metrics;
    rf_otf2_mapping contexts;
    rf_otf2_mapping windows;
    rf_otf2_mapping groups;
    rf_otf2_clock_offset *offsets; /* by ascending time */
    size_t offset_count;
    size_t offset_capacity;
} rf_otf2_locals;

/*
 * False if they are damaged; what came before the damage is kept. libotf2 refuses to read those of
 * a location twice.
 */
bool rf_otf2_locals_read(rf_otf2_locals *locals, OTF2_Reader *archive, OTF2_LocationRef location);

void rf_otf2_locals_release(rf_otf2_locals *locals);

static inline uint32_t rf_otf2_global_id(const rf_otf2_mapping *mapping, uint32_t id)
{
    if (id < mapping->dense_count) {
        return mapping->global_ids[id];
    }
    uint32_t position = rf_map_get(&mapping->positions, id);

    return position == RF_NONE ? id : mapping->global_ids[position];
}

/*
 * The position of a pass over the events among the clock offsets. As in libotf2, it never moves
 * backwards.
 */
typedef struct {
    const rf_otf2_clock_offset *current; /* NULL if there is nothing to correct */
    const rf_otf2_clock_offset *last;
} rf_otf2_clock;

rf_otf2_clock rf_otf2_clock_of(const rf_otf2_locals *locals);

/*
 * Corrects a time by linear interpolation between two offsets, or extrapolation beyond the outer
 * ones. It rounds as libotf2 does.
 */
static inline uint64_t rf_otf2_global_time(rf_otf2_clock *clock, uint64_t time)
{
    if (!clock->current) {
        return time;
    }
    while (clock->current + 1 < clock->last && time > clock->current[1].time) {
        clock->current++;
    }
    const rf_otf2_clock_offset *from = clock->current;
    double elapsed = time < from->time ? -(double)(from->time - time) : (double)(time - from->time);

    return time + (uint64_t)from->offset + (uint64_t)llrint(from->slope * elapsed);
}

#endif
