/* Helpers that most readers need for their list of files. Nothing here communicates. */
#ifndef RF_FORMATS_COMMON_SOURCES_H
#define RF_FORMATS_COMMON_SOURCES_H

#include "comm/partition.h"
#include "formats/format.h"

/*
 * Returns this process's range of the files, balanced by size. Files of one rank and thread stay
 * together.
 */
rf_partition rf_sources_scatter(const rf_comm *comm, rf_sources sources);

/* The end of the files that have the rank and thread of the one at `first`. */
size_t rf_sources_location_end(rf_sources sources, size_t first);

/* Records the state of a file. `message` may be NULL. */
void rf_source_report(const rf_source *source, rf_input_state state, const char *message,
                      rf_inputs *inputs);

/*
 * Returns whether the file at `position`, which was found in a directory, is its rank's first file
 * but not that of thread 0.
 */
bool rf_sources_lack_first_thread(rf_sources sources, size_t position);

/*
 * Lists PREFIX RANK SUFFIX as missing for each gap in a directory's rank numbers, unless most
 * numbers are unused, in which case the gaps are taken to be meant. Does the same for each rank
 * that lacks its first thread.
 */
void rf_sources_report_gaps(const rf_context *context, rf_sources sources, const char *prefix,
                            const char *suffix, rf_inputs *inputs);

#endif
