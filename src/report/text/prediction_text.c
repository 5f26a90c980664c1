#include "report/text/prediction_text.h"

#include "analysis/messages/mpi_calls.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "report/render.h"
#include "report/text/verdict.h"

#include <math.h>

enum { WIDTH = 100, LIMITS_SHOWN = 3, FINDINGS_SHOWN = 3, NAME_WIDTH = 70 };
enum { ITEM_INDENT = 11, FINDING_INDENT = 16 };

/* Smaller shares of the run time round to nothing. */
#define MIN_CHANGE 0.0005
#define MIN_LIMIT 0.005

/* By region: its seconds on the critical path, within the run time. The caller frees them. */
static double *sum_critical_path(const rf_summary *summary)
{
    const rf_profile *profile = &summary->profile;
    double *seconds = rf_allocate_zeroed(profile->regions.count, sizeof *seconds);
    bool *is_untimed = rf_allocate(profile->tree.count, sizeof *is_untimed);

    for (size_t i = 0; i < profile->tree.count; i++) {
        rf_node node = profile->tree.nodes[i];
        rf_call_role role = rf_mpi_calls_role_of(&profile->regions.items[node.region]);

        is_untimed[i] = role == RF_CALL_INIT || role == RF_CALL_FINALIZE ||
                        (node.parent != RF_NONE && is_untimed[node.parent]);
    }
    for (size_t i = 0; i < summary->diagnosis.critical_count; i++) {
        const rf_critical_node *part = &summary->diagnosis.critical[i];

        if (!is_untimed[part->node]) {
            seconds[profile->tree.nodes[part->node].region] += part->seconds;
        }
    }
    free(is_untimed);
    return seconds;
}

static void print_item(const char *amount, size_t indent, const char *text, size_t name_width,
                       rf_buffer *out)
{
    rf_buffer safe = {0};

    rf_render_name(text, name_width, &safe);
    rf_buffer_print(out, "%*s  ", (int)indent - 2, amount);
    rf_render_wrapped(rf_buffer_span(&safe), indent, indent, WIDTH, out);
    rf_buffer_append_text(out, "\n");
    rf_buffer_release(&safe);
}

static void print_times(rf_prediction prediction, const char *changes, rf_buffer *out)
{
    double gain = prediction.runtime - prediction.predicted;

    rf_buffer_print(out, "Measured   %s, without MPI_Init and MPI_Finalize\n",
                    rf_units_label_seconds(prediction.runtime).text);
    rf_buffer_print(out, "Predicted  %s with ", rf_units_label_seconds(prediction.predicted).text);
    rf_render_name(*changes ? changes : "no change", 0, out);
    if (fabs(gain) > MIN_CHANGE * prediction.runtime) {
        rf_buffer_print(out, ": %s %s (%.1f%%)", rf_units_label_seconds(fabs(gain)).text,
                        gain > 0 ? "less" : "more",
                        rf_units_percent(fabs(gain), prediction.runtime));
    } else if (*changes) {
        rf_buffer_append_text(out, ": no gain");
    }
    rf_buffer_append_text(out, "\n");
    if (prediction.unmodelled > MIN_CHANGE) {
        rf_buffer_print(out,
                        "Not modelled: %.1f%% of the ranks' time, for which the trace does not "
                        "tell who waited for whom.\n",
                        100 * prediction.unmodelled);
    }
}

static void print_limits(const rf_summary *summary, double runtime, rf_buffer *out)
{
    const rf_regions *regions = &summary->profile.regions;
    double *seconds = sum_critical_path(summary);
    uint32_t *order = rf_sort_order_descending(seconds, regions->count);

    for (size_t i = 0;
         i < RF_MIN(regions->count, LIMITS_SHOWN) && seconds[order[i]] > MIN_LIMIT * runtime; i++) {
        rf_buffer_append_text(out, i == 0 ? "\nThe critical path would then spend:\n" : "");
        print_item(rf_units_label_seconds(seconds[order[i]]).text, ITEM_INDENT,
                   regions->items[order[i]].name, NAME_WIDTH, out);
    }
    free(order);
    free(seconds);
}

void rf_prediction_text_print(const rf_summary *summary, rf_prediction prediction,
                              const char *changes, FILE *out)
{
    const rf_diagnosis *diagnosis = &summary->diagnosis;
    rf_buffer text = {0};

    print_times(prediction, changes, &text);
    print_limits(summary, prediction.predicted, &text);
    for (size_t i = 0; i < RF_MIN(diagnosis->finding_count, FINDINGS_SHOWN); i++) {
        rf_buffer gain = {0};

        rf_buffer_append_text(&text, i == 0 ? "\nFindings in the predicted run:\n" : "");
        rf_verdict_print_gain(&diagnosis->findings[i], &gain);
        print_item(rf_buffer_text(&gain), FINDING_INDENT, diagnosis->findings[i].text, 0, &text);
        rf_buffer_release(&gain);
    }
    fputs(rf_buffer_text(&text), out);
    rf_buffer_release(&text);
}

rf_table rf_prediction_text_table(const rf_summary *summary, rf_prediction prediction,
                                  const char *changes)
{
    static const rf_column columns[] = {
        {"runtime", RF_COLUMN_REAL, "s"}, {"predicted", RF_COLUMN_REAL, "s"},
        {"gain", RF_COLUMN_REAL, "s"},    {"unmodelled", RF_COLUMN_REAL, "%"},
        {"limit", RF_COLUMN_TEXT},        {"limit_seconds", RF_COLUMN_REAL, "s"},
        {"changes", RF_COLUMN_TEXT},
    };
    const rf_regions *regions = &summary->profile.regions;
    rf_table table = rf_table_create("prediction", columns, RF_COUNT_OF(columns));
    double *seconds = sum_critical_path(summary);
    uint32_t *order = rf_sort_order_descending(seconds, regions->count);
    bool has_limit = regions->count > 0 && seconds[order[0]] > 0;

    rf_table_put_real(&table, prediction.runtime);
    rf_table_put_real(&table, prediction.predicted);
    rf_table_put_real(&table, prediction.runtime - prediction.predicted);
    rf_table_put_real(&table, 100 * prediction.unmodelled);
    rf_table_put_text(&table, has_limit ? regions->items[order[0]].name : "");
    rf_table_put_real(&table, has_limit ? seconds[order[0]] : NAN);
    rf_table_put_text(&table, changes);
    free(order);
    free(seconds);
    return table;
}
