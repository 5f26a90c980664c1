/* Decimal numbers in text, whatever the locale. */
#ifndef RF_BASE_NUMBER_H
#define RF_BASE_NUMBER_H

#include "base/buffer.h"

/*
 * Reads the number at `start`, giving the same bits as strtod(), and returns its end, or NULL.
 * A byte that cannot continue a number must follow it, such as the NUL that ends a loaded file.
 */
const char *rf_scan_real(const char *start, double *value);

/* True if the whole of `text` is one number. */
bool rf_parse_real(rf_span text, double *value);
bool rf_parse_integer(rf_span text, int64_t *value);

/* An integer from 0 to INT32_MAX with no sign, such as a rank in a file name. */
bool rf_parse_index(rf_span text, int32_t *value);

/* Appends a short text that reads back as exactly `value`. */
void rf_print_real(rf_buffer *out, double value);

#endif
