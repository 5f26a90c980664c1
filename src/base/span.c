#include "base/span.h"

#include "base/memory.h"

rf_span rf_span_trim(rf_span span)
{
    while (span.length > 0 && rf_is_blank(span.start[0])) {
        span.start++;
        span.length--;
    }
    while (span.length > 0 && rf_is_blank(span.start[span.length - 1])) {
        span.length--;
    }
    return span;
}

bool rf_span_is(rf_span span, const char *text)
{
    return span.length == strlen(text) && rf_span_starts_with(span, text);
}

bool rf_span_starts_with(rf_span span, const char *prefix)
{
    size_t length = strlen(prefix);

    return length == 0 || (span.length >= length && memcmp(span.start, prefix, length) == 0);
}

bool rf_span_ends_with(rf_span span, const char *suffix)
{
    size_t length = strlen(suffix);

    return length == 0 ||
           (span.length >= length && memcmp(rf_span_end(span) - length, suffix, length) == 0);
}

bool rf_span_ends_with_any(rf_span span, const char *const *suffixes)
{
    while (*suffixes && !rf_span_ends_with(span, *suffixes)) {
        suffixes++;
    }
    return *suffixes != NULL;
}

const char *rf_span_find(rf_span span, const char *needle)
{
    return span.length > 0 ? memmem(span.start, span.length, needle, strlen(needle)) : NULL;
}

const char *rf_span_find_last(rf_span span, const char *needle)
{
    size_t length = strlen(needle);

    for (size_t end = span.length; end >= length && end > 0; end--) {
        const char *at = span.start + end - length;

        if (*at == *needle && memcmp(at, needle, length) == 0) {
            return at;
        }
    }
    return NULL;
}

size_t rf_span_line_of(rf_span text, const char *at)
{
    size_t line = 1;

    for (const char *byte = text.start; byte < at; byte++) {
        line += *byte == '\n';
    }
    return line;
}

bool rf_span_skip(rf_span *span, const char *prefix)
{
    if (!rf_span_starts_with(*span, prefix)) {
        return false;
    }
    *span = rf_span_between(span->start + strlen(prefix), rf_span_end(*span));
    return true;
}

bool rf_span_drop_suffix(rf_span *span, const char *suffix)
{
    if (!rf_span_ends_with(*span, suffix)) {
        return false;
    }
    span->length -= strlen(suffix);
    return true;
}

bool rf_span_next_line(rf_span *rest, rf_span *line)
{
    if (rest->length == 0) {
        return false;
    }
    const char *end = rf_span_end(*rest);
    const char *newline = memchr(rest->start, '\n', rest->length);

    *line = rf_span_between(rest->start, newline ? newline : end);
    *rest = rf_span_between(newline ? newline + 1 : end, end);
    if (line->length > 0 && line->start[line->length - 1] == '\r') {
        line->length--;
    }
    return true;
}

bool rf_span_next_word(rf_span *rest, rf_span *word)
{
    if (rest->length == 0) {
        return false;
    }
    const char *end = rf_span_end(*rest);
    const char *start = rest->start;

    while (start < end && rf_is_blank(*start)) {
        start++;
    }
    const char *stop = start;
    while (stop < end && !rf_is_blank(*stop)) {
        stop++;
    }
    *word = rf_span_between(start, stop);
    *rest = rf_span_between(stop, end);
    return word->length > 0;
}

rf_span rf_span_take_last_word(rf_span *text)
{
    const char *end = rf_span_end(*text);
    const char *start = end;

    while (start > text->start && !rf_is_blank(start[-1])) {
        start--;
    }
    const char *before = start;
    while (before > text->start && rf_is_blank(before[-1])) {
        before--;
    }
    *text = rf_span_between(text->start, before);
    return rf_span_between(start, end);
}

bool rf_span_next_field(rf_span *rest, const char *separator, rf_span *field)
{
    if (!rest->start) {
        return false;
    }
    const char *found = rf_span_find(*rest, separator);

    if (found) {
        *field = rf_span_between(rest->start, found);
        *rest = rf_span_between(found + strlen(separator), rf_span_end(*rest));
    } else {
        *field = *rest;
        *rest = (rf_span){NULL, 0};
    }
    return true;
}

char *rf_span_copy(rf_span span)
{
    char *copy = rf_allocate(span.length + 1, 1);

    if (span.length > 0) {
        memcpy(copy, span.start, span.length);
    }
    copy[span.length] = '\0';
    return copy;
}

rf_span rf_span_leading_digits(rf_span text)
{
    size_t count = 0;

    while (count < text.length && rf_is_digit(text.start[count])) {
        count++;
    }
    return (rf_span){text.start, count};
}
