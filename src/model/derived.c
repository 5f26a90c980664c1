#include "model/derived.h"

#include "model/formula_parse.h"

const char *rf_derived_expression(const rf_metadata *metadata, const char *name)
{
    for (size_t i = 0; i < metadata->count; i++) {
        rf_span key = rf_span_of(metadata->items[i].key);

        if (rf_span_skip(&key, RF_DERIVED_KEY) && rf_span_is(key, name)) {
            return metadata->items[i].value;
        }
    }
    return NULL;
}

bool rf_derived_formula(const rf_profile *profile, size_t metric, rf_formula *formula)
{
    const rf_metric *defined = &profile->metrics.items[metric];
    const char *expression = defined->aggregation == RF_AGGREGATION_RATIO
                                 ? rf_derived_expression(&profile->metadata, defined->name)
                                 : NULL;
    rf_formula_scope scope = {&profile->metrics, &profile->metadata};
    rf_error unused;

    return expression && rf_formula_parse(expression, scope, formula, &unused);
}

const char *rf_derived_noun(const rf_profile *profile, size_t metric)
{
    rf_formula formula;

    return rf_derived_formula(profile, metric, &formula)
               ? RF_DERIVED_NOUN
               : rf_aggregation_noun(profile->metrics.items[metric].aggregation);
}

static double total_calls(const rf_summary *summary)
{
    const rf_regions *regions = &summary->profile.regions;
    bool is_gpu = rf_location_table_main_device(&summary->location_table) == RF_DEVICE_GPU;
    double calls = 0;

    for (size_t region = 0; region < regions->count; region++) {
        const rf_row_sums *sums = &summary->regions.sums[region];

        if (regions->items[region].additive) {
            calls += is_gpu ? sums->gpu_calls : sums->calls - sums->gpu_calls;
        }
    }
    return calls;
}

double rf_derived_total(const rf_summary *summary, const rf_formula *formula)
{
    double totals[RF_FORMULA_MAX_OPERANDS];

    for (size_t i = 0; i < formula->operand_count; i++) {
        totals[i] = formula->operands[i] == RF_FORMULA_CALLS
                        ? total_calls(summary)
                        : rf_summary_total(summary, formula->operands[i]);
    }
    return rf_formula_value(formula, totals);
}
