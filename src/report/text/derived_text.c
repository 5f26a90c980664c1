#include "report/text/derived_text.h"

#include "model/derived.h"
#include "model/usual_metrics.h"
#include "report/render.h"

#include <math.h>

void rf_derived_text_print_definitions(const rf_summary *summary, rf_buffer *out)
{
    const rf_profile *profile = &summary->profile;

    for (size_t id = 0; id < profile->metrics.count; id++) {
        const rf_metric *metric = &profile->metrics.items[id];
        const char *expression = rf_derived_expression(&profile->metadata, metric->name);
        rf_formula formula;

        if (!expression) {
            continue;
        }
        double total = rf_derived_formula(profile, id, &formula)
                           ? rf_derived_total(summary, &formula)
                           : rf_summary_total(summary, id);

        rf_buffer_append_text(out, "Derived: ");
        rf_render_name(metric->name, 0, out);
        rf_buffer_append_text(out, " = ");
        rf_render_name(expression, 0, out);
        if (!isnan(total)) {
            rf_buffer_append_text(out, ", which is ");
            rf_render_quantity(total, metric->unit, out);
            rf_buffer_append_text(out, " over all regions");
        }
        rf_buffer_append_text(out, ".\n");
    }
}

/* A quotient of sums over different locations is no rate of any of them. */
static bool is_measured_alike(const rf_summary *summary, const rf_formula *formula)
{
    for (size_t region = 0; region < summary->profile.regions.count; region++) {
        double first_count = NAN;

        for (size_t k = 0; k < formula->operand_count; k++) {
            const rf_distribution *values =
                rf_exclusive_of(&summary->regions, region, formula->operands[k]);
            double count = values->max_location < 0 ? 0
                           : values->mean != 0      ? values->sum / values->mean
                                                    : NAN;

            if (fabs(count - first_count) > 0.5) {
                return false;
            }
            first_count = isnan(first_count) ? count : first_count;
        }
    }
    return true;
}

void rf_derived_text_print_usual(const rf_summary *summary, rf_buffer *out)
{
    bool has_several = rf_location_table_population(&summary->location_table) > 1;
    const char *first = NULL;

    for (const char *const *name = rf_usual_metrics; *name; name++) {
        rf_formula formula;
        char *expression = rf_usual_metrics_expression(&summary->profile, *name, &formula);
        double total = expression && is_measured_alike(summary, &formula)
                           ? rf_derived_total(summary, &formula)
                           : NAN;

        if (!isnan(total)) {
            bool is_by_time = rf_span_ends_with(rf_span_of(*name), "/s");

            rf_buffer_print(out, "%s%s ", first ? ", " : "From the counters: ", *name);
            rf_render_quantity(total, "", out);
            rf_buffer_append_text(out, is_by_time && has_several ? " on the mean thread" : "");
            first = first ? first : *name;
        }
        free(expression);
    }
    if (first) {
        rf_buffer_print(out, ". For each region, add --metric %s.\n", first);
    }
}
