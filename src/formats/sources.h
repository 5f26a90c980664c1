/* What most readers need to do with their list of files. Nothing here communicates. */
#ifndef RF_FORMATS_SOURCES_H
#define RF_FORMATS_SOURCES_H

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

/* Threads of TAU's later contexts are numbered from multiples of this. */
enum { RF_TAU_THREADS_PER_CONTEXT = 65536 };

/* Both set the rank and thread, or are false. The second parses NODE.CONTEXT.THREAD. */
bool rf_tau_location(int32_t node, int32_t context, int32_t thread, rf_claim *claim);
bool rf_parse_tau_location(rf_span text, rf_claim *claim);

#endif
