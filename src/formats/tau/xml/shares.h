/* The threads of a merged file whose blocks are divided among the processes. */
#ifndef RF_FORMATS_TAU_XML_SHARES_H
#define RF_FORMATS_TAU_XML_SHARES_H

#include "formats/tau/xml/threads.h"

/* Creates threads that do not report damage, which makes the division fail instead. */
rf_xml_threads *rf_tau_xml_shares_create(rf_profile *profile, const rf_source *source);

/* Call this after the first block. Returns whether that held only the definitions of all threads.
 */
bool rf_tau_xml_shares_begin(rf_xml_threads *threads);

/*
 * Collective. If all processes are `ok`, and their shares make one whole file in which no thread
 * lies in two, this does as rf_tau_xml_threads_finish(). Otherwise it only destroys `threads`, and
 * returns false.
 */
bool rf_tau_xml_shares_finish(const rf_comm *comm, rf_xml_threads *threads, bool ok);

#endif
