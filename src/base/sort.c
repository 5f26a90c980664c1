#include "base/sort.h"

#include "base/memory.h"

#include <math.h>
#include <stdbool.h>

/* A fair input needs about 2 log n rounds; one made to defeat the pivots gets sorted. */
enum { MOST_SELECTION_ROUNDS = 96 };

typedef struct {
    int (*compare)(const void *context, uint32_t a, uint32_t b);
    const void *context;
} ordering;

void rf_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1) {
        qsort(items, count, size, compare);
    }
}

static int compare_in_order(const void *first, const void *second, void *context)
{
    const ordering *by = context;
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    int order = by->compare(by->context, a, b);

    return order != 0 ? order : RF_COMPARE(a, b);
}

uint32_t *rf_sort_order(size_t count, int (*compare)(const void *context, uint32_t a, uint32_t b),
                        const void *context)
{
    uint32_t *order = rf_allocate(count, sizeof *order);
    ordering by = {compare, context};

    for (uint32_t i = 0; i < count; i++) {
        order[i] = i;
    }
    qsort_r(order, count, sizeof *order, compare_in_order, &by);
    return order;
}

static int compare_falling(const void *context, uint32_t a, uint32_t b)
{
    const double *keys = context;

    if (isnan(keys[a]) || isnan(keys[b])) {
        return RF_COMPARE(isnan(keys[a]) != 0, isnan(keys[b]) != 0);
    }
    return RF_COMPARE(keys[b], keys[a]);
}

uint32_t *rf_sort_order_falling(const double *keys, size_t count)
{
    return rf_sort_order(count, compare_falling, keys);
}

static int compare_reals(const void *a, const void *b)
{
    return RF_COMPARE(*(const double *)a, *(const double *)b);
}

static double median_of_three(double a, double b, double c)
{
    double low = RF_MIN(a, b);
    double high = RF_MAX(a, b);

    return c < low ? low : RF_MIN(c, high);
}

/* Moves the values below `limit` to the front. It has no branch to mispredict. */
static size_t partition(double *values, size_t count, double limit)
{
    size_t below = 0;

    for (size_t i = 0; i < count; i++) {
        double value = values[i];

        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

void rf_select(double *values, size_t count, size_t k)
{
    for (int round = 0; count > 1; round++) {
        if (round == MOST_SELECTION_ROUNDS) {
            rf_sort(values, count, sizeof *values, compare_reals);
            return;
        }
        double pivot = median_of_three(values[count / 4], values[count / 2], values[3 * count / 4]);
        size_t below = partition(values, count, pivot);

        if (below == 0) {
            /* The pivot is the least value: set all its copies aside. */
            below = partition(values, count, nextafter(pivot, INFINITY));
            if (k < below) {
                return;
            }
        }
        if (k < below) {
            count = below;
        } else {
            values += below;
            count -= below;
            k -= below;
        }
    }
}
