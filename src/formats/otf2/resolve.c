#include "formats/otf2/resolve.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/sort.h"
#include "formats/common/namesakes.h"
#include "formats/otf2/paradigms.h"
#include "formats/otf2/ranks.h"

void rf_otf2_catalog_release(rf_otf2_catalog *catalog)
{
    rf_otf2_definitions_release(&catalog->definitions);
    free(catalog->location_ids);
    rf_map_release(&catalog->regions);
    free(catalog->dense_regions);
    free(catalog->has_world_peers);
    rf_map_release(&catalog->window_members);
    *catalog = (rf_otf2_catalog){0};
}

static int32_t rank_of(const rf_otf2_definitions *all, OTF2_LocationRef id)
{
    const rf_otf2_process *process = rf_otf2_process_of(all, id);

    return process ? process->rank : -1;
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

/* TAU gives each rank a node that is named after that rank, and tells nothing of hosts. */
static bool is_made_up_host(const char *host, int32_t rank)
{
    rf_span rest = rf_span_of(host);
    int32_t number;

    return rf_span_skip(&rest, "node ") && rf_number_parse_index(rest, &number) && number == rank;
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

static rf_location_kind kind_of(OTF2_LocationType type, int32_t thread)
{
    if (type == OTF2_LOCATION_TYPE_METRIC) {
        return RF_LOCATION_METRICS;
    }
    return type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? RF_LOCATION_GPU
                                                         : rf_location_kind_of_thread(thread);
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
        location->kind = kind_of(defined->type, location->thread);
        location->name = rf_strings_keep_text(&trace->strings, rf_otf2_string(all, defined->name));
        const char *host = host_of(all, rf_otf2_process_of(all, defined->id));

        location->host = rf_strings_keep_text(&trace->strings,
                                              is_made_up_host(host, location->rank) ? "" : host);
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
                           const char *group, const rf_namesakes *namesakes, rf_regions *regions)
{
    rf_span name = rf_span_of(rf_otf2_string(all, defined->name));
    const char *file = rf_otf2_string(all, defined->file);
    uint32_t region =
        rf_regions_add_in_module(regions, name, rf_namesakes_module(namesakes, name, file));
    bool has_line = defined->line > 0 && defined->line <= INT32_MAX;

    if (rf_span_starts_with(name, "MPI_")) {
        group = "MPI"; /* EZTrace calls these the user's */
    } else if (!group || !*group) {
        group = rf_otf2_paradigm_name(defined->paradigm);
    }
    rf_regions_set_group(regions, region, rf_span_of(group));
    rf_regions_set_source(regions, region, rf_span_of(file),
                          has_line ? (int32_t)defined->line : -1);
    rf_regions_set_role(regions, region, defined->role);
    return region;
}

static void resolve_regions(rf_otf2_catalog *catalog, rf_trace *trace)
{
    const rf_otf2_definitions *all = &catalog->definitions;
    const rf_otf2_region *defined = (const rf_otf2_region *)all->regions.items;
    const char **groups = find_group_names(all);
    size_t count = all->regions.count;
    uint32_t *unsorted = rf_allocate_ids(count);
    rf_namesakes namesakes = {0};

    for (size_t i = 0; i < count; i++) {
        rf_namesakes_note(&namesakes, rf_span_of(rf_otf2_string(all, defined[i].name)),
                          rf_otf2_string(all, defined[i].file));
    }
    for (size_t i = 0; i < count; i++) {
        unsorted[i] = add_region(all, &defined[i], groups[i], &namesakes, &trace->regions);
    }
    rf_namesakes_release(&namesakes);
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

/* `threads` has the trace's thread for each of the archive's locations. */
static void fill_threads(const rf_otf2_definitions *all, const rf_otf2_group *group,
                         const rf_map *threads, rf_communicator *communicator)
{
    const rf_otf2_group *world = rf_otf2_find(&all->paradigm_locations, group->paradigm);

    if (!world || group->paradigm == OTF2_PARADIGM_MPI || group->member_count == 0) {
        return;
    }
    communicator->paradigm = group->paradigm;
    communicator->threads = rf_allocate(group->member_count, sizeof *communicator->threads);
    for (size_t i = 0; i < group->member_count; i++) {
        uint64_t member = group->members[i];

        communicator->threads[i] = member < world->member_count
                                       ? (int32_t)rf_map_get(threads, world->members[member])
                                       : -1;
    }
}

static void resolve_communicators(rf_otf2_catalog *catalog, rf_trace *trace)
{
    static const rf_otf2_group no_group;
    const rf_otf2_definitions *all = &catalog->definitions;
    const rf_otf2_comm *comms = (const rf_otf2_comm *)all->comms.items;
    rf_map threads = {0};
    rf_map by_groups = {0};

    for (size_t i = 0; i < trace->location_count; i++) {
        rf_map_put(&threads, catalog->location_ids[i], (uint32_t)trace->locations[i].thread);
    }
    catalog->has_world_peers = rf_allocate(all->comms.count, sizeof(bool));
    for (size_t i = 0; i < all->comms.count; i++) {
        const rf_otf2_group *first = rf_otf2_find(&all->comm_groups, comms[i].group);
        const rf_otf2_group *second = rf_otf2_find(&all->comm_groups, comms[i].second_group);
        rf_communicator_kind kind = second ? RF_COMMUNICATOR_INTER : RF_COMMUNICATOR_INTRA;

        catalog->has_world_peers[i] = !first || first->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS;
        uint64_t groups = rf_map_pair(comms[i].group, comms[i].second_group);
        uint32_t original = rf_map_get(&by_groups, groups);

        if (original != RF_NONE) {
            rf_trace_add_duplicate(trace, rf_otf2_string(all, comms[i].name), original);
            continue;
        }
        rf_map_put(&by_groups, groups, (uint32_t)i);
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
        if (kind == RF_COMMUNICATOR_INTRA) {
            fill_threads(all, first, &threads, communicator);
        }
    }
    rf_map_release(&threads);
    rf_map_release(&by_groups);
}

static void resolve_windows(rf_otf2_catalog *catalog, rf_trace *trace)
{
    const rf_otf2_definitions *all = &catalog->definitions;
    const rf_otf2_window *defined = (const rf_otf2_window *)all->windows.items;

    trace->window_count = all->windows.count;
    trace->windows = rf_allocate(trace->window_count, sizeof *trace->windows);
    for (uint32_t i = 0; i < trace->window_count; i++) {
        const rf_otf2_comm *comm = rf_otf2_find(&all->comms, defined[i].comm);
        const rf_otf2_group *group = comm ? rf_otf2_find(&all->comm_groups, comm->group) : NULL;
        bool has_world_peers = group && group->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS;

        trace->windows[i] = (rf_rma_window){
            rf_strings_keep_text(&trace->strings, rf_otf2_string(all, defined[i].name)),
            rf_map_get(&all->comms.by_id, defined[i].comm),
            defined[i].flags & OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS,
        };
        for (uint32_t place = 0; has_world_peers && place < group->member_count; place++) {
            rf_map_put(&catalog->window_members, rf_map_pair(i, (uint32_t)group->members[place]),
                       place);
        }
    }
}

/* Only the synchronisation of a window refers to a group by itself. */
static void resolve_groups(const rf_otf2_definitions *all, rf_trace *trace)
{
    rf_otf2_group *defined = (rf_otf2_group *)all->comm_groups.items;
    size_t count = trace->window_count > 0 ? all->comm_groups.count : 0;

    trace->groups = rf_allocate(count, sizeof *trace->groups);
    for (size_t i = 0; i < count; i++) {
        if (defined[i].paradigm == OTF2_PARADIGM_MPI &&
            defined[i].type == OTF2_GROUP_TYPE_COMM_GROUP) {
            int32_t *members = rf_allocate(defined[i].member_count, sizeof *members);

            fill_members(all, &defined[i], members);
            defined[i].in_trace = (uint32_t)trace->group_count;
            trace->groups[trace->group_count++] = (rf_rank_group){members, defined[i].member_count};
        }
    }
}

void rf_otf2_resolve(rf_otf2_catalog *catalog, rf_trace *trace)
{
    trace->ticks_per_second = catalog->definitions.ticks_per_second;
    trace->start_time = catalog->definitions.start_time;
    rf_otf2_assign_ranks(&catalog->definitions);
    resolve_locations(catalog, trace);
    resolve_regions(catalog, trace);
    resolve_counters(&catalog->definitions, trace);
    resolve_communicators(catalog, trace);
    resolve_windows(catalog, trace);
    resolve_groups(&catalog->definitions, trace);
}

void rf_otf2_resolve_metadata(rf_otf2_catalog *catalog, rf_trace *trace)
{
    rf_otf2_definitions *all = &catalog->definitions;
    rf_map own = {0};

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        rf_map_put(&own, catalog->location_ids[i], (uint32_t)i);
    }
    for (size_t i = 0; i < all->property_count; i++) {
        rf_otf2_property property = all->properties[i];
        uint32_t location = rf_map_get(&own, property.location);

        if (location != RF_NONE) {
            const char *key =
                rf_strings_keep_text(&trace->strings, rf_otf2_string(all, property.name));

            rf_metadata_add(
                &trace->locations[location].metadata, key,
                rf_strings_keep_text(&trace->strings, rf_otf2_string(all, property.value)));
        }
    }
    rf_map_release(&own);
    free(all->properties);
    all->properties = NULL;
    all->property_count = 0;
    all->property_capacity = 0;
}
