/* The regions that a page mentions, numbered in the order of their first use. */
#ifndef RF_REPORT_HTML_NAMES_H
#define RF_REPORT_HTML_NAMES_H

#include "model/regions.h"
#include "model/table.h"

typedef struct {
    const rf_regions *regions;
    uint32_t *ids; /* by region */
    rf_table table;
    size_t bytes; /* that the table adds to the page */
} rf_page_names;

rf_page_names rf_names_create(const rf_regions *regions);
void rf_names_release(rf_page_names *names);

/* The page's number for the region. RF_NONE stays RF_NONE. */
uint32_t rf_names_get(rf_page_names *names, uint32_t region);

/*
 * Like rf_names_get(), but it adds nothing and returns false if the region is new and the names
 * already take `max_bytes`.
 */
bool rf_names_fits(rf_page_names *names, uint32_t region, size_t max_bytes);

#endif
