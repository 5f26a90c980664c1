/* Small helpers for strings that end in NUL. */
#ifndef RF_BASE_TEXT_H
#define RF_BASE_TEXT_H

#include "base/error.h"
#include "base/span.h"

/* The caller frees these. */
char *rf_text_copy(const char *text);
char *rf_text_format(const char *format, ...) RF_PRINTF(1, 2);

/* `list` ends in NULL. */
bool rf_text_is_among(const char *text, const char *const *list);

/* Returns the candidate of which `word` is a plausible misspelling, or NULL. */
const char *rf_text_nearest(const char *word, const char *const *candidates, size_t count);

/* Returns "s", or "" if `count` is 1. */
const char *rf_plural(size_t count);

#endif
