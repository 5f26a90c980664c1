#include "report/text/caveats.h"

#include "analysis/diagnose/programs.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/sort.h"
#include "base/units.h"
#include "model/averaged_ranks.h"
#include "model/main_metric.h"
#include "model/selection_record.h"
#include "model/uncertainty.h"
#include "report/render.h"
#include "report/text/derived_text.h"

#include <math.h>

enum { NAMES_SHOWN = 3, NAME_WIDTH = 24 };

static void print_correction(const rf_overhead *overhead, FILE *out)
{
    if (overhead->method == RF_OVERHEAD_COMPENSATED) {
        fputs("Overhead: TAU compensated this profile, so it is not corrected again.\n", out);
    }
    if (overhead->method <= RF_OVERHEAD_COMPENSATED) {
        return;
    }
    fprintf(out, "Overhead (%s", rf_overhead_method_name(overhead->method));
    if (!isnan(overhead->full)) {
        fprintf(out, ", %s a call, %s of it inside", rf_units_label_seconds(overhead->full).text,
                rf_units_label_seconds(overhead->inside).text);
    }
    fprintf(out, "): removed %s", rf_units_label_seconds(overhead->removed).text);
    if (overhead->throttled > 0) {
        fprintf(out, ", %s of it for throttled calls",
                rf_units_label_seconds(overhead->throttled).text);
    }
    if (!isnan(overhead->clamped)) {
        fprintf(out, "; clamped %s", rf_units_label_seconds(overhead->clamped).text);
    }
    fputs(".\n", out);
}

/* Names the heaviest of the uncertain regions, if together they hold a hundredth of the time. */
static void print_uncertainty(const rf_summary *summary, FILE *out)
{
    const rf_regions *regions = &summary->profile.regions;
    bool *marks = rf_uncertainty_marks(summary);
    double *times = rf_allocate(regions->count, sizeof *times);
    double sum = 0;
    size_t count = 0;
    rf_device device = rf_location_table_main_device(&summary->location_table);

    for (size_t i = 0; i < regions->count; i++) {
        bool counts = marks[i] && regions->items[i].additive;

        times[i] =
            counts ? rf_distribution_sum(rf_exclusive_of(&summary->regions, i, 0), device) : NAN;
        sum += times[i] > 0 ? times[i] : 0;
        count += times[i] > 0;
    }
    double percent = count > 0 ? rf_units_percent(sum, rf_summary_total(summary, 0)) : 0;

    if (percent >= 1) {
        uint32_t *order = rf_sort_order_highest(times, regions->count, NAMES_SHOWN);
        rf_buffer names = {0};

        for (size_t i = 0; i < RF_MIN(count, NAMES_SHOWN); i++) {
            rf_buffer_append_text(&names, i > 0 ? ", " : "");
            rf_render_name(regions->items[order[i]].name, NAME_WIDTH, &names);
        }
        fprintf(out, "Uncertain after correction: %.0f%% of the time, in %s%s (--view overhead).\n",
                percent, rf_buffer_text(&names), count > NAMES_SHOWN ? " and others" : "");
        rf_buffer_release(&names);
        free(order);
    }
    free(times);
    free(marks);
}

static void print_input_states(const rf_summary *summary, FILE *out)
{
    size_t stale = rf_inputs_count_in_state(&summary->profile.inputs, RF_INPUT_STALE);
    size_t damaged = rf_inputs_count_damaged(&summary->profile.inputs) - stale;

    if (stale > 0) {
        fprintf(out, "Set aside: what an earlier run left in %zu file%s (--view inputs).\n", stale,
                rf_plural(stale));
    }
    if (!summary->complete && (damaged > 0 || stale == 0)) {
        fprintf(out,
                "Incomplete: salvaged despite %zu damaged or missing file%s (--view inputs).\n",
                damaged, rf_plural(damaged));
    }
}

/* Users often trace only some ranks, so this is no damage, but it bounds what can be concluded. */
static void print_untraced_ranks(const rf_summary *summary, FILE *out)
{
    const char *text = rf_metadata_get(&summary->profile.metadata, RF_STATED_RANKS_KEY);
    size_t traced = summary->location_table.rank_count;
    int32_t stated;

    if (rf_number_parse_index(rf_span_of(text), &stated) && traced < (size_t)stated &&
        !rf_selection_record_lacks(&summary->profile, RF_LACKS_REST)) {
        fprintf(out,
                "The files hold %zu of the run's %d ranks; a straggler may be among the rest.\n",
                traced, stated);
    }
}

