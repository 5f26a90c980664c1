#include "report/headline.h"

#include "analysis/overhead.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "report/caveats.h"
#include "report/render.h"
#include "report/verdict.h"
#include "report/views/region_views.h"
#include "report/views/run_views.h"
#include "report/views/spread_columns.h"

#include <math.h>
#include <sys/ioctl.h>

enum { REGIONS_SHOWN = 10, CLUSTERS_SHOWN = 6, NAMES_SHOWN = 4, NAME_WIDTH = 40, LOG_WIDTH = 132 };

/* An imbalance that costs less than this share of the mean location's total is not mentioned. */
#define LEAST_IMBALANCE 0.02

static size_t width_of(FILE *out)
{
    struct winsize size;

    /* The terminal that mpirun gives its processes has no size. */
    return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : LOG_WIDTH;
}

static void put_line(rf_buffer *line, FILE *out)
{
    fprintf(out, "%s\n", rf_buffer_text(line));
    rf_buffer_release(line);
}

static void print_title(const rf_summary *summary, FILE *out)
{
    const rf_census *census = &summary->census;
    const rf_profile *profile = &summary->profile;
    rf_buffer line = {0};

    rf_print_name(profile->run_name, NAME_WIDTH, &line);
    rf_buffer_print(&line, ": %s rank%s", rf_label_count((double)census->rank_count).text,
                    rf_plural(census->rank_count));
    if (census->count > census->rank_count) {
        rf_buffer_print(&line, ", %s locations", rf_label_count((double)census->count).text);
    }
    if (!isnan(census->elapsed)) {
        rf_buffer_print(&line, ", %s", rf_label_seconds(census->elapsed).text);
    }
    rf_buffer_print(&line, ", %s region%s", rf_label_count((double)profile->regions.count).text,
                    rf_plural(profile->regions.count));
    if (profile->tree_kind != RF_TREE_FLAT) {
        rf_buffer_print(&line, " on %s call path%s",
                        rf_label_count((double)profile->tree.count).text,
                        rf_plural(profile->tree.count));
    }
    put_line(&line, out);
}

/* Lists the regions that are better left unmeasured, or else those that are mostly overhead. */
static void print_suspects(const rf_summary *summary, bool is_advice, FILE *out)
{
    const rf_regions *regions = &summary->profile.regions;
    double total = rf_summary_total(summary, 0);
    double *amounts = rf_allocate(regions->count, sizeof *amounts);
    rf_buffer line = {0};
    size_t count = 0;

    for (uint32_t region = 0; region < regions->count; region++) {
        bool is_suspect = is_advice ? rf_is_better_unmeasured(summary, region, total)
                                    : rf_summary_is_mostly_overhead(summary, region);

        amounts[region] = is_suspect ? rf_instrumentation_cost(summary, region) : NAN;
        count += is_suspect;
    }
    uint32_t *order = rf_sort_order_highest(amounts, regions->count, NAMES_SHOWN);

    rf_buffer_append_text(&line,
                          is_advice ? "Leave uninstrumented next time: " : "Mostly overhead: ");
    for (size_t i = 0; i < RF_MIN(count, NAMES_SHOWN); i++) {
        rf_buffer_append_text(&line, i > 0 ? ", " : "");
        rf_print_name(regions->items[order[i]].name, NAME_WIDTH, &line);
    }
    if (count > NAMES_SHOWN) {
        rf_buffer_print(&line, " and %zu more (--view overhead)", count - NAMES_SHOWN);
    }
    if (count > 0) {
        put_line(&line, out);
    }
    rf_buffer_release(&line);
    free(order);
    free(amounts);
}

/* The region in which the slowest location is furthest beyond the mean, or RF_NONE. */
static uint32_t find_most_uneven(const rf_view_request *request)
{
    const rf_summary *summary = request->summary;
    double most = LEAST_IMBALANCE * rf_summary_total(summary, request->metric) /
                  (double)RF_MAX(summary->census.count, 1);
    uint32_t found = RF_NONE;

    for (uint32_t region = 0; region < summary->profile.regions.count; region++) {
        const rf_spread *spread = rf_exclusive_of(&summary->regions, region, request->metric);

        if (summary->profile.regions.items[region].additive &&
            spread->max - spread->mean_all > most) {
            most = spread->max - spread->mean_all;
            found = region;
        }
    }
    return found;
}

