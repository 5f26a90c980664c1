#include "analysis/stats/formula_stats.h"

#include <math.h>

/* A sum is unknown until it gets its first value. */
static void add_known(double *sum, double value)
{
    if (!isnan(value)) {
        *sum = isnan(*sum) ? value : *sum + value;
    }
}

static void clear(double *sums, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sums[i] = NAN;
    }
}

rf_formula_stats rf_formula_stats_of(const rf_rank_stats *ranks, const rf_formula *formula,
                                     rf_formula_row row, bool is_inclusive)
{
    const rf_location_facts *facts = ranks->location_table->locations;
    rf_formula_stats stats = {.rank_max = NAN, .top_rank = -1};
    double all[RF_FORMULA_MAX_OPERANDS];
    double compared[RF_FORMULA_MAX_OPERANDS];
    double of_rank[RF_FORMULA_MAX_OPERANDS];
    size_t rank_count = 0;

    clear(all, formula->operand_count);
    clear(compared, formula->operand_count);
    for (size_t i = 0; i < row.count;) {
        int32_t rank = facts[row.locations[i]].rank;
        bool is_compared = false;

        clear(of_rank, formula->operand_count);
        for (; i < row.count && facts[row.locations[i]].rank == rank; i++) {
            const rf_location_facts *own = &facts[row.locations[i]];

            if (rf_location_kind_device(own->kind) != row.device) {
                continue;
            }
            is_compared |= !own->other_program;
            for (size_t k = 0; k < formula->operand_count; k++) {
                double value =
                    row.cells[rf_formula_cell(formula->operands[k], is_inclusive) * row.stride + i];

                add_known(&all[k], value);
                add_known(&of_rank[k], own->other_program ? NAN : value);
                add_known(&compared[k], own->other_program ? NAN : value);
            }
        }
        double value = rf_formula_value(formula, of_rank);

        rank_count += is_compared;
        if (!isnan(value) && !ranks->is_averaged &&
            (stats.top_rank < 0 || value > stats.rank_max)) {
            stats.rank_max = value;
            stats.top_rank = rank;
        }
    }
    for (size_t k = 0; k < formula->operand_count; k++) {
        compared[k] /= (double)RF_MAX(rank_count, 1);
    }
    stats.of_all = rf_formula_value(formula, all);
    stats.rank_mean = rf_formula_value(formula, compared);
    return stats;
}

void rf_formula_stats_apply(rf_formula_stats stats, rf_distribution *distribution)
{
    distribution->sum = stats.of_all;
    distribution->rank_mean = stats.rank_mean;
    distribution->rank_max = stats.rank_max;
    distribution->top_rank = stats.top_rank;

    /* A ratio without a `sum` would stand for its mean. */
    if (isnan(stats.of_all)) {
        distribution->mean = NAN;
    }
}
