#include "report/views/gpu_views.h"

#include "base/units.h"
#include "model/rank_schemas.h"
#include "model/selection_record.h"
#include "report/step_trend.h"
#include "report/views/call_paths.h"

static const char *lacks_rows(const rf_summary *summary, rf_rank_table table, const char *needs)
{
    return rf_rank_tables_count(&summary->profile.by_rank, table) > 0 ? NULL : needs;
}

static const char *lacks_streams(const rf_summary *summary)
{
    return lacks_rows(summary, RF_TABLE_GPU,
                      "a trace with GPU streams, read without --no-waits, --under and --threads");
}

static rf_table build_gpu(const rf_view_request *request)
{
    return rf_rank_schemas_table(&request->summary->profile.by_rank, RF_TABLE_GPU);
}

const rf_view rf_view_gpu = {
    .name = "gpu",
    .description = "each rank's GPU time: idle, computing, communicating, and their overlap",
    .build = build_gpu,
    .lacks = lacks_streams,
};

static void put_launches(const rf_view_request *request, uint32_t node, rf_host_share sum,
                         double total, rf_table *table)
{
    rf_table_put_real(table, rf_units_percent(sum.seconds, total));
    rf_table_put_real(table, sum.seconds);
    rf_table_put_size(table, sum.count);
    if (node == RF_NONE && request->is_human_readable) {
        rf_table_put_text(table,
                          rf_selection_record_lacks(&request->summary->profile, RF_LACKS_REST)
                              ? "(no launch in this part of the run)"
                              : "(no launch was recorded)");
    } else {
        rf_call_paths_put(table, node);
    }
}

static rf_table build_launches(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"percent", RF_COLUMN_REAL, "%"},
        {"seconds", RF_COLUMN_REAL, "s"},
        {"count", RF_COLUMN_INTEGER},
        {"name", RF_COLUMN_TEXT},
    };
    const rf_profile *profile = &request->summary->profile;
    const rf_host_share *rows = rf_rank_tables_rows(&profile->by_rank, RF_TABLE_LAUNCHES);
    size_t none = profile->tree.count;
    rf_host_share *sums = rf_allocate_zeroed(none + 1, sizeof *sums);
    rf_table table = rf_table_create("launches", columns, RF_COUNT_OF(columns));
    double total = 0;

    for (size_t i = 0; i < rf_rank_tables_count(&profile->by_rank, RF_TABLE_LAUNCHES); i++) {
        rf_host_share *sum = &sums[RF_MIN(rows[i].key.node, none)];

        sum->count += rows[i].count;
        sum->seconds += rows[i].seconds;
        total += rows[i].seconds;
    }
    for (uint32_t node = 0; node <= none; node++) {
        if (sums[node].count > 0) {
            put_launches(request, node < none ? node : RF_NONE, sums[node], total, &table);
        }
    }
    free(sums);
    return table;
}

static const char *lacks_launches(const rf_summary *summary)
{
    return lacks_rows(summary, RF_TABLE_LAUNCHES,
                      "a trace with work on GPUs, read without --no-waits and --threads; --under "
                      "keeps only what its regions launched");
}

const rf_view rf_view_launches = {
    .name = "launches",
    .description = "GPU time by the host's call path that launched it",
    .build = build_launches,
    .path_columns = (const char *const[]){"name", NULL},
    .lacks = lacks_launches,
    .default_sort = "seconds",
    .summed = (const char *const[]){"percent", "seconds", "count", NULL},
};

static const char *lacks_groups(const rf_summary *summary)
{
    return lacks_rows(summary, RF_TABLE_STRAGGLERS,
                      "a trace with collectives of NCCL or Gloo, read without --no-waits");
}

static rf_table build_stragglers(const rf_view_request *request)
{
    return rf_rank_schemas_table(&request->summary->profile.by_rank, RF_TABLE_STRAGGLERS);
}

const rf_view rf_view_stragglers = {
    .name = "stragglers",
    .description =
        "how long each rank waited in NCCL's or Gloo's collectives, and made others wait",
    .build = build_stragglers,
    .lacks = lacks_groups,
    .default_sort = "caused",
    .summed = (const char *const[]){"matched", "unmatched", "last", "waited", "caused", NULL},
    .human_columns =
        (const char *const[]){"rank", "caused", "waited", "last", "matched", "unmatched", NULL},
};

static const char *lacks_steps(const rf_summary *summary)
{
    return lacks_rows(
        summary, RF_TABLE_STEPS,
        "a trace that has ProfilerStep calls, or one that is read with --step "
        "REGION; --threads leaves the steps out, and --under those outside its regions");
}

static rf_table build_steps(const rf_view_request *request)
{
    const rf_rank_tables *tables = &request->summary->profile.by_rank;

    if (!request->is_human_readable) {
        return rf_rank_schemas_table(tables, RF_TABLE_STEPS);
    }
    rf_step_trend trend = rf_step_trend_of(tables);
    rf_table table = rf_step_trend_table(&trend);

    free(trend.steps);
    return table;
}

const rf_view rf_view_steps = {
    .name = "steps",
    .description = "each iteration on each rank; as text, on the slowest, with slow steps marked",
    .build = build_steps,
    .lacks = lacks_steps,
    .summed = (const char *const[]){"seconds", NULL},
};
