#include "analysis/replay/fork_paths.h"

#include "analysis/replay/fork_scan.h"
#include "analysis/trace/rank_range.h"
#include "base/limits.h"
#include "base/memory.h"
#include "comm/alltoallv.h"
#include "comm/partition.h"

/* Only corrupt teams, which fork each other in a circle, come near this. */
enum { MAX_NESTED_TEAMS = 256 };

enum { LEADS = 1 << 0, WORKS = 1 << 1 };

typedef struct {
    rf_team_instance *items;
    size_t count;
    size_t capacity;
} instance_list;

struct rf_fork_paths {
    rf_trace *trace;
    uint8_t *parts;   /* by location: what it does in teams */
    rf_buffer shared; /* the packed forks of the ranks that other processes own a part of */

    /* Of the rank that was last begun. */
    int32_t rank;
    rf_tree tree;
    rf_map by_team;
    instance_list *teams;
    size_t team_capacity;

    rf_team_cursor cursor;
    uint32_t *regions;
    size_t region_count;
    size_t region_capacity;
};

/* Tools also define communicators of all threads of a run, and of a thread with GPU streams. */
static bool may_be_team(const rf_trace *trace, const rf_communicator *team)
{
    if (!team->threads || team->member_count < 2) {
        return false;
    }
    for (size_t i = 0; i < team->member_count; i++) {
        uint32_t location = rf_trace_find_location(trace, team->members[i], team->threads[i]);

        if (team->members[i] != team->members[0] ||
            (location != RF_NONE && trace->locations[location].kind == RF_LOCATION_GPU)) {
            return false;
        }
    }
    return true;
}

/* False if the trace has no team. */
static bool find_parts(rf_fork_paths *self)
{
    const rf_trace *trace = self->trace;
    bool has_teams = false;

    for (size_t i = 0; i < trace->communicator_count; i++) {
        const rf_communicator *team = &trace->communicators[i];
        size_t count = may_be_team(trace, team) ? team->member_count : 0;

        for (size_t j = 0; j < count; j++) {
            uint32_t location = rf_trace_find_location(trace, team->members[j], team->threads[j]);

            if (location != RF_NONE) {
                self->parts[location] |= j == 0 ? LEADS : WORKS;
                has_teams = true;
            }
        }
    }
    return has_teams;
}

static bool is_split(const rf_trace *trace, rf_partition threads)
{
    return threads.first < trace->own_first || threads.end > trace->own_end;
}

/* Scans those of a rank's threads that this process owns. */
static bool pack_forks(rf_fork_paths *self, rf_partition threads, rf_buffer *out, rf_error *error)
{
    rf_trace *trace = self->trace;
    size_t end = RF_MIN(threads.end, trace->own_end);
    rf_tree tree = {0};
    rf_buffer instances = {0};
    bool ok = true;

    for (size_t i = RF_MAX(threads.first, trace->own_first); ok && i < end; i++) {
        ok = !(self->parts[i] & LEADS) || rf_fork_scan(trace, i, &tree, &instances, error);
    }
    rf_pack_integer(out, trace->locations[threads.first].rank);
    rf_pack_span(out, (rf_span){(const char *)tree.nodes, tree.count * sizeof *tree.nodes});
    rf_pack_span(out, rf_buffer_span(&instances));
    rf_tree_release(&tree);
    rf_buffer_release(&instances);
    return ok;
}

static bool post_forks(rf_fork_paths *self, const uint64_t *bounds, rf_partition threads,
                       rf_alltoallv *alltoallv, rf_error *error)
{
    size_t processes = rf_comm_size(alltoallv->comm);
    size_t last = rf_partition_owner(bounds, processes, threads.end - 1);
    rf_buffer packed = {0};
    bool ok = pack_forks(self, threads, &packed, error);

    for (size_t owner = rf_partition_owner(bounds, processes, threads.first); owner <= last;
         owner++) {
        rf_buffer_append(&alltoallv->to[owner], packed.data, packed.length);
    }
    rf_buffer_release(&packed);
    return ok;
}

/* Collective. Only a process's first and last rank can have threads on others. */
static bool share_split_ranks(const rf_comm *comm, rf_fork_paths *self, rf_error *error)
{
    const rf_trace *trace = self->trace;
    uint64_t *bounds = rf_comm_offsets(comm, trace->own_end - trace->own_first);
    rf_alltoallv alltoallv = rf_alltoallv_create(comm);
    bool ok = true;

    for (size_t next = trace->own_first; ok && next < trace->own_end;) {
        rf_partition threads = rf_rank_range_around(trace, next);

        ok = !is_split(trace, threads) || post_forks(self, bounds, threads, &alltoallv, error);
        next = threads.end;
    }
    ok = rf_comm_agree(comm, ok, error);
    if (ok) {
        rf_span arrived = rf_alltoallv_exchange(&alltoallv);

        rf_buffer_append(&self->shared, arrived.start, arrived.length);
    }
    rf_alltoallv_release(&alltoallv);
    free(bounds);
    return ok;
}

