/* What a replay of the trace predicted for some changes. It outlives the trace in a summary. */
#ifndef RF_MODEL_GAINS_H
#define RF_MODEL_GAINS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    RF_REMEDY_NONE,
    RF_REMEDY_BALANCE,
    RF_REMEDY_HALVE,
    RF_REMEDY_BALANCE_ALL, /* this and the rest have no one region */
    RF_REMEDY_PARALLELIZE,
    RF_REMEDY_NO_LOCKS,
    RF_REMEDY_IDEAL_NETWORK,
} rf_remedy_kind;

typedef struct {
    rf_remedy_kind kind;
    uint32_t region;   /* or RF_NONE */
    bool is_inclusive; /* the region's callees change with it */
} rf_remedy;

typedef struct {
    rf_remedy remedy;
    double seconds; /* of run time; below 0 if the run gets longer */
} rf_gain;

enum { RF_MAX_GAINS = 24 };

/* All zeros is an empty list. */
typedef struct {
    rf_gain items[RF_MAX_GAINS];
    size_t count;
} rf_gains;

/* NULL if that remedy was not tried. */
const rf_gain *rf_gains_find(const rf_gains *gains, rf_remedy remedy);

const char *rf_gains_remedy_name(rf_remedy_kind kind);

/* RF_REMEDY_NONE for a name that this version does not know. */
rf_remedy_kind rf_gains_remedy_from_name(const char *name);

#endif
