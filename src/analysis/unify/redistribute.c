#include "analysis/unify/redistribute.h"

#include "base/memory.h"
#include "base/sort.h"
#include "comm/alltoallv.h"
#include "comm/partition.h"

static uint64_t key_of(const rf_location *location)
{
    return rf_location_key(location->facts.rank, location->facts.thread);
}

/* Equal keys go by first metric, then file, so that joining does not depend on who read what. */
static int compare_locations(const void *first, const void *second)
{
    const rf_location *a = first;
    const rf_location *b = second;
    uint32_t a_metric = a->metric_count > 0 ? a->metrics[0] : RF_NONE;
    uint32_t b_metric = b->metric_count > 0 ? b->metrics[0] : RF_NONE;

    if (key_of(a) != key_of(b)) {
        return RF_COMPARE(key_of(a), key_of(b));
    }
    return a_metric != b_metric ? RF_COMPARE(a_metric, b_metric) : strcmp(a->source, b->source);
}

static void sort_own(rf_profile *profile)
{
    rf_sort(profile->locations, profile->location_count, sizeof(rf_location), compare_locations);
}

static bool ranges_are_in_order(const rf_comm *comm, const rf_profile *profile)
{
    rf_buffer ends = {0};
    uint64_t next_key = 0;
    bool in_order = true;

    if (profile->location_count > 0) {
        rf_pack_size(&ends, key_of(&profile->locations[0]));
        rf_pack_size(&ends, key_of(&profile->locations[profile->location_count - 1]));
    }
    rf_comm_allgather(comm, &ends);
    for (rf_span rest = rf_buffer_span(&ends); rest.length > 0;) {
        in_order &= rf_unpack_size(&rest) >= next_key;
        next_key = rf_unpack_size(&rest) + 1;
    }
    rf_buffer_release(&ends);
    return in_order;
}

typedef struct {
    uint64_t key;
    uint64_t weight;
} weighted_key;

static int compare_weighted_keys(const void *first, const void *second)
{
    const weighted_key *a = first;
    const weighted_key *b = second;

    return a->key != b->key ? RF_COMPARE(a->key, b->key) : RF_COMPARE(a->weight, b->weight);
}

/* The least key of each process, for about equal weights. Takes over `keys`, this process's. */
static uint64_t *choose_least_keys(const rf_comm *comm, rf_buffer *keys)
{
    size_t size = rf_comm_size(comm);

    rf_comm_gather(comm, keys);
    weighted_key *all = (weighted_key *)keys->data;
    size_t count = keys->length / sizeof *all;
    uint64_t *weights = rf_allocate(count, sizeof *weights);

    rf_sort(all, count, sizeof *all, compare_weighted_keys);
    for (size_t i = 0; i < count; i++) {
        weights[i] = all[i].weight;
    }
    uint64_t *bounds = rf_partition_bounds(weights, count, size);
    for (size_t process = 0; process <= size; process++) {
        bounds[process] = bounds[process] < count ? all[bounds[process]].key : UINT64_MAX;
    }
    rf_comm_broadcast(comm, 0, bounds, (size + 1) * sizeof *bounds);
    rf_buffer_release(keys);
    free(weights);
    return bounds;
}

static void move_to_owners(const rf_comm *comm, rf_profile *profile)
{
    rf_alltoallv alltoallv = rf_alltoallv_create(comm);
    rf_buffer keys = {0};
    size_t kept = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        weighted_key key = {key_of(location), 1 + location->flat.count + location->tree.count};

        rf_buffer_append(&keys, &key, sizeof key);
    }
    uint64_t *min_keys = choose_least_keys(comm, &keys);

    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];
        size_t owner = rf_partition_owner(min_keys, rf_comm_size(comm), key_of(location));

        if (owner == rf_comm_process(comm)) {
            profile->locations[kept++] = *location;
        } else {
            rf_location_unshare_metadata(location);
            rf_location_pack(location, &alltoallv.to[owner]);
            rf_location_release(location);
        }
    }
    for (rf_span arrived = rf_alltoallv_exchange(&alltoallv); arrived.length > 0; kept++) {
        RF_RESERVE(profile->locations, profile->location_capacity, kept + 1);
        profile->locations[kept] = rf_location_unpack(&arrived, &profile->strings);
    }
    profile->location_count = kept;
    rf_alltoallv_release(&alltoallv);
    free(min_keys);
}

static bool check_metrics_differ(const rf_profile *profile, const rf_location *a,
                                 const rf_location *b, rf_error *error)
{
    for (size_t i = 0; i < a->metric_count; i++) {
        for (size_t j = 0; j < b->metric_count; j++) {
            if (a->metrics[i] == b->metrics[j]) {
                return rf_inputs_fail_same_metric(error, a->source, b->source,
                                                  profile->metrics.items[a->metrics[i]].name);
            }
        }
    }
    return true;
}

static bool join_equals(rf_profile *profile, rf_error *error)
{
    rf_location *locations = profile->locations;
    size_t kept = 0;
    bool ok = true;

    for (size_t i = 0; i < profile->location_count; i++) {
        if (kept == 0 || key_of(&locations[kept - 1]) != key_of(&locations[i])) {
            locations[kept++] = locations[i];
            continue;
        }
        ok = ok && check_metrics_differ(profile, &locations[kept - 1], &locations[i], error);
        rf_location_join(&locations[kept - 1], &locations[i]);
        rf_location_release(&locations[i]);
    }
    profile->location_count = kept;
    return ok;
}

