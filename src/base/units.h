/* Quantities as people write and read them. */
#ifndef RF_BASE_UNITS_H
#define RF_BASE_UNITS_H

#include "base/text.h"

/* Returned by value, so that `rf_units_label_seconds(x).text` can be an argument of printf(). */
typedef struct {
    char text[40];
} rf_label;

/* A time of 0 or more with a unit: ns, us, ms, s, min or h. A bare 0 needs none. */
bool rf_units_parse_seconds(rf_span text, double *seconds);

/* A number of 0 or more, with or without its % sign. */
bool rf_units_parse_percentage(rf_span text, double *percent);

/* `part` of `whole` in percent; NaN if the whole is 0. */
double rf_units_percent(double part, double whole);

rf_label rf_units_label_seconds(double seconds); /* 1.25 ms */
rf_label rf_units_label_bytes(double bytes);     /* 1.80 GB */
rf_label rf_units_label_count(double count);     /* 1,234,567 */

#endif
