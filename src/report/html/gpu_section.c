/* The panels on GPUs, stragglers and steps. */
#include "report/html/sections.h"

#include "model/rank_schemas.h"
#include "report/html/panel.h"
#include "report/reshape.h"
#include "report/step_trend.h"
#include "report/text/gpu_text.h"

enum { MAX_ROWS = 2000 };

/* Keeps the rows that are highest in a column, if there are too many. Releases the table. */
static void add_panel(rf_report *report, rf_panel panel, rf_table table, const char *column,
                      void (*describe)(const rf_summary *summary, rf_buffer *out))
{
    size_t count = rf_table_row_count(&table);
    rf_buffer text = {0};
    rf_error unused;

    describe(report->summary, &text);
    rf_buffer_print(&text, " %s", panel.description);
    if (count > MAX_ROWS && rf_reshape_sort(&table, column, &unused)) {
        table.cell_count = MAX_ROWS * table.column_count;
        rf_buffer_print(&text, " Of %zu rows, these are the %d with the most in \"%s\".", count,
                        MAX_ROWS, column);
        panel.x = NULL;
    }
    panel.description = rf_buffer_text(&text);
    panel.table = &table;
    if (count > 0) {
        rf_panel_add(&report->page, &panel);
    }
    rf_buffer_release(&text);
    rf_table_release(&table);
}

void rf_sections_gpu(rf_report *report)
{
    const rf_rank_tables *tables = &report->summary->profile.by_rank;
    rf_table stragglers = rf_rank_schemas_table(tables, RF_TABLE_STRAGGLERS);
    rf_step_trend trend = rf_step_trend_of(tables);

    add_panel(report,
              (rf_panel){"GPUs", "Starved is idle time before the host had launched the next "
                                 "work, and paused is idle time between the profiler's cycles."},
              rf_rank_schemas_table(tables, RF_TABLE_GPU), "idle", rf_gpu_text_breakdown);
    rf_reshape_keep_columns(&stragglers, (const char *const[]){"rank", "caused", "waited", "last",
                                                               "matched", "unmatched", NULL});
    add_panel(report,
              (rf_panel){"Stragglers", "Caused is how long the others waited in the collectives "
                                       "that this rank was the last to reach."},
              stragglers, "caused", rf_gpu_text_collectives);
    add_panel(report,
              (rf_panel){"Steps", "The seconds are those of the slowest rank.",
                         .x = trend.count > 2 ? "step" : NULL, .y = "seconds", .reference = "mean"},
              rf_step_trend_table(&trend), "seconds", rf_gpu_text_steps);
    free(trend.steps);
}
