/* Sentences on GPUs, process groups and steps. Each appends nothing if the run has none. */
#ifndef RF_REPORT_TEXT_GPU_TEXT_H
#define RF_REPORT_TEXT_GPU_TEXT_H

#include "model/summary.h"

void rf_gpu_text_breakdown(const rf_summary *summary, rf_buffer *out);
void rf_gpu_text_collectives(const rf_summary *summary, rf_buffer *out);
void rf_gpu_text_steps(const rf_summary *summary, rf_buffer *out);

#endif
