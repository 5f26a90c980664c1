/* The one screen that says where the time went, how unevenly, and which ranks are odd. */
#ifndef RF_REPORT_TEXT_HEADLINE_H
#define RF_REPORT_TEXT_HEADLINE_H

#include "report/views/view.h"

#include <stdio.h>

/* Collective. Prints the screen to `out`, which is NULL on all processes but the root. */
bool rf_headline_print(rf_view_request request, FILE *out, rf_error *error);

#endif
