#include "report/verdict.h"

#include "analysis/mpi_calls.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "base/utf8.h"
#include "report/render.h"

enum { FINDINGS_SHOWN = 4, KINDS_SHOWN = 3, NAME_WIDTH = 40, FINDING_INDENT = 11, LINE_INDENT = 2 };

/* Prints `text`, which starts in column `column`, and releases it. */
static void put_wrapped(rf_buffer *text, size_t column, size_t indent, size_t width, FILE *out)
{
    rf_span word;
    bool is_first = true;

    for (rf_span rest = rf_buffer_span(text); rf_span_next_word(&rest, &word); is_first = false) {
        size_t length = rf_utf8_count(word);

        if (!is_first && column + 1 + length > width) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!is_first) {
            fputc(' ', out);
            column++;
        }
        fwrite(word.start, 1, word.length, out);
        column += length;
    }
    fputc('\n', out);
    rf_buffer_release(text);
}

static void print_findings(const rf_diagnosis *diagnosis, size_t width, FILE *out)
{
    fputs("\nFindings, by the run time to be gained:\n", out);
    for (size_t i = 0; i < RF_MIN(diagnosis->finding_count, FINDINGS_SHOWN); i++) {
        rf_buffer text = {0};

        fprintf(out, "%*s  ", FINDING_INDENT - 2,
                rf_label_seconds(diagnosis->findings[i].seconds).text);
        rf_print_name(diagnosis->findings[i].text, 0, &text);
        put_wrapped(&text, FINDING_INDENT, FINDING_INDENT, width, out);
    }
}

static void describe_efficiency(const rf_summary *summary, rf_buffer *out)
{
    const rf_efficiency *efficiency = &summary->diagnosis.efficiency;

    if (efficiency->is_known) {
        rf_buffer_print(out,
                        "Parallel efficiency %.0f%% = load balance %.0f%% x communication %.0f%%, "
                        "over %s without MPI_Init and MPI_Finalize.",
                        100 * efficiency->parallel, 100 * efficiency->load_balance,
                        100 * efficiency->communication,
                        rf_label_seconds(efficiency->runtime).text);
    }
}

static void describe_waits(const rf_summary *summary, rf_buffer *out)
{
    const double *seconds = summary->diagnosis.wait_seconds;
    double idle = rf_diagnosis_idle_seconds(&summary->diagnosis);
    uint32_t *order = rf_sort_order_falling(seconds, RF_WAIT_AT_FINALIZE + 1);

    if (idle > 0) {
        rf_buffer_print(out, "Waiting: %s, or %.1f%% of the time", rf_label_seconds(idle).text,
                        rf_percent(idle, rf_summary_total(summary, 0)));
        for (size_t i = 0; i < KINDS_SHOWN && seconds[order[i]] > 0; i++) {
            rf_buffer_print(out, "%s %s %s", i == 0 ? ":" : ",",
                            rf_wait_kind_label((rf_wait_kind)order[i]),
                            rf_label_seconds(seconds[order[i]]).text);
        }
        rf_buffer_append_text(out, " (--view waits).");
    }
    free(order);
}

static void describe_critical_path(const rf_summary *summary, rf_buffer *out)
{
    const rf_diagnosis *diagnosis = &summary->diagnosis;
    const rf_profile *profile = &summary->profile;
    const rf_region *worst = NULL;
    double imbalance = 0;

    for (size_t i = 0; i < diagnosis->critical_count; i++) {
        const rf_critical_node *part = &diagnosis->critical[i];
        const rf_region *region = &profile->regions.items[profile->tree.nodes[part->node].region];

        if (part->imbalance > imbalance && rf_call_role_of(region) != RF_CALL_INIT) {
            worst = region;
            imbalance = part->imbalance;
        }
    }
    if (worst && diagnosis->site_count > 0) {
        rf_buffer_print(out, "Critical path: %s; it is furthest above the mean in ",
                        rf_label_seconds(diagnosis->wait_seconds[RF_WAIT_CRITICAL_PATH]).text);
        rf_print_name(worst->name, NAME_WIDTH, out);
        rf_buffer_print(out, ", by %s (--view critical-path).", rf_label_seconds(imbalance).text);
    }
}

static void describe_unmatched(const rf_summary *summary, rf_buffer *out)
{
    const rf_match_counts *matches = &summary->profile.course.matches;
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
                            rf_label_count((double)parts[i].count).text, parts[i].noun,
                            rf_plural(parts[i].count));
        }
    }
    if (out->length > 0) {
        rf_buffer_append_text(out, "; some waiting may be missed.");
    }
}

static void describe_clocks(const rf_summary *summary, rf_buffer *out)
{
    if (summary->profile.course.clocks.violations > 0) {
        rf_buffer_append_text(out, "Clocks: ");
        rf_clock_facts_print(&summary->profile.course.clocks, out);
        rf_buffer_append_text(out, ".");
    }
}

void rf_print_verdict(const rf_summary *summary, size_t width, FILE *out)
{
    static void (*const describers[])(const rf_summary *summary, rf_buffer *out) = {
        describe_efficiency, describe_waits,  describe_critical_path,
        describe_unmatched,  describe_clocks,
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
