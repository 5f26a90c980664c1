/*
 * Keeps apart the functions of one name that different files define, such as static ones. Each
 * gets its file as its module. A reader notes all its definitions, and then adds the regions.
 */
#ifndef RF_FORMATS_COMMON_NAMESAKES_H
#define RF_FORMATS_COMMON_NAMESAKES_H

#include "base/strings.h"

/* All zeros is an empty table. */
typedef struct {
    rf_strings names;
    const char **files; /* by name: its only file, or NULL if it has several */
    size_t capacity;
} rf_namesakes;

void rf_namesakes_release(rf_namesakes *namesakes);

/* `file` is "" if it is unknown, and must outlive the table. */
void rf_namesakes_note(rf_namesakes *namesakes, rf_span name, const char *file);

/* The definition's file if several files define its name, or else the empty span. */
rf_span rf_namesakes_module(const rf_namesakes *namesakes, rf_span name, const char *file);

#endif
