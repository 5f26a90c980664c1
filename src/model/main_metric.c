#include "model/main_metric.h"

#include "model/derived.h"

#include <strings.h>

static uint32_t find_measured(const rf_metrics *metrics, const rf_metadata *metadata,
                              const char *name)
{
    return rf_derived_expression(metadata, name) ? RF_NONE : rf_metrics_find(metrics, name);
}

static uint32_t find_sampled(const rf_metrics *metrics, const rf_metadata *metadata)
{
    const char *event = rf_metadata_get(metadata, RF_SAMPLED_EVENT);

    if (!*event) {
        return RF_NONE;
    }
    char *periods = rf_text_format("period:%s", event);
    uint32_t id = find_measured(metrics, metadata, periods);

    free(periods);
    id = id != RF_NONE ? id : find_measured(metrics, metadata, "samples");
    return id != RF_NONE ? id : find_measured(metrics, metadata, event);
}

/* Lower is better. A name may have modifiers after a colon, as in cycles:u. */
static size_t rate_as_clock(const char *name)
{
    static const char *const cycles[] = {
        "PAPI_TOT_CYC",        "cycles",
        "cpu-cycles",          "CPU_CYCLES",
        "CPU_CLK_UNHALTED",    "CPU_CLK_UNHALTED_CORE",
        "CPU_CLOCKS_UNHALTED", "PERF_COUNT_HW_CPU_CYCLES",
        "PAPI_REF_CYC",        "ref-cycles",
    };
    rf_span event = rf_span_of(name);

    rf_span_skip(&event, "perf::");
    size_t length = strcspn(event.start, ":");
    size_t place = 0;

    while (place < RF_COUNT_OF(cycles) && (strlen(cycles[place]) != length ||
                                           strncasecmp(event.start, cycles[place], length) != 0)) {
        place++;
    }
    return place;
}

uint32_t rf_main_metric(const rf_metrics *metrics, const rf_metadata *metadata)
{
    uint32_t best = rf_metrics_have_time(metrics) ? 0 : find_sampled(metrics, metadata);
    size_t best_rating = SIZE_MAX;

    if (best != RF_NONE) {
        return best;
    }
    for (uint32_t id = 0; id < metrics->count; id++) {
        const char *name = metrics->items[id].name;
        size_t rating = rate_as_clock(name);

        if (rating < best_rating && !rf_derived_expression(metadata, name)) {
            best = id;
            best_rating = rating;
        }
    }
    return best != RF_NONE ? best : 0;
}
