/* JSON as tools and people leave it: amid other text, in another encoding, with numbers as text. */
#ifndef RF_FORMATS_COMMON_MESSY_JSON_H
#define RF_FORMATS_COMMON_MESSY_JSON_H

#include "base/text.h"

#include <jansson.h>

/*
 * The first object that starts a line, with all its numbers as reals; the caller releases it.
 * Otherwise NULL, and `damage` says where and why.
 */
json_t *rf_json_find_object(rf_span text, rf_error *damage);

/* From a number, or a string that holds one. */
bool rf_json_real(const json_t *value, double *real);

/* Empty for anything but a string. */
rf_span rf_json_text(const json_t *value);
rf_span rf_json_member_text(const json_t *object, const char *key);

#endif
