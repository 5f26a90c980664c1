#include "formats/common/output_limits.h"

#include "base/units.h"
#include "model/deep_frames.h"

/* A matrix is refused only if it is both large and almost empty. */
enum { MAX_SPARSE_CELLS = 10000000, MAX_CELLS_PER_VALUE = 200 };

static bool has_weight(const rf_summary *summary, uint32_t node)
{
    const rf_metrics *metrics = &summary->profile.metrics;

    for (size_t metric = 0; metric < metrics->count; metric++) {
        if (rf_metric_is_sum(&metrics->items[metric]) &&
            rf_exclusive_of(&summary->tree, node, metric)->sum > 0) {
            return true;
        }
    }
    return false;
}

static uint64_t count_deep_frames(const rf_summary *summary, bool only_with_weight)
{
    uint32_t *depths = rf_tree_depths(&summary->profile.tree);
    uint64_t count = 0;

    for (uint32_t node = 0; node < summary->profile.tree.count; node++) {
        count += !only_with_weight || has_weight(summary, node) ? rf_deep_frames(depths[node]) : 0;
    }
    free(depths);
    return count;
}

bool rf_output_limits_check_stacks(const rf_comm *comm, const rf_summary *summary,
                                   const char *format, rf_error *error)
{
    uint64_t count = rf_comm_is_root(comm) ? count_deep_frames(summary, true) : 0;

    return rf_comm_agree(
        comm, rf_deep_frames_check(count, format, RF_FOLD_OR "write callgrind", error), error);
}

/* Only the first process has the inputs. */
static bool were_paths_spelled_out(const rf_inputs *inputs)
{
    static const char *const formats[] = {"tau-profile", "tau-xml", "ppk", NULL};

    for (size_t i = 0; i < inputs->count; i++) {
        if (rf_text_is_among(inputs->items[i].format, formats)) {
            return true;
        }
    }
    return false;
}

bool rf_output_limits_check_paths(const rf_comm *comm, const rf_summary *summary,
                                  const char *format, bool is_by_location, rf_error *error)
{
    uint64_t count = is_by_location ? rf_deep_frames_of_locations(&summary->profile, NULL)
                                    : count_deep_frames(summary, false);

    if (is_by_location) {
        rf_comm_sum(comm, &count, 1);
    }
    bool ok = !rf_comm_is_root(comm) || were_paths_spelled_out(&summary->profile.inputs) ||
              rf_deep_frames_check(count, format, RF_FOLD_OR "write cubex", error);

    return rf_comm_agree(comm, ok, error);
}

bool rf_output_limits_check_matrix(const rf_comm *comm, const rf_summary *summary,
                                   const char *format, rf_error *error)
{
    const rf_profile *profile = &summary->profile;
    uint64_t cells = (uint64_t)profile->tree.count * summary->location_table.count;
    uint64_t values = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        values += profile->locations[i].tree.count;
    }
    rf_comm_sum(comm, &values, 1);
    bool ok = !rf_comm_is_root(comm) || cells <= MAX_SPARSE_CELLS ||
              cells <= MAX_CELLS_PER_VALUE * values ||
              rf_fail(error,
                      "%s holds every call path on every location, which here makes %s values of "
                      "which only %s were measured; merge the names that differ between ranks with "
                      "--rename 'REGEX=NAME', or choose some --ranks",
                      format, rf_units_label_count((double)cells).text,
                      rf_units_label_count((double)values).text);

    return rf_comm_agree(comm, ok, error);
}
