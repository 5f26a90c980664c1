#include "formats/otf2/resolve.h"

#include "base/memory.h"
#include "base/sort.h"
#include "formats/otf2/paradigms.h"

void rf_otf2_catalog_release(rf_otf2_catalog *catalog)
{
    rf_otf2_definitions_release(&catalog->definitions);
    free(catalog->location_ids);
    rf_map_release(&catalog->regions);
    free(catalog->dense_regions);
    free(catalog->has_world_peers);
    *catalog = (rf_otf2_catalog){0};
}

static rf_otf2_process *process_of(const rf_otf2_definitions *all, OTF2_LocationRef id)
{
    const rf_otf2_location *location = rf_otf2_find(&all->locations, id);

    return location ? rf_otf2_find(&all->processes, location->process) : NULL;
}

static int32_t rank_of(const rf_otf2_definitions *all, OTF2_LocationRef id)
{
    const rf_otf2_process *process = process_of(all, id);

    return process ? process->rank : -1;
}

static int compare_processes(const void *context, uint32_t a, uint32_t b)
{
    const rf_otf2_process *processes = context;

    return RF_COMPARE(processes[a].id, processes[b].id);
}

/* MPI's order where there is one, else by id. An accelerator has the rank of its creator. */
static void assign_ranks(const rf_otf2_definitions *all)
{
    const rf_otf2_group *world = rf_otf2_find(&all->paradigm_locations, OTF2_PARADIGM_MPI);
    rf_otf2_process *processes = (rf_otf2_process *)all->processes.items;
    uint32_t *order = rf_sort_order(all->processes.count, compare_processes, processes);
    int32_t next_rank = 0;

    for (; world && (size_t)next_rank < world->member_count; next_rank++) {
        rf_otf2_process *process = process_of(all, world->members[next_rank]);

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

        if (process->rank < 0) {
            process->rank = creator && creator->rank >= 0 ? creator->rank : next_rank++;
        }
    }
    free(order);
}

/* The nearest system node of class "node", or else the process's own. */
static const char *host_of(const rf_otf2_definitions *all, const rf_otf2_process *process)
{
    const rf_otf2_system_node *own =
        process ? rf_otf2_find(&all->system_nodes, process->system_node) : NULL;
    const rf_otf2_system_node *node = own;

    for (size_t steps = 0; node && steps < all->system_nodes.count; steps++) {
        if (strcmp(rf_otf2_string(all, node->class_name), "node") == 0) {
            return rf_otf2_string(all, node->name);
        }
        node = rf_otf2_find(&all->system_nodes, node->parent);
    }
    return own ? rf_otf2_string(all, own->name) : "";
}

static int compare_locations(const void *context, uint32_t first, uint32_t second)
{
    const rf_otf2_definitions *all = context;
    const rf_otf2_location *a = (const rf_otf2_location *)all->locations.items + first;
    const rf_otf2_location *b = (const rf_otf2_location *)all->locations.items + second;
    int32_t a_rank = rank_of(all, a->id);
    int32_t b_rank = rank_of(all, b->id);
    int order = RF_COMPARE(RF_MAX(a_rank, 0), RF_MAX(b_rank, 0));

    if (order == 0) {
        order = RF_COMPARE(a->type != OTF2_LOCATION_TYPE_CPU_THREAD,
                           b->type != OTF2_LOCATION_TYPE_CPU_THREAD);
    }
    return order != 0 ? order : RF_COMPARE(a->id, b->id);
}

static rf_location_kind kind_of(OTF2_LocationType type)
{
    if (type == OTF2_LOCATION_TYPE_METRIC) {
        return RF_LOCATION_METRICS;
    }
    return type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? RF_LOCATION_GPU_STREAM
                                                         : RF_LOCATION_THREAD;
}

static void resolve_locations(rf_otf2_catalog *catalog, rf_trace *trace)
{
    const rf_otf2_definitions *all = &catalog->definitions;
    size_t count = all->locations.count;
    uint32_t *order = rf_sort_order(count, compare_locations, all);

    catalog->location_ids = rf_allocate(count, sizeof *catalog->location_ids);
    trace->locations = rf_allocate_zeroed(count, sizeof *trace->locations);
    trace->location_count = count;
    for (size_t i = 0; i < count; i++) {
        const rf_otf2_location *defined = (const rf_otf2_location *)all->locations.items + order[i];
        rf_trace_location *location = &trace->locations[i];
        int32_t rank = rank_of(all, defined->id);

        catalog->location_ids[i] = defined->id;
        location->rank = RF_MAX(rank, 0);
        location->thread =
            i > 0 && location[-1].rank == location->rank ? location[-1].thread + 1 : 0;
        location->kind = kind_of(defined->type);
        location->host =
            rf_strings_keep_text(&trace->strings, host_of(all, process_of(all, defined->id)));
    }
    free(order);
}

/* A named group of regions, as TAU writes, says more than the paradigm. */
static const char **find_group_names(const rf_otf2_definitions *all)
{
    const rf_otf2_group *groups = (const rf_otf2_group *)all->region_groups.items;
    const char **names = rf_allocate_zeroed(all->regions.count, sizeof *names);

    for (size_t i = 0; i < all->region_groups.count; i++) {
        for (size_t member = 0; member < groups[i].member_count; member++) {
            uint32_t position = rf_map_get(&all->regions.by_id, groups[i].members[member]);

            if (position != RF_NONE && !names[position]) {
                names[position] = rf_otf2_string(all, groups[i].name);
            }
        }
    }
    return names;
}

