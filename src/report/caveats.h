/* What numbers must not be read without, in the same words on every screen, page and picture. */
#ifndef RF_REPORT_CAVEATS_H
#define RF_REPORT_CAVEATS_H

#include "model/summary.h"

#include <stdio.h>

/* The lines about one run: salvage, estimate, correction. */
void rf_print_caveats(const rf_summary *summary, FILE *out);
char *rf_caveats_text(const rf_summary *summary); /* the same; the caller frees it */

/* About several runs side by side. */
#define RF_CAVEAT_SALVAGED "Incomplete: a run was salvaged, so its times are too short."
#define RF_CAVEAT_ESTIMATED "A call tree is estimated from paths of limited depth."
#define RF_CAVEAT_FLAT "A run is a flat profile, so the boxes are regions."
#define RF_CAVEAT_FEW_SIZES "Too few sizes for growth models: there are %zu, and they need %d."

#endif
