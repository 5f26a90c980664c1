/* Chooses among the kinds of files in which a directory holds one run. */
#ifndef RF_INPUT_PREFERENCE_H
#define RF_INPUT_PREFERENCE_H

#include "formats/format.h"

/*
 * The most preferred kind among `files` of which any file can be read, or else the most preferred
 * of all; RF_UNCLAIMED if there is none. `only`, unless NULL, is the one format that counts. The
 * files of kinds that are passed over are added to `unreadable`.
 */
rf_preference rf_preference_choose(rf_sources files, const rf_format *only, rf_inputs *unreadable);

#endif