static void number_locations(const rf_comm *comm, rf_profile *profile)
{
    uint64_t *offsets = rf_comm_offsets(comm, profile->location_count);

    profile->first_location = offsets[rf_comm_process(comm)];
    free(offsets);
}

bool rf_redistribute_locations(const rf_comm *comm, rf_profile *profile, rf_error *error)
{
    sort_own(profile);
    if (!ranges_are_in_order(comm, profile)) {
        move_to_owners(comm, profile);
        sort_own(profile);
    }
    bool ok = join_equals(profile, error);

    number_locations(comm, profile);
    return rf_comm_agree(comm, ok, error);
}

void rf_redistribute_messages(const rf_comm *comm, rf_messages *messages)
{
    rf_alltoallv alltoallv = rf_alltoallv_create(comm);
    int64_t last_sender = 0;

    for (size_t i = 0; i < messages->count; i++) {
        last_sender = RF_MAX(last_sender, messages->items[i].sender);
    }
    rf_comm_max(comm, &last_sender, 1);
    for (size_t i = 0; i < messages->count; i++) {
        const rf_traffic *traffic = &messages->items[i];
        size_t owner = (size_t)traffic->sender * rf_comm_size(comm) / (size_t)(last_sender + 1);

        rf_buffer_append(&alltoallv.to[owner], traffic, sizeof *traffic);
    }
    rf_messages_release(messages);
    for (rf_span arrived = rf_alltoallv_exchange(&alltoallv); arrived.length > 0;) {
        rf_traffic traffic;

        rf_unpack(&arrived, &traffic, sizeof traffic);
        rf_messages_add(messages, traffic);
    }
    rf_messages_sort(messages);
    rf_alltoallv_release(&alltoallv);
}

void rf_redistribute_keep_locations(const rf_comm *comm, rf_profile *profile, const bool *keeps)
{
    size_t kept = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        if (keeps[i]) {
            profile->locations[kept++] = profile->locations[i];
        } else {
            rf_location_release(&profile->locations[i]);
        }
    }
    /* The samples are summed over all ranks, and cannot be split again. */
    if (rf_comm_any(comm, kept < profile->location_count)) {
        rf_table_release(&profile->samples);
    }
    profile->location_count = kept;
    number_locations(comm, profile);
}

void rf_redistribute_keep_ranks(const rf_comm *comm, rf_profile *profile, const rf_ranges *ranks)
{
    bool *keeps = rf_allocate(profile->location_count, sizeof *keeps);
    rf_messages sent = {0};

    for (size_t i = 0; i < profile->location_count; i++) {
        keeps[i] = rf_ranges_contain(ranks, profile->locations[i].facts.rank);
    }
    rf_redistribute_keep_locations(comm, profile, keeps);
    free(keeps);

    for (size_t i = 0; i < profile->messages.count; i++) {
        if (rf_ranges_contain(ranks, profile->messages.items[i].sender)) {
            rf_messages_add(&sent, profile->messages.items[i]);
        }
    }
    rf_messages_release(&profile->messages);
    profile->messages = sent;
}

static void unpack_location_table(rf_span packed, rf_location_table *location_table)
{
    location_table->locations =
        rf_allocate_zeroed(location_table->count, sizeof *location_table->locations);
    location_table->totals = rf_allocate(location_table->count, sizeof *location_table->totals);
    location_table->has_values =
        rf_allocate(location_table->count, sizeof *location_table->has_values);
    for (size_t i = 0; i < location_table->count; i++) {
        location_table->locations[i] =
            rf_location_facts_unpack(&packed, &location_table->hosts, &location_table->names);
        location_table->totals[i] = rf_unpack_real(&packed);
        location_table->has_values[i] = rf_unpack_integer(&packed);
    }
    rf_location_table_finish(location_table);
}

void rf_location_table_gather(const rf_comm *comm, const rf_profile *profile,
                              rf_location_table *location_table)
{
    uint64_t count = profile->location_count;
    rf_buffer packed = {0};

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        rf_location_facts_pack(&location->facts, &packed);
        rf_pack_real(&packed, rf_location_total(location, &profile->regions, RF_EXCLUSIVE(0)));
        rf_pack_integer(&packed,
                        location->flat.count > 0 && location->facts.kind != RF_LOCATION_METRICS);
    }
    rf_comm_sum(comm, &count, 1);
    rf_comm_allgather(comm, &packed);
    rf_location_table_release(location_table);
    location_table->count = count;
    unpack_location_table(rf_buffer_span(&packed), location_table);
    rf_buffer_release(&packed);
}

void rf_redistribute_gather_table(const rf_comm *comm, rf_table *table)
{
    rf_buffer packed = {0};

    if (!rf_comm_is_root(comm)) {
        rf_table_pack_rows(table, &packed);
        table->cell_count = 0;
    }
    rf_comm_gather(comm, &packed);
    rf_table_append_rows(table, rf_buffer_span(&packed));
    rf_buffer_release(&packed);
}
