#include "analysis/derive/derive.h"

#include "model/derived.h"
#include "model/formula_parse.h"
#include "model/usual_metrics.h"

#include <math.h>
#include <strings.h>

static bool fail_definition(const char *definition, rf_error *error)
{
    enum { WIDTH = 200 };

    return rf_fail_usage(error, "--derive '%.*s': %s", WIDTH, definition, error->message);
}

/* Returns the expression of NAME=EXPRESSION, or NULL. */
static const char *split(const char *definition, rf_span *name)
{
    const char *sign = strchr(definition, '=');

    *name = rf_span_trim(rf_span_between(definition, sign ? sign : definition));
    return name->length > 0 && sign ? sign + 1 : NULL;
}

bool rf_derive_check(const rf_metadata *options, rf_error *error)
{
    for (size_t i = 0; options && i < options->count; i++) {
        const char *definition = options->items[i].value;
        rf_formula formula;
        rf_span name;

        if (strcmp(options->items[i].key, RF_DERIVE_OPTION) != 0) {
            continue;
        }
        const char *expression = split(definition, &name);

        if (!expression) {
            return rf_fail_usage(error,
                                 "--derive cannot be '%s'; give NAME=EXPRESSION, as in "
                                 "'ipc=PAPI_TOT_INS/PAPI_TOT_CYC'",
                                 definition);
        }
        if (!rf_formula_parse(expression, (rf_formula_scope){0}, &formula, error)) {
            return fail_definition(definition, error);
        }
    }
    return true;
}

static bool names_usual(const rf_metadata *options, const char *usual)
{
    const char *list = options ? rf_metadata_last(options, "metric") : NULL;

    return list && rf_usual_metrics_is_listed(usual, list);
}

bool rf_derive_is_asked(const rf_metadata *options)
{
    for (const char *const *usual = rf_usual_metrics; *usual; usual++) {
        if (names_usual(options, *usual)) {
            return true;
        }
    }
    return options && rf_metadata_last(options, RF_DERIVE_OPTION);
}

/* Adds the metric without values, where unification would put it, unless it is there. */
static void make_room(rf_profile *profile, const char *name)
{
    rf_metrics *metrics = &profile->metrics;
    uint32_t id = rf_metrics_find(metrics, name);

    if (id != RF_NONE) {
        return;
    }
    uint32_t *places = rf_allocate_ids(metrics->count);
    rf_metrics wider = {0};

    for (size_t i = 0; i <= metrics->count; i++) {
        if (id == RF_NONE &&
            (i == metrics->count || (i > 0 && strcmp(name, metrics->items[i].name) < 0))) {
            id = rf_metrics_import(&wider, &(rf_metric){name, ""});
        }
        if (i < metrics->count) {
            places[i] = rf_metrics_import(&wider, &metrics->items[i]);
        }
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        rf_values_place_metrics(&location->flat, places, wider.count);
        rf_values_place_metrics(&location->tree, places, wider.count);
        for (size_t metric = 0; metric < location->metric_count; metric++) {
            location->metrics[metric] = places[location->metrics[metric]];
        }
    }
    free(places);
    rf_metrics_release(metrics);
    *metrics = wider;
}

/*
 * Returns whether an entry has only some of the operands. A sum takes the others for 0, as their
 * own sums do.
 */
static bool fill(rf_values *values, const rf_formula *formula, uint32_t metric, bool is_sum)
{
    bool is_partial = false;

    for (size_t i = 0; i < 2 * values->count; i++) {
        double *cells = rf_values_cells(values, i / 2);
        double operands[RF_FORMULA_MAX_OPERANDS];
        size_t known = 0;
        size_t unknown = 0;

        for (size_t k = 0; k < formula->operand_count; k++) {
            double value = cells[rf_formula_cell(formula->operands[k], i % 2)];

            known += !isnan(value) && formula->operands[k] != RF_FORMULA_CALLS;
            unknown += isnan(value) != 0;
            operands[k] = is_sum && isnan(value) ? 0 : value;
        }
        is_partial |= known > 0 && unknown > 0;
        cells[rf_formula_cell(metric, i % 2)] =
            is_sum && known == 0 ? NAN : rf_formula_value(formula, operands);
    }
    return is_partial;
}

