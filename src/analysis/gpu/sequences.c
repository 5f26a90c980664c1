#include "analysis/gpu/sequences.h"

#include "base/number.h"
#include "base/sort.h"

/* A key has the group in its upper half, RF_NONE for all ranks, and these bits in the lower. */
enum { KEY_UNKNOWN = 1 << 0, KEY_ON_GPU = 1 << 1, KEY_TRACK_SHIFT = 2 };

enum { GLOO_THREADS_A_GROUP = 2 };

typedef struct {
    int32_t rank;
    int32_t order; /* PyTorch names groups by counting them as they are made */
    uint32_t communicator;
} membership;

/* One rank's part in a sequence. */
typedef struct {
    uint64_t key;
    uint64_t count;
    bool is_guessed;
} member;

typedef struct {
    rf_gpu_log *log;
    const rf_node_ids *nodes;
    const membership *groups; /* of the present rank */
    size_t group_count;
    rf_map guessed_keys; /* likewise */
    rf_buffer arrivals;
    rf_buffer members;
} sorter;

static int compare_memberships(const void *first, const void *second)
{
    const membership *a = first;
    const membership *b = second;

    if (a->rank != b->rank) {
        return RF_COMPARE(a->rank, b->rank);
    }
    return a->order != b->order ? RF_COMPARE(a->order, b->order)
                                : RF_COMPARE(a->communicator, b->communicator);
}

static rf_buffer list_memberships(const rf_trace *trace)
{
    rf_buffer list = {0};

    for (uint32_t id = 0; id < trace->communicator_count; id++) {
        const rf_communicator *group = &trace->communicators[id];
        int32_t order;
        bool is_counted = rf_number_parse_index(rf_span_of(group->name), &order);

        for (size_t i = 0; is_counted && i < group->member_count; i++) {
            rf_buffer_append(&list, &(membership){group->members[i], order, id},
                             sizeof(membership));
        }
    }
    rf_sort(list.data, list.length / sizeof(membership), sizeof(membership), compare_memberships);
    return list;
}

/*
 * A group has a stream or a pair of threads to itself, which is its track. The n-th track is taken
 * to be that of the rank's n-th group, or else of one that has all ranks.
 */
static uint64_t guess_key(const sorter *self, size_t track)
{
    return track < self->group_count ? rf_map_pair(self->groups[track].communicator, 0)
                                     : rf_map_pair(RF_NONE, (uint32_t)track << KEY_TRACK_SHIFT);
}

/* Returns whether the location has calls whose group had to be guessed. */
static bool take_location(sorter *self, size_t location, size_t track)
{
    rf_gpu_log *log = self->log;
    rf_partition calls =
        rf_gpu_log_find(log, RF_LIST_COLLECTIVES, (rf_partition){location, location + 1});
    bool is_on_gpu = log->trace->locations[location].kind == RF_LOCATION_GPU;
    bool has_guessed = false;

    for (size_t i = calls.first; i < calls.end; i++) {
        rf_arrival arrival = {
            *(const rf_group_call *)rf_paged_get(&log->lists[RF_LIST_COLLECTIVES], i)};
        rf_group_call *call = &arrival.call;
        bool is_guessed = call->communicator == RF_NONE;

        call->place.node = self->nodes->shared[call->place.node];
        arrival.sequence =
            (is_guessed ? guess_key(self, track) : rf_map_pair(call->communicator, 0)) |
            (is_on_gpu ? KEY_ON_GPU : 0) |
            (call->operation == RF_UNKNOWN_OPERATION ? KEY_UNKNOWN : 0);
        if (is_guessed) {
            rf_map_put(&self->guessed_keys, arrival.sequence, 0);
            has_guessed = true;
        }
        rf_buffer_append(&self->arrivals, &arrival, sizeof arrival);
    }
    return has_guessed;
}

static int compare_arrivals(const void *first, const void *second)
{
    const rf_arrival *a = first;
    const rf_arrival *b = second;

    if (a->sequence != b->sequence) {
        return RF_COMPARE(a->sequence, b->sequence);
    }
    return a->call.start != b->call.start ? RF_COMPARE(a->call.start, b->call.start)
                                          : RF_COMPARE(a->number, b->number);
}

