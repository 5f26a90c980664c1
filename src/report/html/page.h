/*
 * One self-contained HTML page. C code adds named tables and arrays; the scripts in page/ draw a
 * section for each kind that they find. Nothing here communicates.
 */
#ifndef RF_REPORT_HTML_PAGE_H
#define RF_REPORT_HTML_PAGE_H

#include "model/table.h"

/* Significant digits: for values that are read, and for those that only choose a colour. */
enum { RF_PAGE_DIGITS = 7, RF_PAGE_FEW_DIGITS = 4 };

typedef struct {
    char *title;
    bool includes_private; /* otherwise the paths in all tables lose their directories */
    rf_buffer data;        /* the members of a JSON object */
    rf_table facts;
    rf_table notes;
    rf_table panels;
} rf_page;

rf_page rf_page_create(const char *title);
void rf_page_release(rf_page *page);

void rf_page_add_table(rf_page *page, const char *key, const rf_table *table);
void rf_page_add_numbers(rf_page *page, const char *key, const double *values, size_t count,
                         int digits);

/* Adds a table under its own name, unless it has no rows, and releases it. */
void rf_page_take_table(rf_page *page, rf_table *table);

/* Adds a figure to the head of the page, such as the value "8" with the label "ranks". */
void rf_page_add_fact(rf_page *page, const char *value, const char *label);

/*
 * Adds a sentence below a section, such as what was folded. Sentences for the section "caveats" go
 * to the top of the page.
 */
void rf_page_note(rf_page *page, const char *section, const char *format, ...) RF_PRINTF(3, 4);

/* What a text adds to the size of the page. */
size_t rf_page_text_bytes(const char *text);

/* Fills a cell with a text of at most `width` characters, and returns its bytes on the page. */
size_t rf_page_put_text(rf_table *table, const char *text, size_t width);

/* `path` is an empty file, such as the temporary of an rf_target. */
bool rf_page_write(const rf_page *page, const char *path, rf_error *error);

#endif
