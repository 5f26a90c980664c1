#include "model/aggregation.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>

static const char *const names[] = {
    [RF_AGGREGATION_SUM] = "sum",
    [RF_AGGREGATION_MIN] = "min",
    [RF_AGGREGATION_MAX] = "max",
    [RF_AGGREGATION_RATIO] = "ratio",
};

double rf_aggregate_value(rf_aggregate aggregate, rf_aggregation aggregation)
{
    if (aggregation != RF_AGGREGATION_SUM && aggregate.count == 0) {
        return NAN;
    }
    return aggregation == RF_AGGREGATION_RATIO ? aggregate.value / (double)aggregate.count
                                               : aggregate.value;
}

double rf_aggregate_value_of_regions(rf_aggregate aggregate, rf_aggregation aggregation)
{
    return aggregation == RF_AGGREGATION_RATIO && aggregate.count > 1
               ? NAN
               : rf_aggregate_value(aggregate, aggregation);
}

const char *rf_aggregation_noun(rf_aggregation aggregation)
{
    static const char *const nouns[] = {
        [RF_AGGREGATION_SUM] = "sum",
        [RF_AGGREGATION_MIN] = "minimum",
        [RF_AGGREGATION_MAX] = "maximum",
        [RF_AGGREGATION_RATIO] = "mean",
    };

    return nouns[aggregation];
}

bool rf_aggregation_require_sum(rf_aggregation aggregation, const char *metric, rf_error *error)
{
    return aggregation == RF_AGGREGATION_SUM ||
           rf_fail_usage(error,
                         "the metric '%s' is a %s, which does not add up over call paths; choose "
                         "another with --metric",
                         metric,
                         aggregation == RF_AGGREGATION_RATIO ? "ratio"
                                                             : rf_aggregation_noun(aggregation));
}

const char *rf_aggregation_name(rf_aggregation aggregation)
{
    return names[aggregation];
}

bool rf_aggregation_from_name(const char *name, rf_aggregation *aggregation)
{
    for (size_t i = 0; i < RF_COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *aggregation = (rf_aggregation)i;
            return true;
        }
    }
    return false;
}

static bool is_among(rf_span word, const char *const *list)
{
    while (*list && !rf_span_is(word, *list)) {
        list++;
    }
    return *list != NULL;
}

static bool is_unit_of_ratio(rf_span unit)
{
    /* likwid gives only mean latencies in "Cyc". */
    static const char *const units[] = {"%",   "Cyc", "Hz",    "kHz", "MHz",
                                        "GHz", "W",   "Watts", "C",   NULL};

    return rf_span_find(unit, "/") || is_among(unit, units);
}

/* Only blanks part the words, since a hardware event's name may hold any of them and is a count. */
static bool has_word_of_ratio(rf_span name)
{
    static const char *const words[] = {"CPI",       "IPC",     "rate", "ratio",     "per",
                                        "intensity", "Average", "Avg",  "TEMP_CORE", NULL};

    for (rf_span word; rf_span_next_word(&name, &word);) {
        bool is_unit = rf_span_skip(&word, "[") && rf_span_drop_suffix(&word, "]");

        if (is_unit ? is_unit_of_ratio(word)
                    : is_among(word, words) || rf_span_ends_with(word, "/s")) {
            return true;
        }
    }
    return false;
}

rf_aggregation rf_aggregation_of_metric(const char *name, const char *unit)
{
    static const char *const least[] = {"min", "minimum", NULL};
    static const char *const greatest[] = {"max", "maximum", "peak", NULL};
    rf_span first_word = {name, strcspn(name, "_ ")};

    if (is_among(first_word, least)) {
        return RF_AGGREGATION_MIN;
    }
    if (is_among(first_word, greatest)) {
        return RF_AGGREGATION_MAX;
    }
    return is_unit_of_ratio(rf_span_of(unit)) || has_word_of_ratio(rf_span_of(name))
               ? RF_AGGREGATION_RATIO
               : RF_AGGREGATION_SUM;
}
