/* Cuts a call tree down to what a page can hold, so that nothing drops out of its totals. */
#ifndef RF_REPORT_HTML_FOLD_H
#define RF_REPORT_HTML_FOLD_H

#include "model/tree.h"
#include "report/html/names.h"
#include "report/html/page.h"

/* A slot is either a node that was kept, or the sum of all the dropped nodes below a kept one. */
typedef struct {
    uint32_t *slots; /* by node; RF_NONE for one that was left out */
    size_t slot_count;
    size_t first_fold; /* the kept nodes come before this slot, parents before children */
} rf_folded_tree;

/*
 * Keeps the nodes of the highest weight with all above them, and adds the table "tree" to the page.
 * A node whose weight is NaN is left out, and so must be all below it. The caller frees `slots`.
 */
rf_folded_tree rf_fold_add_tree(rf_page *page, rf_page_names *names, const rf_tree *tree,
                                const double *weights, size_t max_slots);

#endif
