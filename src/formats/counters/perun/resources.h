/* The resources of a .perf file, in its old layout or its new one. */
#ifndef RF_FORMATS_COUNTERS_PERUN_RESOURCES_H
#define RF_FORMATS_COUNTERS_PERUN_RESOURCES_H

#include "base/strings.h"
#include "formats/common/json_report.h"

typedef struct {
    const char *type; /* these two may be empty */
    const char *subtype;
    const char *uid; /* if it has parts, they are joined by colons */
    double amount;   /* as written, but in seconds if it had a unit of its own */
    bool is_in_seconds;
    double exclusive;    /* NaN if it has none */
    const json_t *trace; /* may be NULL */
} rf_perun_resource;

/* All zeros is empty. */
typedef struct {
    json_t *root;
    rf_perun_resource *items; /* in the order of the file */
    size_t count;
    size_t capacity;
    size_t unusable; /* left out for lack of a uid or a numeric amount */
    rf_strings strings;
} rf_perun_resources;

/* The caller releases `resources` in any case. */
bool rf_perun_parse(rf_span text, rf_perun_resources *resources, rf_error *damage);
void rf_perun_release(rf_perun_resources *resources);

#endif