static void number_arrivals(sorter *self, rf_arrival *arrivals, size_t count)
{
    rf_arrival *earliest = arrivals;

    for (size_t i = 0; i < count; i++) {
        arrivals[i].number = i;
        earliest = arrivals[i].call.start < earliest->call.start ? &arrivals[i] : earliest;
    }
    earliest->is_first = true;
    rf_sort(arrivals, count, sizeof *arrivals, compare_arrivals);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t key = arrivals[first].sequence;

        while (end < count && arrivals[end].sequence == key) {
            end++;
        }
        for (size_t i = first; i < end; i++) {
            arrivals[i].number = i - first;
            arrivals[i].count = end - first;
        }
        member part = {key, end - first, rf_map_get(&self->guessed_keys, key) != RF_NONE};

        rf_buffer_append(&self->members, &part, sizeof part);
    }
}

static void take_rank(sorter *self, rf_partition rank)
{
    size_t before = self->arrivals.length;
    size_t streams = 0;
    size_t threads = 0;

    for (size_t location = rank.first; location < rank.end; location++) {
        if (self->log->trace->locations[location].kind == RF_LOCATION_GPU) {
            streams += take_location(self, location, streams);
        } else {
            threads += take_location(self, location, threads / GLOO_THREADS_A_GROUP);
        }
    }
    if (self->arrivals.length > before) {
        number_arrivals(self, (rf_arrival *)(self->arrivals.data + before),
                        (self->arrivals.length - before) / sizeof(rf_arrival));
    }
    rf_map_release(&self->guessed_keys);
}

static void take_ranks(sorter *self)
{
    const rf_trace *trace = self->log->trace;
    rf_buffer list = list_memberships(trace);
    const membership *all = (const membership *)list.data;
    size_t count = list.length / sizeof *all;
    size_t next = 0;

    for (rf_partition rank = {0}; rf_gpu_log_next_rank(self->log, &rank);) {
        int32_t number = trace->locations[rank.first].rank;

        for (self->group_count = 0; next < count && all[next].rank <= number; next++) {
            if (all[next].rank == number && self->group_count++ == 0) {
                self->groups = &all[next];
            }
        }
        take_rank(self, rank);
    }
    rf_buffer_release(&list);
}

static size_t count_traced(const rf_trace *trace, uint32_t communicator)
{
    size_t count = 0;

    if (communicator == RF_NONE) {
        for (size_t i = 0; i < trace->location_count; i++) {
            count += trace->locations[i].kind == RF_LOCATION_MAIN;
        }
        return count;
    }
    const rf_communicator *group = &trace->communicators[communicator];

    for (size_t i = 0; i < group->member_count; i++) {
        count += rf_trace_find_location(trace, group->members[i], 0) != RF_NONE;
    }
    return count;
}

static void join_members(const rf_trace *trace, rf_span members, rf_map *by_key, rf_sequences *all)
{
    size_t capacity = 0;

    while (members.length > 0) {
        member part;

        rf_unpack(&members, &part, sizeof part);
        uint32_t id = rf_map_number(by_key, part.key);

        RF_RESERVE(all->items, capacity, all->count + 1);
        if (id == all->count) {
            all->items[all->count++] = (rf_sequence){.key = part.key,
                                                     .min_count = part.count,
                                                     .is_on_gpu = part.key & KEY_ON_GPU,
                                                     .is_unknown = part.key & KEY_UNKNOWN};
        }
        rf_sequence *sequence = &all->items[id];

        sequence->members++;
        sequence->min_count = RF_MIN(sequence->min_count, part.count);
        sequence->max_count = RF_MAX(sequence->max_count, part.count);
        sequence->is_guessed |= part.is_guessed;
    }
    for (size_t i = 0; i < all->count; i++) {
        rf_sequence *sequence = &all->items[i];

        sequence->is_eligible =
            sequence->members > 1 &&
            (!(sequence->is_guessed || sequence->is_unknown) ||
             sequence->members >= count_traced(trace, (uint32_t)(sequence->key >> 32)));
    }
}

rf_sequences rf_sequences_find(rf_gpu_log *log, const rf_node_ids *nodes)
{
    sorter self = {log, nodes};
    rf_map by_key = {0};

    take_ranks(&self);
    rf_sequences all = {.arrivals = (rf_arrival *)self.arrivals.data,
                        .arrival_count = self.arrivals.length / sizeof(rf_arrival)};

    rf_comm_allgather(log->comm, &self.members);
    join_members(log->trace, rf_buffer_span(&self.members), &by_key, &all);
    for (size_t i = 0; i < all.arrival_count; i++) {
        all.arrivals[i].sequence = rf_map_get(&by_key, all.arrivals[i].sequence);
    }
    rf_map_release(&by_key);
    rf_buffer_release(&self.members);
    return all;
}

void rf_sequences_release(rf_sequences *sequences)
{
    free(sequences->items);
    free(sequences->arrivals);
    *sequences = (rf_sequences){0};
}
