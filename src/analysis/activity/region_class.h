/* What a region's role, group, name and binary say about the time in it, under any tool. */
#ifndef RF_ANALYSIS_ACTIVITY_REGION_CLASS_H
#define RF_ANALYSIS_ACTIVITY_REGION_CLASS_H

#include "model/regions.h"

typedef enum {
    RF_ACTIVITY_USEFUL,
    RF_ACTIVITY_MPI,
    RF_ACTIVITY_STARTUP,     /* MPI_Init, MPI_Finalize and, in samples, the dynamic loader */
    RF_ACTIVITY_OMP_BARRIER, /* also waiting for tasks */
    RF_ACTIVITY_OMP_LOCK,    /* also the entry to a critical or ordered section */
    RF_ACTIVITY_OMP_RUNTIME, /* forks, other calls, and spinning whose reason is not known */
    RF_ACTIVITY_IDLE,
    RF_ACTIVITY_UNSAMPLED, /* no region has it: a sampled thread was not on a processor */
    RF_ACTIVITY_COUNT
} rf_activity;

static inline bool rf_activity_is_openmp(rf_activity activity)
{
    return activity >= RF_ACTIVITY_OMP_BARRIER && activity <= RF_ACTIVITY_OMP_RUNTIME;
}

typedef struct {
    uint8_t activity;      /* an rf_activity */
    bool is_mpi : 1;       /* a call or a library of MPI; for a call path, at or below one */
    bool is_openmp : 1;    /* a construct or the runtime; for a call path, at or below one */
    bool is_parallel : 1;  /* a parallel region, which holds the program's own code */
    bool spans_thread : 1; /* a timer that the tool keeps open as long as a thread lives */
    bool is_system : 1;    /* not the program's code; for a call path, none of it is */
    bool is_kernel : 1;    /* or unknown: it works for whoever called it */
    bool is_waiting : 1;   /* a call of the system that blocks or yields */
    bool is_yielding : 1;
    bool is_frame : 1;      /* of a sampled stack, as opposed to a timer */
    bool is_tau_sample : 1; /* it tells what a part of the time of the timer above it was */
} rf_region_class;

/*
 * Classifies a region. In a sampled run it also recognises the inner functions of the MPI and
 * OpenMP libraries.
 */
rf_region_class rf_region_class_of(const rf_region *region, bool is_sampled);

#endif
