/* The reports of GNU time, in all its forms, and of the shell's own time. */
#ifndef RF_FORMATS_GNU_TIME_H
#define RF_FORMATS_GNU_TIME_H

#include "formats/format.h"

extern const rf_format rf_format_gnu_time;

#endif
