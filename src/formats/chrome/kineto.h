/* What the categories and names of PyTorch's profiler, Kineto, mean. */
#ifndef RF_FORMATS_CHROME_KINETO_H
#define RF_FORMATS_CHROME_KINETO_H

#include "formats/chrome/groups.h"
#include "formats/common/slice.h"

typedef enum {
    RF_KINETO_HOST,
    RF_KINETO_GPU,
    RF_KINETO_PYTHON,  /* frames cross the annotations, so the two cannot be in one tree */
    RF_KINETO_NO_WORK, /* the profiler's own time, and what it draws again on a stream */
} rf_kineto_use;

typedef struct {
    rf_kineto_use use;
    rf_slice_kind kind;
    rf_span name; /* of the region */
    rf_span group;
    uint64_t step;
    bool is_collective;
} rf_kineto_meaning;

/* The spans of the result are constant, or those that were passed. */
rf_kineto_meaning rf_kineto_meaning_of(rf_span category, rf_span name);

/* Fills in the part of `slice` that describes a collective, as far as the event tells. */
void rf_kineto_describe_collective(const rf_chrome_event *event, rf_chrome_groups *groups,
                                   rf_slice *slice);

#endif
