/*
 * OTF2 3.2's probes and matched receives. MPI gives a message to the matched probe that finds it,
 * so that probe becomes a post, and the receive that follows becomes the post's completion.
 */
#ifndef RF_FORMATS_OTF2_PROBES_H
#define RF_FORMATS_OTF2_PROBES_H

#include "formats/otf2/events.h"

void rf_otf2_probes_release(rf_otf2_probes *probes);

/* Takes one of the four records. Adds nothing if the fields are malformed. */
void rf_otf2_probes_translate(rf_otf2_translator *self, uint8_t type, rf_otf2_fields *fields,
                              uint64_t time);

/* The request that the events have for one that a record names. */
uint64_t rf_otf2_probes_request(const rf_otf2_probes *probes, uint64_t request);

#endif
