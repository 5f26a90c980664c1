#include "analysis/replay/repair_warnings.h"

#include "base/units.h"

static void warn(rf_log *log, const rf_trace *trace, rf_repair repair, rf_repair_tally total)
{
    rf_buffer name = {0};

    rf_regions_print_unique_name(&trace->regions, total.region, &name);
    rf_warn(log, "%s: %s; the most at stake is %s of '%s' on rank %d", rf_repair_name(repair),
            rf_units_label_count((double)total.count).text,
            rf_units_label_seconds((double)total.ticks / (double)trace->ticks_per_second).text,
            rf_buffer_text(&name), total.rank);
    rf_buffer_release(&name);
}

void rf_repair_warnings_give(const rf_context *context, const rf_trace *trace,
                             const rf_repair_tally own[RF_REPAIR_COUNT])
{
    rf_repair_tally totals[RF_REPAIR_COUNT] = {0};
    rf_buffer all = {0};

    rf_buffer_append(&all, own, sizeof totals);
    rf_comm_allgather(context->comm, &all);
    /* The processes are in the order of their locations, so a tie goes to the first location. */
    for (rf_span rest = rf_buffer_span(&all); rest.length > 0;) {
        for (size_t repair = 0; repair < RF_REPAIR_COUNT; repair++) {
            rf_repair_tally other;

            rf_unpack(&rest, &other, sizeof other);
            rf_repair_tally_add(&totals[repair], other);
        }
    }
    for (size_t repair = 0; repair < RF_REPAIR_COUNT; repair++) {
        if (totals[repair].ticks > 0) {
            warn(context->log, trace, (rf_repair)repair, totals[repair]);
        }
    }
    rf_buffer_release(&all);
}
