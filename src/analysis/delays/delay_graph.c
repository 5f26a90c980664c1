#include "analysis/delays/delay_graph.h"

enum { MIN_ROWS = 8 };

uint32_t rf_delay_graph_cost_row(rf_delay_costs *costs, uint32_t node)
{
    uint32_t row = rf_map_number(&costs->rows, node);

    if (row == costs->capacity) {
        costs->capacity = RF_MAX(2 * costs->capacity, MIN_ROWS);
        for (size_t i = 0; i < RF_DELAY_KIND_COUNT; i++) {
            if (costs->nanoseconds[i]) {
                costs->nanoseconds[i] =
                    rf_extend_zeroed(costs->nanoseconds[i], row, costs->capacity, sizeof(uint64_t));
            }
        }
    }
    return row;
}

bool rf_delay_graph_agree(const rf_delay_graph *graph, rf_error *error)
{
    return rf_comm_agree(
        graph->comm_log->comm,
        rf_comm_log_check(graph->comm_log, error) && rf_paged_check(&graph->waits.items, error) &&
            rf_paged_check(&graph->charges.items, error) && rf_paged_check(&graph->profiles, error),
        error);
}
