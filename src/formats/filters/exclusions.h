/* Writes the regions that are better left uninstrumented, in the syntax of any one tool. */
#ifndef RF_FORMATS_FILTERS_EXCLUSIONS_H
#define RF_FORMATS_FILTERS_EXCLUSIONS_H

#include "formats/format.h"

typedef struct {
    const char *head;
    const char *tail;
    size_t max_name_bytes;

    /* Whether the byte has no escape, so that a wildcard for any one byte stands in its place. */
    bool (*needs_wildcard)(char byte);

    /* Appends the line that excludes `name`, which is not empty. */
    void (*print_rule)(rf_span name, rf_buffer *out);
} rf_exclusions_syntax;

/* Implements a format's write_profile(). Only the root writes. */
bool rf_exclusions_write(const rf_context *context, const rf_summary *summary,
                         const rf_exclusions_syntax *syntax, const char *path, rf_error *error);

#endif