static void print_other_programs(const rf_profile *profile, FILE *out)
{
    const char *others = rf_metadata_get(&profile->metadata, RF_OTHER_PROGRAMS_KEY);
    rf_buffer safe = {0};

    if (*others) {
        rf_render_name(others, 0, &safe);
        fprintf(out, "Other executables, in the totals but not compared: %s.\n",
                rf_buffer_text(&safe));
    }
    rf_buffer_release(&safe);
}

static void print_averaging(const rf_profile *profile, FILE *out)
{
    size_t ranks = rf_averaged_ranks_of(profile);

    if (ranks > 0) {
        fprintf(out,
                "Values are means over %zu ranks, shown as rank 0. Imbalance, efficiency and "
                "clusters need a profile by rank or a trace.\n",
                ranks);
    }
}

/* These are HPCToolkit's names. */
static void print_clock(const rf_profile *profile, FILE *out)
{
    const char *event = rf_metadata_get(&profile->metadata, RF_SAMPLED_EVENT);

    if (strcmp(event, "CPUTIME (sec)") == 0) {
        fputs("Times are CPU times, without sleeping and blocking; hpcrun -e REALTIME has those.\n",
              out);
    } else if (strcmp(event, "GPUOP (sec)") == 0) {
        fputs("No CPU time was sampled. GPU time counts to the thread that launched the work.\n",
              out);
    }
}

static void print_selection(const rf_summary *summary, FILE *out)
{
    const rf_profile *profile = &summary->profile;
    bool has_conclusions =
        summary->diagnosis.efficiency.is_known || summary->diagnosis.finding_count > 0;
    rf_buffer options = {0};

    if (!*rf_selection_record_options(profile)) {
        return;
    }
    rf_render_name(rf_selection_record_options(profile), 0, &options);
    fprintf(out, "Selection: %s.", rf_buffer_text(&options));
    if (rf_selection_record_lacks(profile, RF_LACKS_REST)) {
        fputs(rf_diagnosis_caused_seconds(&summary->diagnosis) > 0
                  ? " All numbers are of this part of the run, but its root causes count all the "
                    "waiting that they began."
                  : " All numbers are of this part of the run.",
              out);
    }
    if (has_conclusions &&
        rf_selection_record_lacks(profile, RF_LACKS_CALLS | RF_LACKS_ACTIVITIES)) {
        fputs(" Efficiency and findings are of the regions as measured.", out);
    } else if (rf_selection_record_lacks(profile, RF_LACKS_WORKERS)) {
        fputs(" Efficiency and findings would need all threads that work.", out);
    } else if (!has_conclusions && rf_selection_record_lacks(profile, RF_LACKS_ACTIVITIES)) {
        fputs(" Its regions do not tell MPI and OpenMP from work.", out);
    }
    fputs("\n", out);
    rf_buffer_release(&options);
}

static void print_derived_metrics(const rf_summary *summary, FILE *out)
{
    rf_buffer lines = {0};

    rf_derived_text_print_definitions(summary, &lines);
    fputs(rf_buffer_text(&lines), out);
    rf_buffer_release(&lines);
}

void rf_caveats_print(const rf_summary *summary, FILE *out)
{
    print_selection(summary, out);
    print_derived_metrics(summary, out);
    print_input_states(summary, out);
    print_untraced_ranks(summary, out);
    print_averaging(&summary->profile, out);
    print_clock(&summary->profile, out);
    print_other_programs(&summary->profile, out);
    if (summary->profile.tree_kind == RF_TREE_ESTIMATED) {
        bool is_selected = rf_selection_record_lacks(&summary->profile, RF_LACKS_PATHS);

        fprintf(out, "The call tree is estimated from paths of limited depth%s.\n",
                is_selected ? ", and so are the totals that the selection took from it"
                            : "; each region's totals are as measured");
    }
    print_correction(&summary->profile.overhead, out);
    print_uncertainty(summary, out);
}

char *rf_caveats_text(const rf_summary *summary)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);

    if (stream) {
        rf_caveats_print(summary, stream);
        fclose(stream);
    }
    return text ? text : rf_text_copy("Out of memory: the caveats of this run are missing.");
}

void rf_caveats_print_series_selection(const rf_series *series, rf_buffer *out)
{
    if (series->has_other_selections) {
        rf_buffer_append_text(out, "Selection: it differs between the runs.\n");
    } else if (series->selection && *series->selection) {
        rf_buffer_append_text(out, "Selection: ");
        rf_render_name(series->selection, 0, out);
        rf_buffer_append_text(out, ".\n");
    }
}
