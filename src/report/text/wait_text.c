#include "report/text/wait_text.h"

#include "base/memory.h"
#include "base/units.h"
#include "report/render.h"

#include <math.h>

enum { NAME_WIDTH = 40 };

/* Nearly every run creates a communicator, and that alone is not worth a line. */
static const double MIN_UNEXAMINED_PERCENT = 0.05;

/*
 * The time that the efficiencies divide, or 0 if they leave out some of the ranks. Start-up can
 * make a share of the whole run look harmless beside them.
 */
static double time_after_startup(const rf_summary *summary)
{
    const rf_efficiency *efficiency = &summary->diagnosis.efficiency;

    return efficiency->is_known && efficiency->ranks == summary->location_table.rank_count
               ? efficiency->runtime * (double)efficiency->threads
               : 0;
}

static double percent_of_time(const rf_summary *summary, double seconds)
{
    double whole = time_after_startup(summary);

    return rf_units_percent(seconds, seconds <= whole ? whole : rf_summary_total(summary, 0));
}

void rf_wait_text_share(const rf_summary *summary, double seconds, rf_buffer *out)
{
    rf_buffer_print(out, "%.1f%% of the time", percent_of_time(summary, seconds));
    if (seconds <= time_after_startup(summary) &&
        !isnan(summary->diagnosis.efficiency.mpi_parallel)) {
        rf_buffer_append_text(out, " after start-up");
    }
}

void rf_wait_text_guessed(const rf_summary *summary, rf_buffer *out)
{
    double seconds = summary->diagnosis.wait_seconds[RF_WAIT_GUESSED];

    if (seconds > 0) {
        rf_buffer_print(out,
                        "The trace does not name the members of collectives, so the causes of %s "
                        "of waiting are guessed.",
                        rf_units_label_seconds(seconds).text);
    }
}

/* Names the region with the most time that was not examined. */
static void print_heaviest_region(const rf_summary *summary, double total, rf_buffer *out)
{
    const rf_profile *profile = &summary->profile;
    double *seconds = rf_allocate_zeroed(profile->regions.count, sizeof *seconds);
    uint32_t heaviest = RF_NONE;

    for (size_t i = 0; i < summary->diagnosis.site_count; i++) {
        const rf_wait_site *site = &summary->diagnosis.sites[i];

        if (rf_wait_is(site->kind, RF_IS_UNEXAMINED)) {
            uint32_t region = profile->tree.nodes[site->node].region;

            seconds[region] += site->seconds;
            heaviest =
                heaviest == RF_NONE || seconds[region] > seconds[heaviest] ? region : heaviest;
        }
    }
    if (heaviest != RF_NONE) {
        rf_buffer_print(out, ", %.0f%% of it in ", rf_units_percent(seconds[heaviest], total));
        rf_render_name(profile->regions.items[heaviest].name, NAME_WIDTH, out);
    }
    free(seconds);
}

void rf_wait_text_unexamined(const rf_summary *summary, rf_buffer *out)
{
    static const struct {
        rf_wait_kind kind;
        const char *reason;
    } parts[] = {
        {RF_WAIT_NO_RECORDS, "the trace lacks records"},
        {RF_WAIT_UNKNOWN_RECORDS, "there are no records that rankfold can evaluate"},
        {RF_WAIT_UNMATCHED, "the partner is missing"},
        {RF_WAIT_INCOMPLETE, "members of a collective are missing"},
    };
    const double *seconds = summary->diagnosis.wait_seconds;
    double total = rf_wait_sum(seconds, RF_IS_UNEXAMINED);
    const char *separator = ":";

    if (total <= 0 || percent_of_time(summary, total) < MIN_UNEXAMINED_PERCENT) {
        return;
    }
    rf_buffer_print(out, "Not examined for waiting: %s of MPI, or ",
                    rf_units_label_seconds(total).text);
    rf_wait_text_share(summary, total, out);
    print_heaviest_region(summary, total, out);
    for (size_t i = 0; i < RF_COUNT_OF(parts); i++) {
        if (seconds[parts[i].kind] == total) {
            rf_buffer_print(out, ": %s", parts[i].reason);
        } else if (seconds[parts[i].kind] > 0) {
            rf_buffer_print(out, "%s for %s %s", separator,
                            rf_units_label_seconds(seconds[parts[i].kind]).text, parts[i].reason);
            separator = ";";
        }
    }
    rf_buffer_append_text(out, ".");
}

void rf_wait_text_unmatched(const rf_summary *summary, rf_buffer *out)
{
    const rf_match_counts *matches = &summary->profile.trace_stats.matches;
    const struct {
        uint64_t count;
        const char *noun;
    } parts[] = {
        {matches->unmatched_sends, "send"},
        {matches->unmatched_receives, "receive"},
        {matches->incomplete_collectives, "collective"},
    };

    for (size_t i = 0; i < RF_COUNT_OF(parts); i++) {
        if (parts[i].count > 0) {
            rf_buffer_print(out, "%s %s %s%s", out->length > 0 ? "," : "Unmatched:",
                            rf_units_label_count((double)parts[i].count).text, parts[i].noun,
                            rf_plural(parts[i].count));
        }
    }
    if (out->length > 0) {
        rf_buffer_append_text(out, "; some waiting may be missed.");
    }
}

rf_map rf_wait_text_guessed_nodes(const rf_diagnosis *diagnosis)
{
    rf_map nodes = {0};

    for (size_t i = 0; i < diagnosis->site_count; i++) {
        if (diagnosis->sites[i].kind == RF_WAIT_GUESSED) {
            rf_map_put(&nodes, diagnosis->sites[i].node, 0);
        }
    }
    return nodes;
}

bool rf_wait_text_is_guessed(const rf_map *guessed_nodes, rf_wait_kind kind, uint32_t node)
{
    return rf_wait_is(kind, RF_BETWEEN_RANKS | RF_BETWEEN_GPUS) &&
           rf_map_get(guessed_nodes, node) != RF_NONE;
}
