/* Cuts a call tree down to what a page can hold, so that nothing drops out of its totals. */
#ifndef RF_REPORT_HTML_FOLD_H
#define RF_REPORT_HTML_FOLD_H

#include "model/tree.h"
#include "report/html/names.h"
#include "report/html/page.h"

/* Each slot is a node that was kept, or all that was not kept below one of them. */
typedef struct {
    uint32_t *slots; /* by node; RF_NONE for one that was left out */
    size_t slot_count;
    size_t first_fold; /* the kept nodes come before this slot, parents before children */
} rf_folded_tree;

/*
 * Keeps the nodes of the highest weight with all above them, and adds the table "tree" to the page.
 * A node whose weight is NaN is left out, and so must be all below it. The caller frees `slots`.
 */
rf_folded_tree rf_page_add_folded_tree(rf_page *page, rf_page_names *names, const rf_tree *tree,
                                       const double *weights, size_t most_slots);

#endif
