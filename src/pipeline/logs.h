/* Jobs' logs among the inputs: a slower look into them, and which of them belong to the run. */
#ifndef RF_PIPELINE_LOGS_H
#define RF_PIPELINE_LOGS_H

#include "pipeline/discover.h"

/* Sets the format and the claim if the file is a log that holds `only`, or with NULL any format. */
void rf_identify_log(const rf_format *only, rf_source *source);

/* For a log with a report such as that of `time`: samples in it go first, as at its start. */
void rf_prefer_samples_in_log(rf_source *source);

/*
 * Identifies a directory's unclaimed files: all of them if nothing else can be read, and
 * otherwise those whose names differ from a claimed log's only in their numbers.
 */
void rf_identify_logs(const rf_format *only, rf_source_list *files);

/* Chooses the files, but skips logs that do not fit: old ones beside a run must not spoil it. */
void rf_choose_fitting(rf_discovery *result, rf_source_list *preferred);

#endif
