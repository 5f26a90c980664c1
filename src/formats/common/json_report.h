/*
 * Reads JSON reports as tools and people save them: amid other text, and with numbers in strings.
 */
#ifndef RF_FORMATS_COMMON_JSON_REPORT_H
#define RF_FORMATS_COMMON_JSON_REPORT_H

#include "base/text.h"

#include <jansson.h>

/*
 * The first object that starts a line, with all its numbers as reals; the caller releases it.
 * Otherwise NULL, and `damage` says where and why.
 */
json_t *rf_json_report_find_object(rf_span text, rf_error *damage);

/* Reads a real from a number, or from a string that holds one. */
bool rf_json_report_real(const json_t *value, double *real);

/* These return a string's text, or the empty span for any other value. */
rf_span rf_json_report_text(const json_t *value);
rf_span rf_json_report_member_text(const json_t *object, const char *key);

#endif
