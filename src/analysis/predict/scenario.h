/* Changes to a program whose effect on its run time is to be predicted. */
#ifndef RF_ANALYSIS_PREDICT_SCENARIO_H
#define RF_ANALYSIS_PREDICT_SCENARIO_H

#include "model/regions.h"

/* One pass takes this many scenarios, which together change at most this many regions. */
enum { RF_MAX_SCENARIOS = 24, RF_MAX_SCENARIO_CHANGES = 12, RF_MAX_CHANGED_REGIONS = 12 };

typedef enum {
    RF_CHANGE_BALANCE, /* each visit lasts the mean of that visit over the locations */
    RF_CHANGE_SCALE,
    RF_CHANGE_IDEAL_NETWORK, /* MPI calls take no time but for waiting */
    RF_CHANGE_NO_LOCKS,      /* no thread waits for a lock or a critical section */
} rf_change_kind;

typedef struct {
    rf_change_kind kind;
    uint32_t region;
    double factor;     /* of the time, for RF_CHANGE_SCALE */
    bool is_exclusive; /* the region's callees stay as they are */
    bool is_serial;    /* so does its time in parallel regions */
    bool yields;       /* and its time in a region of another change with this mark */
    bool is_on_few;    /* unless some ranks lack this region: then the one around it evens it out */
} rf_program_change;

/* Changes that are made together. All zeros is the program as it ran. */
typedef struct {
    rf_program_change changes[RF_MAX_SCENARIO_CHANGES];
    size_t count;
} rf_scenario;

/* Seconds that measuring costs just after the time of each enter and each leave is read. */
typedef struct {
    double enter;
    double leave;
} rf_event_cost;

/* Run times are those of the longest rank, without MPI_Init and MPI_Finalize. */
typedef struct {
    double runtime; /* seconds, as the trace has it */
    double predicted;
    double unmodelled; /* the share of all time in which it is unknown who waited for whom */
} rf_prediction;

#endif
