/*
 * Searches the job logs among the inputs, which is slower than sniffing, and decides which of them
 * belong to the run.
 */
#ifndef RF_INPUT_LOGS_H
#define RF_INPUT_LOGS_H

#include "input/discover.h"

/* Sets the format and the claim if the file is a log that holds `only`, or with NULL any format. */
void rf_logs_identify(const rf_format *only, rf_source *source);

/*
 * If a log with a report, such as that of `time`, also holds samples, this gives it the format of
 * the samples.
 */
void rf_logs_prefer_samples(rf_source *source);

/*
 * Identifies a directory's unclaimed files: all of them if nothing else can be read, and
 * otherwise those whose names differ from a claimed log's only in their numbers.
 */
void rf_logs_identify_all(const rf_format *only, rf_source_list *files);

/*
 * Chooses the preferred files, but skips logs that do not fit the run, so that old logs beside a
 * run do not spoil it.
 */
void rf_logs_choose_fitting(rf_discovery *result, rf_source_list *preferred);

#endif
