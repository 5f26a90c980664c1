/* The parts that the sentences of findings are made of. */
#ifndef RF_ANALYSIS_FINDINGS_PHRASES_H
#define RF_ANALYSIS_FINDINGS_PHRASES_H

#include "analysis/findings/outliers.h"
#include "analysis/findings/workload.h"

/* A long name loses its parameters first. */
void rf_phrase_region(const rf_workload *workload, uint32_t region, rf_buffer *out);

/*
 * The call that the program made to reach a node: the outermost of MPI's or OpenMP's around it,
 * such as MPI_Allreduce for the barrier that TAU puts into it. Computing is its own call.
 */
uint32_t rf_phrase_call_of(const rf_workload *workload, uint32_t node);

/* That call, with its caller: "MPI_Recv under exchange". */
void rf_phrase_call(const rf_workload *workload, uint32_t node, rf_buffer *out);

/* Returns the seconds, of the node's kind, on all the call paths that those words describe. */
double rf_phrase_call_seconds(const rf_workload *workload, uint32_t node);

/* "rank 3" or "ranks 0-2,5". */
void rf_phrase_numbers(const char *noun, const rf_ranges *numbers, rf_buffer *out);

typedef struct {
    uint32_t region;    /* RF_NONE for all the time that `doing` names */
    const char *doing;  /* such as "computing" */
    const char *others; /* such as "the others" */
    const char *unit;   /* follows the seconds, such as " a thread" */
    bool is_singular;   /* the subject is */
} rf_lead_words;

/* What follows the subject: " spends 2.9 times as long in solve as the others (...)". */
void rf_phrase_lead(const rf_workload *workload, const rf_outliers *slow, rf_lead_words words,
                    rf_buffer *out);

#endif
