/* From a trace to a trace in another format. */
#ifndef RF_PIPELINE_CONVERT_H
#define RF_PIPELINE_CONVERT_H

#include "pipeline/target.h"

typedef struct {
    rf_input_request input;
    rf_output_request output;
} rf_convert_request;

/* Collective. `format` must write traces. All processes get the account of the whole trace. */
bool rf_convert_trace(const rf_context *context, const rf_convert_request *request,
                      const rf_format *format, rf_account *account, rf_error *error);

#endif
