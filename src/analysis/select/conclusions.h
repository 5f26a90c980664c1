/* Keeps the efficiency and the findings true under a selection. All of this is local. */
#ifndef RF_ANALYSIS_SELECT_CONCLUSIONS_H
#define RF_ANALYSIS_SELECT_CONCLUSIONS_H

#include "model/summary.h"

/* The conclusions of a summary, while its regions change. All zeros holds none. */
typedef struct {
    rf_diagnosis diagnosis; /* only its efficiency and findings */
    rf_regions regions;     /* that the findings' ids refer to */
} rf_conclusions;

/* Removes the conclusions if a selection has taken away what they rest on. */
void rf_conclusions_drop_unfounded(rf_summary *summary);

/* Takes them out of the summary. The caller releases the result. */
rf_conclusions rf_conclusions_take(rf_summary *summary);

/* Puts them in place of the summary's own. A finding whose region is gone keeps only its text. */
void rf_conclusions_restore(rf_conclusions *conclusions, rf_summary *summary);

void rf_conclusions_release(rf_conclusions *conclusions);

#endif
