/* Numbers as a locale prints them. */
#ifndef RF_FORMATS_COMMON_LOCAL_NUMBER_H
#define RF_FORMATS_COMMON_LOCAL_NUMBER_H

#include "base/text.h"

/* As rf_number_parse_real(), but the decimal mark may be a comma. */
bool rf_local_number_parse(rf_span text, double *value);

/* A number whose digits may be grouped, such as 1.234.567,5 if `decimal_mark` is the comma. */
bool rf_local_number_parse_grouped(rf_span text, char decimal_mark, double *value);

#endif
