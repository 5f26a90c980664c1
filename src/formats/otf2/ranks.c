#include "formats/otf2/ranks.h"

#include "base/memory.h"
#include "base/sort.h"

/* The processes of one system node, and the accelerators that are shared out among them. */
typedef struct {
    int32_t *ranks;
    size_t rank_count;
    size_t capacity;
    size_t accelerator_count;
    size_t assigned;
} host;

/* The last host stands for the whole system, and has all processes. */
typedef struct {
    host *items;
    size_t count;
    rf_map by_node;
} host_table;

rf_otf2_process *rf_otf2_process_of(const rf_otf2_definitions *all, OTF2_LocationRef id)
{
    const rf_otf2_location *location = rf_otf2_find(&all->locations, id);

    return location ? rf_otf2_find(&all->processes, location->process) : NULL;
}

static int compare_processes(const void *context, uint32_t a, uint32_t b)
{
    const rf_otf2_process *processes = context;

    return RF_COMPARE(processes[a].id, processes[b].id);
}

static void add_rank(host *to, int32_t rank)
{
    RF_RESERVE(to->ranks, to->capacity, to->rank_count + 1);
    to->ranks[to->rank_count++] = rank;
}

/* The nearest system node above an accelerator that has processes. */
static host *host_of(const rf_otf2_definitions *all, const host_table *hosts,
                     OTF2_SystemTreeNodeRef id)
{
    for (size_t steps = 0; steps <= all->system_nodes.count; steps++) {
        uint32_t found = rf_map_get(&hosts->by_node, id);
        const rf_otf2_system_node *node = rf_otf2_find(&all->system_nodes, id);

        if (found != RF_NONE) {
            return &hosts->items[found];
        }
        if (!node) {
            break;
        }
        id = node->parent;
    }
    return &hosts->items[hosts->count - 1];
}

/* Nothing tells which process of a node used which accelerator, so they are paired in order. */
static void share_accelerators(const rf_otf2_definitions *all, const uint32_t *order)
{
    rf_otf2_process *groups = (rf_otf2_process *)all->processes.items;
    size_t count = all->processes.count;
    host_table hosts = {rf_allocate_zeroed(count + 1, sizeof(host)), count + 1};

    for (size_t i = 0; i < count; i++) {
        const rf_otf2_process *group = &groups[order[i]];

        if (group->type != OTF2_LOCATION_GROUP_TYPE_ACCELERATOR) {
            add_rank(&hosts.items[rf_map_number(&hosts.by_node, group->system_node)], group->rank);
            add_rank(&hosts.items[count], group->rank);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (groups[i].rank < 0) {
            host_of(all, &hosts, groups[i].system_node)->accelerator_count++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        rf_otf2_process *group = &groups[order[i]];

        if (group->rank < 0) {
            host *near = host_of(all, &hosts, group->system_node);
            size_t place = near->assigned++ * near->rank_count / near->accelerator_count;

            group->rank = near->rank_count > 0 ? near->ranks[place] : 0;
        }
    }
    for (size_t i = 0; i < hosts.count; i++) {
        free(hosts.items[i].ranks);
    }
    free(hosts.items);
    rf_map_release(&hosts.by_node);
}

void rf_otf2_assign_ranks(const rf_otf2_definitions *all)
{
    const rf_otf2_group *world = rf_otf2_find(&all->paradigm_locations, OTF2_PARADIGM_MPI);
    rf_otf2_process *processes = (rf_otf2_process *)all->processes.items;
    uint32_t *order = rf_sort_order(all->processes.count, compare_processes, processes);
    int32_t next_rank = 0;

    for (; world && (size_t)next_rank < world->member_count; next_rank++) {
        rf_otf2_process *process = rf_otf2_process_of(all, world->members[next_rank]);

        if (process && process->rank < 0) {
            process->rank = next_rank;
        }
    }
    for (size_t i = 0; i < all->processes.count; i++) {
        rf_otf2_process *process = &processes[order[i]];

        if (process->rank < 0 && process->type != OTF2_LOCATION_GROUP_TYPE_ACCELERATOR) {
            process->rank = next_rank++;
        }
    }
    for (size_t i = 0; i < all->processes.count; i++) {
        rf_otf2_process *process = &processes[order[i]];
        const rf_otf2_process *creator = rf_otf2_find(&all->processes, process->creator);

        if (process->rank < 0 && creator) {
            process->rank = creator->rank;
        }
    }
    share_accelerators(all, order);
    free(order);
}