static void print_imbalance(const rf_view_request *request, FILE *out)
{
    const rf_summary *summary = request->summary;
    uint32_t region = find_most_uneven(request);
    rf_buffer line = {0};

    if (region == RF_NONE) {
        fputs("Even: in no region does a location exceed the mean by 2% of the run.\n", out);
        return;
    }
    const rf_spread *spread = rf_exclusive_of(&summary->regions, region, request->metric);

    rf_buffer_append_text(&line, "Most uneven: ");
    rf_print_name(summary->profile.regions.items[region].name, NAME_WIDTH, &line);
    rf_buffer_append_text(&line, ", ");
    rf_print_quantity(spread->max, rf_view_unit(request), &line);
    rf_buffer_print(&line, " on rank %d against a mean of ",
                    summary->census.locations[spread->max_location].rank);
    rf_print_quantity(spread->mean_all, rf_view_unit(request), &line);
    rf_buffer_append_text(&line, ".");
    put_line(&line, out);
}

static void print_unattributed(const rf_census *census, FILE *out)
{
    double elapsed = 0;
    double unattributed = 0;

    for (size_t i = 0; i < census->count; i++) {
        if (!isnan(census->locations[i].unattributed) && census->has_values[i]) {
            elapsed += census->locations[i].elapsed;
            unattributed += census->locations[i].unattributed;
        }
    }
    if (unattributed > 0.01 * elapsed) {
        fprintf(out, "In no region: %s, or %.1f%% of the elapsed time.\n",
                rf_label_seconds(unattributed).text, rf_percent(unattributed, elapsed));
    }
}

static void print_screen(const rf_view_request *request, const rf_table *regions,
                         const rf_table *clusters, FILE *out)
{
    const rf_summary *summary = request->summary;
    rf_buffer line = {0};

    print_title(summary, out);
    rf_print_caveats(summary, out);
    print_suspects(summary, false, out);
    print_suspects(summary, true, out);
    rf_print_verdict(summary, width_of(out), out);

    rf_buffer_append_text(&line, "\nWhere the ");
    rf_print_name(summary->profile.metrics.items[request->metric].name, NAME_WIDTH, &line);
    rf_buffer_append_text(&line, " went (sums over all locations; imbalance is max over mean):");
    put_line(&line, out);
    rf_render(regions, RF_STYLE_TEXT, width_of(out), out);
    print_unattributed(&summary->census, out);
    if (summary->census.count < 2) {
        return;
    }
    fputs("\n", out);
    print_imbalance(request, out);
    if (summary->cluster_count == 1) {
        fprintf(out, "One cluster: no location stands out%s.\n",
                summary->complete ? "" : " among the complete ones");
    } else if (summary->cluster_count > 1) {
        fprintf(out, "%zu clusters of locations (features are means, inside vs outside):\n",
                summary->cluster_count);
        rf_render(clusters, RF_STYLE_TEXT, width_of(out), out);
    }
}

bool rf_print_headline(rf_view_request request, FILE *out, rf_error *error)
{
    rf_view_request for_clusters = {request.comm, request.summary,     0,
                                    NULL,         {CLUSTERS_SHOWN, 0}, true};
    rf_table regions = {0};
    rf_table clusters = {0};

    request.is_for_people = true;
    if (request.top.count == 0 && request.top.percent == 0) {
        request.top.count = REGIONS_SHOWN;
    }
    bool ok = rf_view_make(&rf_view_flat, &request, &regions, error) &&
              rf_view_make(&rf_view_clusters, &for_clusters, &clusters, error);

    if (ok && out) {
        print_screen(&request, &regions, &clusters, out);
    }
    rf_table_release(&regions);
    rf_table_release(&clusters);
    return ok;
}
