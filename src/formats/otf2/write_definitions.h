/* The global definitions of an archive, laid out as Score-P's are. */
#ifndef RF_FORMATS_OTF2_WRITE_DEFINITIONS_H
#define RF_FORMATS_OTF2_WRITE_DEFINITIONS_H

#include "formats/otf2/write_events.h"

/*
 * Collective. Writes the definitions, and records any fault in the archive. `usage` covers all
 * processes, and `record_counts` this process's locations. Only the communicators that are in use
 * are defined, in their order.
 */
void rf_otf2_write_definitions(rf_otf2_archive *archive, rf_trace *trace,
                               const rf_otf2_usage *usage, const uint64_t *record_counts);

/* A bound on the size of any one definition that this process can foresee. */
uint64_t rf_otf2_longest_definition(rf_trace *trace, const rf_otf2_usage *usage);

#endif
