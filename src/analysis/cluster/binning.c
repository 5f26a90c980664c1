#include "analysis/cluster/binning.h"

#include "base/memory.h"
#include "base/sort.h"

static int compare_amounts(const void *context, uint32_t a, uint32_t b)
{
    const double *amounts = context;

    return RF_COMPARE(amounts[a], amounts[b]);
}

/* The order of the operations matters: 100 * (1 + 0.15) is just below 115. */
static double ceiling_of(rf_window_side height, double first)
{
    return height.is_relative ? first * (1 + height.size) : height.size + first;
}

static void slide_window(rf_binning binning, const double *amounts, const uint32_t *order,
                         size_t count, size_t *bins)
{
    double capacity = binning.width.size * (binning.width.is_relative ? (double)count : 1);
    double ceiling = ceiling_of(binning.height, amounts[order[0]]);
    size_t members = 0;
    size_t bin = 1;

    for (size_t i = 0; i < count; i++, members++) {
        double amount = amounts[order[i]];

        if ((double)members >= capacity || amount > ceiling) {
            bin++;
            members = 0;
            ceiling = ceiling_of(binning.height, amount);
        }
        bins[order[i]] = bin;
    }
}

size_t *rf_binning_apply(rf_binning binning, const double *amounts, size_t count)
{
    uint32_t *order = rf_sort_order(count, compare_amounts, amounts);
    size_t *bins = rf_allocate(count, sizeof *bins);

    if (binning.strategy == RF_BIN_BY_SLIDING_WINDOW && count > 0) {
        slide_window(binning, amounts, order, count, bins);
    } else {
        for (size_t i = 0; i < count; i++) {
            bins[order[i]] = i + 1;
        }
    }
    free(order);
    return bins;
}
