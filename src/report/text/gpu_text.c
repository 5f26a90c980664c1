#include "report/text/gpu_text.h"

#include "base/sort.h"
#include "base/units.h"
#include "report/step_trend.h"

#include <inttypes.h>
#include <math.h>

enum { SLOW_STEPS_SHOWN = 3 };

/* Less would be printed as 0.0%. */
#define MIN_PERCENT 0.05

static void print_share(const char *name, double seconds, double span, rf_buffer *out)
{
    if (rf_units_percent(seconds, span) >= MIN_PERCENT) {
        rf_buffer_print(out, ", %s %.1f%%", name, rf_units_percent(seconds, span));
    }
}

void rf_gpu_text_breakdown(const rf_summary *summary, rf_buffer *out)
{
    const rf_rank_tables *tables = &summary->profile.by_rank;
    size_t count = rf_rank_tables_count(tables, RF_TABLE_GPU);
    rf_gpu_breakdown mean = rf_rank_tables_mean_breakdown(tables);
    double span = mean.span - mean.paused;
    double exposed = rf_gpu_breakdown_exposed(&mean);

    if (!(span > 0)) {
        return;
    }
    rf_buffer_print(out, "GPU time%s, %s from first to last work%s: computing %.1f%%",
                    count > 1 ? " of the mean rank" : "", rf_units_label_seconds(span).text,
                    mean.paused > 0 ? " without the profiler's pauses" : "",
                    rf_units_percent(mean.compute, span));
    print_share("only communicating", exposed, span, out);
    print_share("only copying", mean.non_compute - exposed, span, out);
    print_share("idle", mean.idle - mean.paused, span, out);
    if (rf_units_percent(mean.communication, span) >= MIN_PERCENT) {
        rf_buffer_print(out, "; computing hides %.1f%% of the communication",
                        rf_units_percent(mean.overlap, mean.communication));
    }
    rf_buffer_append_text(out, " (--view gpu).");
}

void rf_gpu_text_collectives(const rf_summary *summary, rf_buffer *out)
{
    const rf_straggler *rows = rf_rank_tables_rows(&summary->profile.by_rank, RF_TABLE_STRAGGLERS);
    size_t count = rf_rank_tables_count(&summary->profile.by_rank, RF_TABLE_STRAGGLERS);
    rf_straggler sum = {0};

    for (size_t i = 0; i < count; i++) {
        sum.matched += rows[i].matched;
        sum.unmatched += rows[i].unmatched;
        sum.waited += rows[i].waited;
    }
    if (sum.matched > 0) {
        rf_buffer_print(out,
                        "Waiting for the last rank: %s in %s call%s of collectives (--view "
                        "stragglers).",
                        rf_units_label_seconds(sum.waited).text,
                        rf_units_label_count((double)sum.matched).text, rf_plural(sum.matched));
    }
    if (sum.unmatched > 0) {
        rf_buffer_print(out, "%sNot examined for waiting: %s call%s of collectives, %s.",
                        sum.matched > 0 ? " " : "",
                        rf_units_label_count((double)sum.unmatched).text, rf_plural(sum.unmatched),
                        count == 1 && sum.matched == 0
                            ? "since that needs the traces of several ranks"
                            : "for which the other ranks' traces have no calls that fit");
    }
}

static void print_slow_steps(const rf_step_trend *trend, rf_buffer *out)
{
    double *seconds = rf_allocate(trend->count, sizeof *seconds);

    for (size_t i = 0; i < trend->count; i++) {
        seconds[i] = trend->steps[i].is_slow ? trend->steps[i].seconds : NAN;
    }
    uint32_t *order = rf_sort_order_highest(seconds, trend->count, SLOW_STEPS_SHOWN);

    for (size_t i = 0; i < RF_MIN(trend->slow_count, SLOW_STEPS_SHOWN); i++) {
        rf_buffer_print(out, "%s step %" PRId64 " (%s)", i == 0 ? "; slow:" : ",",
                        trend->steps[order[i]].step,
                        rf_units_label_seconds(seconds[order[i]]).text);
    }
    if (trend->slow_count > SLOW_STEPS_SHOWN) {
        rf_buffer_print(out, " and %zu more", trend->slow_count - SLOW_STEPS_SHOWN);
    }
    free(order);
    free(seconds);
}

void rf_gpu_text_steps(const rf_summary *summary, rf_buffer *out)
{
    rf_step_trend trend = rf_step_trend_of(&summary->profile.by_rank);

    if (trend.count == 2) {
        rf_buffer_print(out, "Steps: 2, of %s and %s (--view steps).",
                        rf_units_label_seconds(trend.steps[0].seconds).text,
                        rf_units_label_seconds(trend.steps[1].seconds).text);
    } else if (trend.count > 2) {
        rf_buffer_print(out, "Steps: %s, with a median of %s%s",
                        rf_units_label_count((double)trend.count).text,
                        rf_units_label_seconds(trend.median).text,
                        summary->location_table.rank_count > 1 ? " on their slowest rank" : "");
        print_slow_steps(&trend, out);
        if (trend.late > 0) {
            rf_buffer_print(out, "; they drift from %s in the first third to %s in the last",
                            rf_units_label_seconds(trend.early).text,
                            rf_units_label_seconds(trend.late).text);
        }
        rf_buffer_append_text(out, " (--view steps).");
    }
    free(trend.steps);
}
