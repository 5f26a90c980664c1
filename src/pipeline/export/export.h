/* Packs all that a run holds into a few files for sending on. */
#ifndef RF_PIPELINE_EXPORT_EXPORT_H
#define RF_PIPELINE_EXPORT_EXPORT_H

#include "output/target.h"

/* Collective. Writes the export into the output directory, and leaves other files there alone. */
bool rf_export(const rf_context *context, rf_input_request input, rf_output_request output,
               rf_error *error);

#endif
