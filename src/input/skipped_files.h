/* Tells the user which files a discovery has passed over, and how to read them instead. */
#ifndef RF_INPUT_SKIPPED_FILES_H
#define RF_INPUT_SKIPPED_FILES_H

#include "input/discover.h"

void rf_skipped_files_note(rf_log *log, const rf_discovery *discovery);

#endif
