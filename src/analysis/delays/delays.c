/* The method is that of Böhme, Geimer, Arnold, Voigtlaender and Wolf, ACM TOPC 3(2), 2016. */
#include "analysis/delays/delays.h"

#include "analysis/delays/delay_graph.h"
#include "analysis/waits/thread_waits.h"

enum { WAIT_MEMORY = 12 << 20, CHARGE_MEMORY = 8 << 20, PROFILE_MEMORY = 16 << 20 };

/* Releases the costs. */
static void store_costs(rf_delay_costs *costs, rf_waits *waits)
{
    for (size_t kind = 0; kind < RF_DELAY_KIND_COUNT; kind++) {
        const uint64_t *column = costs->nanoseconds[kind];

        for (size_t i = 0; column && i < costs->rows.capacity; i++) {
            rf_map_slot row = costs->rows.slots[i];

            if (row.id != RF_NONE && row.key != RF_NONE && column[row.id] > 0) {
                rf_waits_add(waits, (rf_wait){(rf_wait_kind)(RF_WAIT_FIRST_DELAY + kind),
                                              (uint32_t)row.key,
                                              {-1, -1, RF_NONE},
                                              (double)column[row.id] / 1e9});
            }
        }
        free(costs->nanoseconds[kind]);
    }
    rf_map_release(&costs->rows);
}

bool rf_delays_find(rf_comm_log *comm_log, const rf_node_ids *nodes, rf_location *locations,
                    rf_error *error)
{
    const rf_trace *trace = comm_log->trace;
    size_t own_count = trace->own_end - trace->own_first;
    rf_delay_graph graph = {
        .comm_log = comm_log,
        .trace = trace,
        .nodes = nodes,
        .worker_counts = rf_thread_waits_count_workers(trace),
        .nanoseconds_per_tick = 1e9 / (double)trace->ticks_per_second,
        .waits = rf_paged_lists_create(sizeof(rf_delay_wait), own_count, WAIT_MEMORY),
        .charges = rf_paged_lists_create(sizeof(rf_delay_charge), own_count, CHARGE_MEMORY),
        .costs = rf_allocate_zeroed(own_count, sizeof(rf_delay_costs)),
        .profiles = rf_paged_lists_create_array(sizeof(uint32_t), own_count, PROFILE_MEMORY),
    };
    bool ok = rf_delay_links_find(&graph, error);

    if (ok) {
        rf_delay_intervals_find(&graph);
        ok = rf_delay_graph_agree(&graph, error) && rf_delay_propagation_run(&graph, error);
    }
    rf_paged_lists_release(&graph.waits);
    rf_paged_lists_release(&graph.charges);
    rf_paged_release(&graph.profiles);
    for (size_t i = 0; i < own_count; i++) {
        store_costs(&graph.costs[i], &locations[i].waits);
    }
    free(graph.costs);
    free(graph.worker_counts);
    return ok;
}