rf_fork_paths *rf_fork_paths_create(const rf_comm *comm, rf_trace *trace, rf_error *error)
{
    rf_fork_paths *self = rf_allocate_zeroed(1, sizeof *self);

    self->trace = trace;
    self->rank = -1;
    self->parts = rf_allocate_zeroed(trace->location_count, sizeof *self->parts);
    if (find_parts(self) && !share_split_ranks(comm, self, error)) {
        rf_fork_paths_destroy(self);
        return NULL;
    }
    return self;
}

static void forget_rank(rf_fork_paths *self)
{
    for (size_t i = 0; i < self->by_team.count; i++) {
        free(self->teams[i].items);
    }
    rf_map_release(&self->by_team);
    rf_tree_release(&self->tree);
}

void rf_fork_paths_destroy(rf_fork_paths *paths)
{
    if (paths) {
        forget_rank(paths);
        rf_fork_scan_cursor_release(&paths->cursor);
        rf_buffer_release(&paths->shared);
        free(paths->parts);
        free(paths->teams);
        free(paths->regions);
        free(paths);
    }
}

bool rf_fork_paths_is_worker(const rf_fork_paths *paths, size_t location)
{
    return paths->parts[location] & WORKS;
}

static void add_instance(rf_fork_paths *self, rf_team_instance instance)
{
    size_t known = self->by_team.count;
    uint32_t place = rf_map_number(&self->by_team, instance.team);

    if (place == known) {
        RF_RESERVE(self->teams, self->team_capacity, known + 1);
        self->teams[place] = (instance_list){0};
    }
    instance_list *list = &self->teams[place];

    RF_RESERVE(list->items, list->capacity, list->count + 1);
    list->items[list->count++] = instance;
}

static void add_forks(rf_fork_paths *self, rf_span nodes, rf_span instances)
{
    uint32_t *ids = rf_allocate_ids(nodes.length / sizeof(rf_node));

    for (size_t i = 0; nodes.length > 0; i++) {
        rf_node node;

        rf_unpack(&nodes, &node, sizeof node);
        ids[i] = rf_tree_child(&self->tree, node.parent == RF_NONE ? RF_NONE : ids[node.parent],
                               node.region);
    }
    while (instances.length > 0) {
        rf_team_instance instance;

        rf_unpack(&instances, &instance, sizeof instance);
        instance.node = instance.node == RF_NONE ? RF_NONE : ids[instance.node];
        add_instance(self, instance);
    }
    free(ids);
}

static bool load_rank(rf_fork_paths *self, size_t location, rf_error *error)
{
    rf_partition threads = rf_rank_range_around(self->trace, location);
    bool is_shared = is_split(self->trace, threads);
    rf_buffer own = {0};
    bool ok = is_shared || pack_forks(self, threads, &own, error);

    forget_rank(self);
    self->rank = self->trace->locations[location].rank;
    for (rf_span rest = rf_buffer_span(is_shared ? &self->shared : &own); rest.length > 0;) {
        int64_t rank = rf_unpack_integer(&rest);
        rf_span nodes = rf_unpack_span(&rest);
        rf_span instances = rf_unpack_span(&rest);

        if (rank == self->rank) {
            add_forks(self, nodes, instances);
        }
    }
    rf_buffer_release(&own);
    return ok;
}

bool rf_fork_paths_begin(rf_fork_paths *paths, size_t location, rf_error *error)
{
    rf_fork_scan_cursor_release(&paths->cursor);
    paths->cursor = rf_fork_scan_cursor_create(paths->trace, location);
    paths->region_count = 0;
    return paths->trace->locations[location].rank == paths->rank ||
           load_rank(paths, location, error);
}

/*
 * NULL if the forking thread's events end before it. Where a trace was cut by time, a worker may
 * have left the first instance before the cut; it then first begins after the second fork.
 */
static const rf_team_instance *find_instance(const rf_fork_paths *self, rf_team_visit visit)
{
    uint32_t place = visit.team == RF_NONE ? RF_NONE : rf_map_get(&self->by_team, visit.team);

    if (place == RF_NONE) {
        return NULL;
    }
    const instance_list *list = &self->teams[place];
    size_t ordinal =
        (size_t)visit.ordinal + (list->count > 1 && list->items[1].time < visit.first_begin);

    return ordinal < list->count ? &list->items[ordinal] : NULL;
}

static void trace_back(rf_fork_paths *self, rf_team_visit visit)
{
    const rf_team_instance *instance = find_instance(self, visit);
    size_t count = 0;

    for (size_t teams = 0; instance && teams < MAX_NESTED_TEAMS; teams++) {
        for (uint32_t node = instance->node; node != RF_NONE && count < RF_DEEPEST_CALL;
             node = self->tree.nodes[node].parent) {
            RF_RESERVE(self->regions, self->region_capacity, count + 1);
            self->regions[count++] = self->tree.nodes[node].region;
        }
        instance = find_instance(self, instance->outer);
    }
    for (size_t i = 0; i < count / 2; i++) {
        uint32_t swapped = self->regions[i];

        self->regions[i] = self->regions[count - 1 - i];
        self->regions[count - 1 - i] = swapped;
    }
    self->region_count = count;
}

rf_fork_path rf_fork_paths_follow(rf_fork_paths *paths, const rf_event *event)
{
    if (rf_fork_scan_cursor_follow(&paths->cursor, event)) {
        trace_back(paths, paths->cursor.current);
    }
    return (rf_fork_path){paths->regions, paths->region_count};
}