/* Collective. */
static void compute(const rf_context *context, rf_profile *profile, uint32_t id,
                    const rf_formula *formula)
{
    rf_metrics *metrics = &profile->metrics;
    bool is_sum = rf_formula_is_linear(formula);
    bool is_partial = false;

    metrics->items[id].aggregation = is_sum ? RF_AGGREGATION_SUM : RF_AGGREGATION_RATIO;
    metrics->items[id].unit =
        rf_strings_keep_text(&metrics->strings, rf_formula_unit(formula, metrics));
    for (size_t i = 0; i < profile->location_count; i++) {
        is_partial |= fill(&profile->locations[i].flat, formula, id, is_sum);
        fill(&profile->locations[i].tree, formula, id, is_sum);
    }
    if (rf_comm_any(context->comm, is_partial)) {
        rf_warn(context->log,
                "the metrics in '%s' were not all measured on the same locations and regions; each "
                "counts with the sum of what it has",
                metrics->items[id].name);
    }
}

/* A name that differs only in case could not be told apart in other expressions. */
static bool check_name(const rf_profile *profile, const char *name, rf_error *error)
{
    bool is_free = strcasecmp(name, RF_TIME) != 0 && strcasecmp(name, "calls") != 0;

    for (size_t i = 0; is_free && i < profile->metrics.count; i++) {
        const char *own = profile->metrics.items[i].name;

        is_free = strcasecmp(own, name) != 0 || rf_derived_expression(&profile->metadata, own);
    }
    return is_free ||
           rf_fail_usage(error, "'%s' is the name of something measured; choose another", name);
}

/* Records the metric, and leaves its values for later. */
static bool define(rf_profile *profile, rf_span name, const char *expression, rf_error *error)
{
    rf_formula_scope scope = {&profile->metrics, &profile->metadata};
    const char *kept = rf_strings_keep(&profile->strings, name);
    rf_buffer expanded = {0};
    rf_formula formula;

    rf_formula_parse_expand(expression, scope, &expanded);
    bool ok = check_name(profile, kept, error) &&
              rf_formula_parse(rf_buffer_text(&expanded), scope, &formula, error);

    if (ok) {
        char *key = rf_text_format(RF_DERIVED_KEY "%s", kept);

        rf_profile_set_metadata(profile, rf_span_of(key), rf_buffer_span(&expanded));
        make_room(profile, kept);
        free(key);
    }
    rf_buffer_release(&expanded);
    return ok;
}

static bool define_all(const rf_metadata *options, rf_profile *profile, rf_error *error)
{
    bool ok = true;

    for (size_t i = 0; options && i < options->count; i++) {
        const char *definition = options->items[i].value;
        rf_span name;
        const char *expression = split(definition, &name);

        if (strcmp(options->items[i].key, RF_DERIVE_OPTION) == 0 && expression &&
            !define(profile, name, expression, error)) {
            return fail_definition(definition, error);
        }
    }
    for (const char *const *usual = rf_usual_metrics; ok && *usual; usual++) {
        rf_formula formula;
        char *expression = names_usual(options, *usual)
                               ? rf_usual_metrics_expression(profile, *usual, &formula)
                               : NULL;

        ok = !expression || define(profile, rf_span_of(*usual), expression, error);
        free(expression);
    }
    return ok;
}

bool rf_derive(const rf_context *context, const rf_metadata *options, rf_profile *profile,
               rf_error *error)
{
    rf_formula_scope scope = {&profile->metrics, &profile->metadata};

    /* All processes have the same metrics and metadata, so they fail alike. */
    if (!define_all(options, profile, error)) {
        return false;
    }
    for (uint32_t id = 0; id < profile->metrics.count; id++) {
        const char *expression =
            rf_derived_expression(&profile->metadata, profile->metrics.items[id].name);
        rf_formula formula;
        rf_error unused;

        if (expression && rf_formula_parse(expression, scope, &formula, &unused)) {
            compute(context, profile, id, &formula);
        }
    }
    return true;
}
