/* The one screen that says where the time went, how unevenly, and which ranks are odd. */
#ifndef RF_REPORT_HEADLINE_H
#define RF_REPORT_HEADLINE_H

#include "report/views/view.h"

#include <stdio.h>

/* Collective; `out` is NULL on all processes but the first. */
bool rf_print_headline(rf_view_request request, FILE *out, rf_error *error);

#endif
