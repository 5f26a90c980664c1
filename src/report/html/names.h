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

rf_page_names rf_page_names_create(const rf_regions *regions);
void rf_page_names_release(rf_page_names *names);

/* The page's number for the region. RF_NONE stays RF_NONE. */
uint32_t rf_page_name(rf_page_names *names, uint32_t region);

/* The same, but false if the region is new and the names take `most_bytes` already. */
bool rf_page_name_fits(rf_page_names *names, uint32_t region, size_t most_bytes);

#endif
