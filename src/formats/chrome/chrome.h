/* Trace-event JSON, as Chrome first wrote it. */
#ifndef RF_FORMATS_CHROME_H
#define RF_FORMATS_CHROME_H

#include "formats/format.h"

extern const rf_format rf_format_chrome;

#endif
