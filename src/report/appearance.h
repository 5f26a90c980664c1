/* How a region looks in a picture: its label, and the family that gives it a colour. */
#ifndef RF_REPORT_APPEARANCE_H
#define RF_REPORT_APPEARANCE_H

#include "model/regions.h"

/* In the order of FAMILIES in html/page/colors.js. */
typedef enum {
    RF_FAMILY_CODE,
    RF_FAMILY_MPI,
    RF_FAMILY_THREADS,
    RF_FAMILY_SYSTEM,
    RF_FAMILY_COUNT,
} rf_family;

/* Guessed from the name, group and module. */
rf_family rf_appearance_family_of(const rf_region *region);

/*
 * Appends the name without TAU's source position. A long C or C++ signature also loses its return
 * type, template arguments and parameters.
 */
void rf_appearance_print_label(const char *name, rf_buffer *out);

#endif
