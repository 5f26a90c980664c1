#include "report/text/verdict.h"

#include "analysis/activity/region_class.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "model/selection_record.h"
#include "report/render.h"
#include "report/text/efficiency_text.h"
#include "report/text/gpu_text.h"
#include "report/text/wait_text.h"

enum { FINDINGS_SHOWN = 4, KINDS_SHOWN = 3, NAME_WIDTH = 40, FINDING_INDENT = 16, LINE_INDENT = 2 };

/* A kind of wait with a smaller share of all waiting is not named. */
#define MIN_KIND_SHARE 0.01

/* Prints `text`, which starts in column `column`, and releases it. */
static void put_wrapped(rf_buffer *text, size_t column, size_t indent, size_t width, FILE *out)
{
    rf_buffer lines = {0};

    rf_render_wrapped(rf_buffer_span(text), column, indent, width, &lines);
    fprintf(out, "%s\n", rf_buffer_text(&lines));
    rf_buffer_release(&lines);
    rf_buffer_release(text);
}

void rf_verdict_print_gain(const rf_finding *finding, rf_buffer *out)
{
    rf_buffer_print(out, "%s%s", finding->is_predicted ? "" : "up to ",
                    rf_units_label_seconds(finding->seconds).text);
}

static void print_findings(const rf_diagnosis *diagnosis, size_t width, FILE *out)
{
    bool is_in_order = true;

    fputs("\nFindings, by the run time to be gained:\n", out);
    for (size_t i = 0; i < RF_MIN(diagnosis->finding_count, FINDINGS_SHOWN); i++) {
        const rf_finding *finding = &diagnosis->findings[i];
        rf_buffer text = {0};

        /* Only a finding that names less of a cause comes after a smaller gain. */
        if (is_in_order && i > 0 && finding->seconds > finding[-1].seconds) {
            fputs("Less specific findings:\n", out);
            is_in_order = false;
        }
        rf_verdict_print_gain(finding, &text);
        fprintf(out, "%*s  ", FINDING_INDENT - 2, rf_buffer_text(&text));
        text.length = 0;
        rf_render_name(finding->text, 0, &text);
        put_wrapped(&text, FINDING_INDENT, FINDING_INDENT, width, out);
    }
}

/* TAU puts a barrier of its own into other collectives, and the waiting is then found there. */
static const char *label_of(const rf_summary *summary, rf_wait_kind kind)
{
    const rf_profile *profile = &summary->profile;

    for (size_t i = 0; kind == RF_WAIT_AT_BARRIER && i < summary->diagnosis.site_count; i++) {
        const rf_wait_site *site = &summary->diagnosis.sites[i];
        const char *name = profile->regions.items[profile->tree.nodes[site->node].region].name;

        if (site->kind == kind && !strcasestr(name, "barrier")) {
            return "wait in collectives";
        }
    }
    return rf_wait_kind_label(kind);
}

static void describe_waits(const rf_summary *summary, rf_buffer *out)
{
    double seconds[RF_WAIT_KIND_COUNT];
    double idle = rf_diagnosis_idle_seconds(&summary->diagnosis);

    for (size_t i = 0; i < RF_WAIT_KIND_COUNT; i++) {
        seconds[i] = rf_wait_is_idle((rf_wait_kind)i) ? summary->diagnosis.wait_seconds[i] : 0;
    }
    uint32_t *order = rf_sort_order_descending(seconds, RF_WAIT_KIND_COUNT);

    if (idle > 0) {
        rf_buffer_print(out, "Waiting: %s, or ", rf_units_label_seconds(idle).text);
        rf_wait_text_share(summary, idle, out);
        for (size_t i = 0; i < KINDS_SHOWN && seconds[order[i]] > MIN_KIND_SHARE * idle; i++) {
            rf_buffer_print(out, "%s %s %s", i == 0 ? ":" : ",",
                            label_of(summary, (rf_wait_kind)order[i]),
                            rf_units_label_seconds(seconds[order[i]]).text);
        }
        rf_buffer_append_text(out, " (--view waits).");
    }
    free(order);
}

