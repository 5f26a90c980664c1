/* The one screen that says where the time went, how unevenly, and which ranks are odd. */
#ifndef RF_REPORT_HEADLINE_H
#define RF_REPORT_HEADLINE_H

#include "report/views/view.h"

#include <stdio.h>

/* Collective; `out` is NULL on all processes but the first. */
bool rf_print_headline(rf_view_request request, FILE *out, rf_error *error);

/* The lines that no table of this run may be read without: salvage, estimate, correction. */
void rf_print_caveats(const rf_summary *summary, FILE *out);
char *rf_caveats_text(const rf_summary *summary); /* the same; the caller frees it */

#endif