static uint32_t add_region(const rf_otf2_definitions *all, const rf_otf2_region *defined,
                           const char *group, rf_regions *regions)
{
    rf_span name = rf_span_of(rf_otf2_string(all, defined->name));
    uint32_t region = rf_regions_add(regions, name);
    bool has_line = defined->line > 0 && defined->line <= INT32_MAX;

    if (rf_span_starts_with(name, "MPI_")) {
        group = "MPI"; /* EZTrace calls these the user's */
    } else if (!group || !*group) {
        group = rf_otf2_paradigm_name(defined->paradigm);
    }
    rf_regions_set_group(regions, region, rf_span_of(group));
    rf_regions_set_source(regions, region, rf_span_of(rf_otf2_string(all, defined->file)),
                          has_line ? (int32_t)defined->line : -1);
    return region;
}

static void resolve_regions(rf_otf2_catalog *catalog, rf_trace *trace)
{
    const rf_otf2_definitions *all = &catalog->definitions;
    const rf_otf2_region *defined = (const rf_otf2_region *)all->regions.items;
    const char **groups = find_group_names(all);
    size_t count = all->regions.count;
    uint32_t *unsorted = rf_allocate_ids(count);

    for (size_t i = 0; i < count; i++) {
        unsorted[i] = add_region(all, &defined[i], groups[i], &trace->regions);
    }
    uint32_t *sorted = rf_regions_sort(&trace->regions, NULL);

    catalog->dense_regions = rf_allocate_ids(count);
    catalog->dense_region_count = count;
    for (size_t i = 0; i < count; i++) {
        if (defined[i].id < count) {
            catalog->dense_regions[defined[i].id] = sorted[unsorted[i]];
        } else {
            rf_map_put(&catalog->regions, defined[i].id, sorted[unsorted[i]]);
        }
    }
    free(groups);
    free(unsorted);
    free(sorted);
}

static void add_counters(const rf_otf2_definitions *all, rf_metrics *counters)
{
    const rf_otf2_metric *metrics = (const rf_otf2_metric *)all->metrics.items;

    for (size_t i = 0; i < all->metrics.count; i++) {
        for (size_t j = 0; j < metrics[i].member_count; j++) {
            const rf_otf2_metric_member *member =
                rf_otf2_find(&all->metric_members, metrics[i].members[j]);

            if (!member) {
                continue;
            }
            bool is_total = member->mode == OTF2_METRIC_ACCUMULATED_START &&
                            metrics[i].occurrence != OTF2_METRIC_ASYNCHRONOUS;
            const char *name = rf_otf2_string(all, member->name);

            metrics[i].counters[j] = rf_metrics_add(
                counters, rf_span_of(strcmp(name, RF_TIME) == 0 ? "time (counter)" : name),
                rf_otf2_string(all, member->unit),
                is_total ? RF_METRIC_TOTAL : RF_METRIC_USER_EVENT);
        }
    }
}

static void resolve_counters(const rf_otf2_definitions *all, rf_trace *trace)
{
    add_counters(all, &trace->counters);
    rf_metrics_sort(&trace->counters);
    /* Again, for the ids that they have now. */
    add_counters(all, &trace->counters);
}

static void fill_members(const rf_otf2_definitions *all, const rf_otf2_group *group, int32_t *ranks)
{
    const rf_otf2_group *world = rf_otf2_find(&all->paradigm_locations, group->paradigm);

    if (!world) {
        world = rf_otf2_find(&all->paradigm_locations, OTF2_PARADIGM_MPI);
    }
    for (size_t i = 0; i < group->member_count; i++) {
        uint64_t member = group->members[i];

        ranks[i] =
            world && member < world->member_count ? rank_of(all, world->members[member]) : -1;
        if (ranks[i] < 0 && member <= INT32_MAX) {
            ranks[i] = (int32_t)member; /* a peer that was not measured keeps its number */
        }
    }
}

static void resolve_communicators(rf_otf2_catalog *catalog, rf_trace *trace)
{
    static const rf_otf2_group no_group;
    const rf_otf2_definitions *all = &catalog->definitions;
    const rf_otf2_comm *comms = (const rf_otf2_comm *)all->comms.items;

    catalog->has_world_peers = rf_allocate(all->comms.count, sizeof(bool));
    for (size_t i = 0; i < all->comms.count; i++) {
        const rf_otf2_group *first = rf_otf2_find(&all->comm_groups, comms[i].group);
        const rf_otf2_group *second = rf_otf2_find(&all->comm_groups, comms[i].second_group);
        rf_communicator_kind kind = second ? RF_COMMUNICATOR_INTER : RF_COMMUNICATOR_INTRA;

        catalog->has_world_peers[i] = !first || first->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS;
        first = first ? first : &no_group;
        second = second ? second : &no_group;
        if (kind == RF_COMMUNICATOR_INTRA && first->type == OTF2_GROUP_TYPE_COMM_SELF) {
            kind = RF_COMMUNICATOR_SELF;
        }
        rf_communicator *communicator =
            rf_trace_add_communicator(trace, rf_otf2_string(all, comms[i].name), kind,
                                      first->member_count + second->member_count);

        communicator->first_group_size = first->member_count;
        fill_members(all, first, communicator->members);
        fill_members(all, second, communicator->members + first->member_count);
    }
}

void rf_otf2_resolve(rf_otf2_catalog *catalog, rf_trace *trace)
{
    trace->ticks_per_second = catalog->definitions.ticks_per_second;
    trace->start_time = catalog->definitions.start_time;
    assign_ranks(&catalog->definitions);
    resolve_locations(catalog, trace);
    resolve_regions(catalog, trace);
    resolve_counters(&catalog->definitions, trace);
    resolve_communicators(catalog, trace);
}
