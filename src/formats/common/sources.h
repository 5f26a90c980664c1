/* What most readers need to do with their list of files. Nothing here communicates. */
#ifndef RF_FORMATS_COMMON_SOURCES_H
#define RF_FORMATS_COMMON_SOURCES_H

#include "formats/format.h"
#include "parallel/share.h"

/* This process's files, by size. Files of one rank and thread stay together. */
rf_share rf_sources_scatter(const rf_comm *comm, rf_sources sources);

/* The end of the files that have the rank and thread of the one at `first`. */
size_t rf_sources_location_end(rf_sources sources, size_t first);

/* Records the state of a file. `message` may be NULL. */
void rf_source_report(const rf_source *source, rf_input_state state, const char *message,
                      rf_inputs *inputs);

/*
 * Lists PREFIX RANK SUFFIX as missing for each gap in a directory's rank numbers, unless most
 * numbers are unused, in which case the gaps are taken to be meant.
 */
void rf_sources_report_gaps(const rf_context *context, rf_sources sources, const char *prefix,
                            const char *suffix, rf_inputs *inputs);

#endif
