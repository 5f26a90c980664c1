/* Times in trace events. A double would lose nanoseconds, so they are read from the digits. */
#ifndef RF_FORMATS_CHROME_TIMES_H
#define RF_FORMATS_CHROME_TIMES_H

#include "base/text.h"

#include <stdint.h>

/* Within these, adding a duration or a base time, or moving all times past 0, cannot overflow. */
#define RF_CHROME_MIN_TIME (-(INT64_C(1) << 59))
#define RF_CHROME_MAX_TIME (INT64_C(3) << 60)

/* Rounds decimal microseconds to nanoseconds. False if `text` is no number, or is too large. */
bool rf_chrome_times_parse(rf_span text, int64_t *nanoseconds);

#endif
