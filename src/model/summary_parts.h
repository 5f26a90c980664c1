/*
 * The parts of a stored summary that are read only on request. Those that grow with the run can
 * also be streamed: see model/batches.h.
 */
#ifndef RF_MODEL_SUMMARY_PARTS_H
#define RF_MODEL_SUMMARY_PARTS_H

enum {
    RF_PART_TREE_STATISTICS = 1 << 0,
    RF_PART_SOUND_INPUTS = 1 << 1, /* the damaged ones are always read */
    RF_PART_MESSAGES = 1 << 2,
    RF_PART_SAMPLES = 1 << 3,
    RF_PART_CLUSTERS = 1 << 4,

    /*
     * The profile has no locations unless one of the following is requested. The location table
     * always has all of them.
     */
    RF_PART_FLAT_VALUES = 1 << 5,
    RF_PART_TREE_VALUES = 1 << 6,
    RF_PART_LOCATION_METADATA = 1 << 7,
    RF_PART_COUNTERS = 1 << 8,
    RF_PART_LOCATION_WAITS = 1 << 9,

    RF_PART_RANK_TIMELINE = 1 << 10,

    RF_PARTS_OF_LOCATIONS = RF_PART_FLAT_VALUES | RF_PART_TREE_VALUES | RF_PART_LOCATION_METADATA |
                            RF_PART_COUNTERS | RF_PART_LOCATION_WAITS,
    RF_PARTS_IN_BATCHES = RF_PARTS_OF_LOCATIONS | RF_PART_MESSAGES | RF_PART_SOUND_INPUTS,
    RF_ALL_PARTS = (1 << 11) - 1,
};

/* Any of the above, joined by |. */
typedef unsigned rf_summary_parts;

#endif
