#include "model/trace_stats.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/units.h"
#include "model/rank_timeline.h"

#include <string.h>

static const char *const clock_method_names[] = {
    [RF_CLOCKS_KEPT] = "kept",
    [RF_CLOCKS_SHIFTED] = "shifted",
    [RF_CLOCKS_REPAIRED] = "repaired",
};

rf_timeline rf_timeline_create(double bin_seconds, size_t bin_count, size_t region_count)
{
    return (rf_timeline){
        .bin_seconds = bin_seconds,
        .bin_count = bin_count,
        .regions = rf_allocate_ids(region_count),
        .region_count = region_count,
        .seconds = rf_allocate_zeroed(region_count * bin_count, sizeof(double)),
    };
}

void rf_timeline_release(rf_timeline *timeline)
{
    free(timeline->regions);
    free(timeline->seconds);
    rf_rank_timeline_destroy(timeline->by_rank);
    *timeline = (rf_timeline){0};
}

uint64_t rf_size_class_least(size_t size_class)
{
    return size_class == 0 ? 0 : UINT64_C(1) << (size_class - 1);
}

uint64_t rf_size_class_most(size_t size_class)
{
    return size_class == 0 ? 0 : 2 * rf_size_class_least(size_class) - 1;
}

const char *rf_clock_method_name(rf_clock_method method)
{
    return clock_method_names[method];
}

rf_clock_method rf_clock_method_from_name(const char *name)
{
    for (size_t i = 0; i < RF_COUNT_OF(clock_method_names); i++) {
        if (strcmp(name, clock_method_names[i]) == 0) {
            return (rf_clock_method)i;
        }
    }
    return RF_CLOCKS_KEPT;
}

void rf_clock_facts_print(const rf_clock_facts *clocks, rf_buffer *out)
{
    bool is_one = clocks->violations == 1;

    if (clocks->violations == 0) {
        rf_buffer_print(
            out, "the hosts were shifted by up to %s, so that their collectives end together",
            rf_units_label_seconds(clocks->largest_shift).text);
        return;
    }
    rf_buffer_print(out, "%s %s, by up to %s",
                    rf_units_label_count((double)clocks->violations).text,
                    is_one ? "receive precedes its send" : "receives precede their sends",
                    rf_units_label_seconds(clocks->worst_violation).text);
    if (clocks->largest_shift > 0) {
        rf_buffer_print(out, "; the ranks have no common clock, and were shifted by up to %s",
                        rf_units_label_seconds(clocks->largest_shift).text);
    }
    if (clocks->method == RF_CLOCKS_REPAIRED) {
        rf_buffer_append_text(out, "; repaired with the controlled logical clock");
    }
    if (clocks->method != RF_CLOCKS_KEPT) {
        rf_buffer_print(out, ", which leaves %s",
                        rf_units_label_count((double)clocks->violations_left).text);
    }
    if (clocks->method != RF_CLOCKS_REPAIRED && clocks->violations_left > 0) {
        rf_buffer_append_text(out, "; --clocks repair mends that");
    }
}

void rf_trace_stats_release(rf_trace_stats *trace_stats)
{
    rf_timeline_release(&trace_stats->timeline);
    *trace_stats = (rf_trace_stats){0};
}
