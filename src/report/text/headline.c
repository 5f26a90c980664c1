#include "report/text/headline.h"

#include "analysis/overhead/overhead.h"
#include "analysis/stats/sample_noise.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "model/averaged_ranks.h"
#include "model/derived.h"
#include "model/gpu_regions.h"
#include "report/render.h"
#include "report/text/caveats.h"
#include "report/text/derived_text.h"
#include "report/text/unevenness.h"
#include "report/text/verdict.h"
#include "report/views/distribution_columns.h"
#include "report/views/region_views.h"
#include "report/views/run_views.h"

#include <math.h>
#include <sys/ioctl.h>

enum { REGIONS_SHOWN = 10, CLUSTERS_SHOWN = 6, NAMES_SHOWN = 4, NAME_WIDTH = 40, LOG_WIDTH = 132 };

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

static void print_count(size_t count, const char *noun, rf_buffer *line)
{
    rf_buffer_print(line, ", %s %s%s", rf_units_label_count((double)count).text, noun,
                    rf_plural(count));
}

static void print_title(const rf_summary *summary, FILE *out)
{
    const rf_location_table *location_table = &summary->location_table;
    const rf_profile *profile = &summary->profile;
    size_t ranks = rf_averaged_ranks_run_size(summary);
    rf_buffer line = {0};

    rf_render_name(profile->run_name, NAME_WIDTH, &line);
    rf_buffer_print(&line, ": %s%s rank%s", rf_averaged_ranks_of(profile) > 0 ? "mean of " : "",
                    rf_units_label_count((double)ranks).text, rf_plural(ranks));
    if (rf_location_table_thread_count(location_table) > location_table->rank_count) {
        print_count(rf_location_table_thread_count(location_table), "thread", &line);
    }
    if (rf_location_table_count(location_table, RF_LOCATION_GPU) > 0) {
        print_count(rf_location_table_count(location_table, RF_LOCATION_GPU), "GPU stream", &line);
    }
    if (!isnan(location_table->elapsed)) {
        rf_buffer_print(&line, ", %s", rf_units_label_seconds(location_table->elapsed).text);
    }
    print_count(profile->regions.count, "region", &line);
    if (profile->tree_kind != RF_TREE_FLAT) {
        rf_buffer_print(&line, " on %s call path%s",
                        rf_units_label_count((double)profile->tree.count).text,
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
        bool is_suspect = is_advice ? rf_overhead_is_better_unmeasured(summary, region, total)
                                    : rf_summary_is_mostly_overhead(summary, region);

        amounts[region] = is_suspect ? rf_overhead_instrumentation_cost(summary, region) : NAN;
        count += is_suspect;
    }
    uint32_t *order = rf_sort_order_highest(amounts, regions->count, NAMES_SHOWN);

    rf_buffer_append_text(&line,
                          is_advice ? "Leave uninstrumented next time: " : "Mostly overhead: ");
    for (size_t i = 0; i < RF_MIN(count, NAMES_SHOWN); i++) {
        rf_buffer_append_text(&line, i > 0 ? ", " : "");
        rf_render_name(regions->items[order[i]].name, NAME_WIDTH, &line);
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

/* The time between two cycles of a profiler, whose steps are not numbered consecutively. */
static double sum_pauses(const rf_rank_tables *tables)
{
    const rf_rank_step *steps = rf_rank_tables_rows(tables, RF_TABLE_STEPS);
    double seconds = 0;

    for (size_t i = 1; i < rf_rank_tables_count(tables, RF_TABLE_STEPS); i++) {
        if (steps[i].key.rank == steps[i - 1].key.rank && steps[i].step != steps[i - 1].step + 1) {
            seconds += steps[i].start - steps[i - 1].start - steps[i - 1].seconds;
        }
    }
    return seconds;
}

/* Other threads and GPU streams are idle outside their regions, which is no gap in the data. */
static void print_unattributed(const rf_summary *summary, FILE *out)
{
    const rf_location_table *location_table = &summary->location_table;
    bool has_others = rf_location_table_count(location_table, RF_LOCATION_THREAD) > 0;
    double elapsed = -sum_pauses(&summary->profile.by_rank);
    double unattributed = elapsed;

    for (size_t i = 0; i < location_table->count; i++) {
        if (!isnan(location_table->locations[i].unattributed) && location_table->has_values[i] &&
            location_table->locations[i].kind == RF_LOCATION_MAIN) {
            elapsed += location_table->locations[i].elapsed;
            unattributed += location_table->locations[i].unattributed;
        }
    }
    if (unattributed > 0.01 * elapsed) {
        fprintf(out, "%s: %s, or %.1f%% of the %selapsed time.\n",
                rf_sample_noise_weight(summary, 0) > 0 ? "Without samples" : "In no region",
                rf_units_label_seconds(unattributed).text, rf_units_percent(unattributed, elapsed),
                has_others ? "main threads' " : "");
    }
}

static void print_heading(const rf_view_request *request, FILE *out)
{
    const rf_metric *metric = rf_view_metric(request);
    rf_buffer line = {0};

    rf_buffer_append_text(&line, rf_metric_is_sum(metric) ? "\nWhere the " : "\nEach region's ");
    rf_render_name(metric->name, NAME_WIDTH, &line);
    if (rf_averaged_ranks_of(&request->summary->profile) > 0) {
        rf_buffer_append_text(&line,
                              rf_metric_is_sum(metric) ? " went (means over the ranks):" : ":");
        put_line(&line, out);
        return;
    }
    if (!rf_metric_is_sum(metric)) {
        rf_buffer_print(&line, " (the %s over all locations, which has no total",
                        rf_derived_noun(&request->summary->profile, request->metric));
    } else if (rf_location_table_has_both_devices(&request->summary->location_table)) {
        rf_buffer_append_text(&line, " went (sums over the threads, then over the GPU streams");
    } else {
        rf_buffer_append_text(&line, " went (sums over all locations");
    }
    bool has_imbalance =
        request->listed.count <= 1 && request->summary->location_table.rank_count > 1;

    rf_buffer_append_text(&line, has_imbalance ? "; imbalance is rank_max over rank_mean):" : "):");
    put_line(&line, out);
}

static void print_usual_metrics(const rf_summary *summary, FILE *out)
{
    rf_buffer line = {0};

    rf_derived_text_print_usual(summary, &line);
    fputs(rf_buffer_text(&line), out);
    rf_buffer_release(&line);
}

static void print_screen(const rf_view_request *request, const rf_table *regions,
                         const rf_table *clusters, FILE *out)
{
    const rf_summary *summary = request->summary;
    bool are_threads = rf_location_table_compares_threads(&summary->location_table);
    const char *noun = are_threads ? "thread" : "rank";

    print_title(summary, out);
    rf_caveats_print(summary, out);
    print_suspects(summary, false, out);
    print_suspects(summary, true, out);
    rf_verdict_print(summary, width_of(out), out);
    print_heading(request, out);
    rf_render(regions, RF_STYLE_TEXT, width_of(out), out);
    print_unattributed(summary, out);
    print_usual_metrics(summary, out);

    /* The threads that drive a GPU have different jobs, and any call may be long because it waits.
     */
    bool hides_waits = rf_gpu_regions_hide_waits(&summary->profile.regions);

    if (summary->location_table.rank_count < 2 && (!are_threads || hides_waits)) {
        return;
    }
    fputs("\n", out);
    bool has_named_one = rf_metric_is_sum(rf_view_metric(request)) && !hides_waits &&
                         rf_unevenness_print(request, noun, out);

    for (size_t i = 0; i < summary->diagnosis.finding_count; i++) {
        has_named_one |= summary->diagnosis.findings[i].rank >= 0;
    }
    if (summary->cluster_count == 1 && has_named_one) {
        fprintf(out, "One cluster: the %ss fall into no distinct groups.\n", noun);
    } else if (summary->cluster_count == 1) {
        fprintf(out, "One cluster: no %s stands out%s%s.\n", noun,
                rf_sample_noise_weight(summary, 0) > 0 ? " from the noise of the samples" : "",
                summary->complete ? "" : " among the complete ones");
    } else if (summary->cluster_count > 1) {
        fprintf(out, "%zu clusters of %ss (features are means, inside vs outside):\n",
                summary->cluster_count, noun);
        rf_render(clusters, RF_STYLE_TEXT, width_of(out), out);
    }
}

bool rf_headline_print(rf_view_request request, FILE *out, rf_error *error)
{
    rf_view_request for_clusters = {request.comm, request.summary,     0,
                                    NULL,         {CLUSTERS_SHOWN, 0}, true};
    rf_table regions = {0};
    rf_table clusters = {0};

    request.is_human_readable = true;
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