/* The call path on which the critical path is furthest above the mean, or NULL. */
static const rf_critical_node *find_most_critical(const rf_summary *summary)
{
    const rf_diagnosis *diagnosis = &summary->diagnosis;
    const rf_profile *profile = &summary->profile;
    const rf_critical_node *worst = NULL;
    double *unexamined = rf_allocate_zeroed(profile->tree.count, sizeof *unexamined);

    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const rf_wait_site *site = &diagnosis->sites[i];

        unexamined[site->node] += rf_wait_is(site->kind, RF_IS_UNEXAMINED) ? site->seconds : 0;
    }
    for (size_t i = 0; i < diagnosis->critical_count; i++) {
        const rf_critical_node *part = &diagnosis->critical[i];
        const rf_region *region = &profile->regions.items[profile->tree.nodes[part->node].region];

        /* The path may lie in a call only because its waiting could not be seen. */
        if (part->imbalance > (worst ? worst->imbalance : 0) &&
            unexamined[part->node] < part->imbalance / 2 &&
            rf_region_class_of(region, false).activity != RF_ACTIVITY_STARTUP) {
            worst = part;
        }
    }
    free(unexamined);
    return worst;
}

/* A part of a run has only a piece of the critical path. */
static void describe_critical_path(const rf_summary *summary, rf_buffer *out)
{
    const rf_diagnosis *diagnosis = &summary->diagnosis;
    const rf_profile *profile = &summary->profile;
    const rf_critical_node *worst = find_most_critical(summary);

    if (!worst || diagnosis->site_count == 0 || rf_diagnosis_has_broken_chains(diagnosis) ||
        rf_selection_record_lacks(profile, RF_LACKS_REST)) {
        return;
    }
    rf_node node = profile->tree.nodes[worst->node];

    rf_buffer_print(out, "Critical path: %s; it is furthest above the mean in ",
                    rf_units_label_seconds(diagnosis->wait_seconds[RF_WAIT_CRITICAL_PATH]).text);
    rf_render_name(profile->regions.items[node.region].name, NAME_WIDTH, out);
    if (node.parent != RF_NONE) {
        rf_buffer_append_text(out, " under ");
        rf_render_name(profile->regions.items[profile->tree.nodes[node.parent].region].name,
                       NAME_WIDTH, out);
    }
    rf_buffer_print(out, ", by %s (--view critical-path).",
                    rf_units_label_seconds(worst->imbalance).text);
}

static void describe_clocks(const rf_summary *summary, rf_buffer *out)
{
    if (rf_clock_facts_are_notable(&summary->profile.trace_stats.clocks)) {
        rf_buffer_append_text(out, "Clocks: ");
        rf_clock_facts_print(&summary->profile.trace_stats.clocks, out);
        rf_buffer_append_text(out, ".");
    }
}

void rf_verdict_print(const rf_summary *summary, size_t width, FILE *out)
{
    static void (*const describers[])(const rf_summary *summary, rf_buffer *out) = {
        rf_efficiency_text_factors, rf_efficiency_text_levels, rf_efficiency_text_shares,
        rf_gpu_text_breakdown,      rf_gpu_text_steps,         describe_waits,
        rf_gpu_text_collectives,    rf_wait_text_guessed,      rf_wait_text_unexamined,
        rf_wait_text_unmatched,     describe_critical_path,    describe_clocks,
    };
    bool is_first = true;

    if (summary->diagnosis.finding_count > 0) {
        print_findings(&summary->diagnosis, width, out);
    }
    for (size_t i = 0; i < RF_COUNT_OF(describers); i++) {
        rf_buffer text = {0};

        describers[i](summary, &text);
        if (text.length > 0) {
            fputs(is_first ? "\n" : "", out);
            put_wrapped(&text, 0, LINE_INDENT, width, out);
            is_first = false;
        }
    }
}
