/* A span is a piece of text that need not end in NUL. It points into memory that it does not own.
 */
#ifndef RF_BASE_SPAN_H
#define RF_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t length;
} rf_span;

static inline rf_span rf_span_of(const char *text)
{
    return (rf_span){text, strlen(text)};
}

static inline rf_span rf_span_between(const char *start, const char *end)
{
    return (rf_span){start, (size_t)(end - start)};
}

static inline const char *rf_span_end(rf_span span)
{
    return span.start + span.length;
}

static inline bool rf_is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static inline bool rf_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

rf_span rf_span_trim(rf_span span);
rf_span rf_span_leading_digits(rf_span text);
bool rf_span_is(rf_span span, const char *text);
bool rf_span_starts_with(rf_span span, const char *prefix);
bool rf_span_ends_with(rf_span span, const char *suffix);
bool rf_span_ends_with_any(rf_span span, const char *const *suffixes); /* which end in NULL */

/* The first or last occurrence, or NULL. */
const char *rf_span_find(rf_span span, const char *needle);
const char *rf_span_find_last(rf_span span, const char *needle);

/* The line, counted from 1, that `at` lies on. */
size_t rf_span_line_of(rf_span text, const char *at);

/* These remove `prefix` or `suffix` if it is there. */
bool rf_span_skip(rf_span *span, const char *prefix);
bool rf_span_drop_suffix(rf_span *span, const char *suffix);

/* Each takes a piece off the front of `rest`, and is false when nothing is left. */
bool rf_span_next_line(rf_span *rest, rf_span *line); /* without its LF or CRLF */
bool rf_span_next_word(rf_span *rest, rf_span *word);

/* Takes the last word off `text`, and the blanks before it. */
rf_span rf_span_take_last_word(rf_span *text);

/* Yields n + 1 fields for n separators, then sets rest->start to NULL. */
bool rf_span_next_field(rf_span *rest, const char *separator, rf_span *field);

/* Returns the span as a string, which the caller frees. */
char *rf_span_copy(rf_span span);

#endif
