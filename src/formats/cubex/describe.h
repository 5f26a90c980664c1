/* A summary's definitions as Cube has them. */
#ifndef RF_FORMATS_CUBEX_DESCRIBE_H
#define RF_FORMATS_CUBEX_DESCRIBE_H

#include "model/summary.h"

/* Cube's metric 0 is the visits, and the profile's follow. All are stored as exclusive values. */
typedef struct {
    uint32_t *nodes; /* the additive ones, in pre-order; RF_NONE first if a root is added */
    size_t row_count;
    bool has_whole_visits; /* an estimated tree has fractions */
} rf_cube_layout;

/* Appends anchor.xml. */
void rf_cubex_describe(const rf_summary *summary, const rf_cube_layout *layout, rf_buffer *out);

#endif
