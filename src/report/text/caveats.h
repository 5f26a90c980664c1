/*
 * The warnings that must accompany a run's numbers, in the same words on every screen, page and
 * picture.
 */
#ifndef RF_REPORT_TEXT_CAVEATS_H
#define RF_REPORT_TEXT_CAVEATS_H

#include "model/series.h"

#include <stdio.h>

/* The lines about one run: salvage, estimate, correction. */
void rf_caveats_print(const rf_summary *summary, FILE *out);
char *rf_caveats_text(const rf_summary *summary); /* the same; the caller frees it */

/* About several runs side by side. */
void rf_caveats_print_series_selection(const rf_series *series,
                                       rf_buffer *out); /* a line, or none */
#define RF_CAVEAT_SALVAGED "Incomplete: a run was salvaged, so its times may be too short."
#define RF_CAVEAT_ESTIMATED "A call tree is estimated from paths of limited depth."
#define RF_CAVEAT_FLAT "A run is a flat profile, so the boxes are regions."
#define RF_CAVEAT_FEW_SIZES "Too few sizes for growth models: there are %zu, and they need %d."

#endif
