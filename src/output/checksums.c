#include "output/checksums.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/words.h"
#include "formats/tau/profile/rows.h"

#include <math.h>

#define HASH_NUMBERS(seed, ...) \
    rf_hash((uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}), seed)

static uint64_t hash_text(uint64_t seed, const char *text)
{
    return text && *text ? rf_hash(text, strlen(text), seed) : seed + 1;
}

static uint64_t bits_of(double value)
{
    uint64_t bits = 0;

    value += 0.0; /* Turns -0 into 0. */
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT64_MAX : bits;
}

/* TAU's formats hold microseconds, and the way there and back may change a sum's last bit. */
static uint64_t bits_of_cell(double value)
{
    return bits_of(value * RF_TAU_TICKS_PER_SECOND / RF_TAU_TICKS_PER_SECOND);
}

static uint64_t hash_region_name(const rf_region *region)
{
    return hash_text(hash_text(0, region->name), region->module);
}

static uint64_t hash_region(const rf_region *region)
{
    /* TAU's traces need a group for every region. */
    const char *group = strcmp(region->group, "TAU_DEFAULT") == 0 ? "" : region->group;

    return HASH_NUMBERS(hash_text(hash_text(hash_region_name(region), group), region->file),
                        (uint64_t)region->line, region->additive);
}

static uint64_t hash_metric(const rf_metric *metric)
{
    return HASH_NUMBERS(hash_text(hash_text(0, metric->name), metric->unit), metric->kind);
}

static uint64_t sum_metadata(rf_checksums *sums, const rf_metadata *metadata)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < metadata->count; i++) {
        rf_setting setting = metadata->items[i];
        uint64_t key = hash_text(0, setting.key) >> 1;

        /* That key only repeats the name of a metric. */
        if (strcmp(setting.key, RF_TAU_METRIC_KEY) == 0 ||
            (sums->input && rf_map_get(&sums->input->keys, key) == RF_NONE)) {
            continue;
        }
        if (rf_map_get(&sums->keys, key) == RF_NONE) {
            rf_map_put(&sums->keys, key, 0);
            rf_buffer_append(&sums->own_keys, &key, sizeof key);
        }
        sum += hash_text(key, setting.value);
    }
    return sum;
}

/* Collective. */
static void join(const rf_comm *comm, rf_checksums *sums)
{
    rf_comm_sum(comm, sums->parts, RF_CHECKSUM_COUNT);
    rf_comm_sum(comm, sums->event_counts, RF_EVENT_KIND_COUNT);
    rf_comm_sum(comm, &sums->uncompared_events, 1);
    rf_comm_allgather(comm, &sums->own_keys);
    for (rf_span rest = rf_buffer_span(&sums->own_keys); rest.length > 0;) {
        uint64_t key;

        rf_unpack(&rest, &key, sizeof key);
        rf_map_put(&sums->keys, key, 0);
    }
    rf_buffer_release(&sums->own_keys);
}

/* It is odd, so that a product with it loses no bit of the other factor. */
static uint64_t hash_location(int32_t rank, int32_t thread)
{
    return HASH_NUMBERS(0, rf_location_key(rank, thread)) | 1;
}

/* OTF2 needs a name for every location. One that its kind and number give says nothing. */
static const char *own_name_of(const rf_trace_location *location)
{
    char *usual = rf_text_format("%s %d", rf_location_kind_title(location->kind), location->thread);
    bool is_usual = !location->name || strcmp(location->name, usual) == 0 ||
                    strcmp(location->name, "Master thread") == 0;

    free(usual);
    return is_usual ? "" : location->name;
}

typedef struct {
    rf_checksums *sums;
    uint64_t *names; /* by region */
    uint64_t *regions;
    uint64_t *counters;
    uint64_t *communicators;
    uint64_t chain; /* of the present location's events so far */
} event_hasher;

static uint64_t communicator_of(const event_hasher *self, const rf_event *event)
{
    return event->id == RF_NONE ? 0 : self->communicators[event->id];
}

/* These frame a location's events, repeat their times, or stand for metadata. */
static bool is_redundant_marker(uint32_t marker)
{
    return marker == RF_MARKER_PROGRAM_BEGIN || marker == RF_MARKER_PROGRAM_END ||
           marker == RF_MARKER_WALL_CLOCK || marker == RF_MARKER_METADATA;
}

static uint64_t hash_content(const event_hasher *self, const rf_event *event)
{
    rf_message message = event->message;

    switch (event->kind) {
    case RF_EVENT_ENTER:
    case RF_EVENT_LEAVE:
        self->sums->parts[RF_CHECKSUM_REGIONS] += self->regions[event->id];
        return self->names[event->id];
    case RF_EVENT_SEND:
    case RF_EVENT_RECEIVE:
        return HASH_NUMBERS(communicator_of(self, event), (uint64_t)message.peer, message.tag,
                            message.bytes, message.request);
    case RF_EVENT_REMOTE_SEND:
    case RF_EVENT_REMOTE_RECEIVE:
        return HASH_NUMBERS(event->id, (uint64_t)message.peer, message.tag, message.bytes);
    case RF_EVENT_SEND_COMPLETE:
    case RF_EVENT_RECEIVE_POST:
    case RF_EVENT_REQUEST_TEST:
    case RF_EVENT_REQUEST_CANCEL:
        return message.request;
    case RF_EVENT_COLLECTIVE_BEGIN:
        return 0;
    case RF_EVENT_COLLECTIVE_END:
        return HASH_NUMBERS(communicator_of(self, event), (uint64_t)event->collective.root,
                            event->collective.operation, event->collective.bytes_sent,
                            event->collective.bytes_received);
    case RF_EVENT_COUNTER:
    case RF_EVENT_USER_EVENT:
        self->sums->parts[RF_CHECKSUM_METRICS] += self->counters[event->id];
        return event->reading.is_integer ? (uint64_t)event->reading.integer
                                         : bits_of(event->reading.value);
    default:
        self->sums->uncompared_events++;
        return 0;
    }
}

static bool hash_events(void *state, const rf_event *events, size_t count, rf_error *error)
{
    event_hasher *self = state;

    (void)error;
    for (const rf_event *event = events; event < events + count; event++) {
        self->sums->event_counts[event->kind]++;
        if (event->kind != RF_EVENT_MARKER || !is_redundant_marker(event->id)) {
            uint64_t content = hash_content(self, event);

            self->chain = HASH_NUMBERS(self->chain, event->time, event->kind, content);
        }
    }
    return true;
}

static event_hasher create_hasher(const rf_trace *trace, rf_checksums *sums)
{
    event_hasher self = {
        .sums = sums,
        .names = rf_allocate(trace->regions.count, sizeof(uint64_t)),
        .regions = rf_allocate(trace->regions.count, sizeof(uint64_t)),
        .counters = rf_allocate(trace->counters.count, sizeof(uint64_t)),
        .communicators = rf_allocate(trace->communicator_count, sizeof(uint64_t)),
    };

    for (size_t i = 0; i < trace->regions.count; i++) {
        self.names[i] = hash_region_name(&trace->regions.items[i]);
        self.regions[i] = hash_region(&trace->regions.items[i]);
    }
    for (size_t i = 0; i < trace->counters.count; i++) {
        self.counters[i] = hash_metric(&trace->counters.items[i]);
    }
    for (size_t i = 0; i < trace->communicator_count; i++) {
        const rf_communicator *each = &trace->communicators[i];

        self.communicators[i] = rf_hash(each->members, each->member_count * sizeof *each->members,
                                        hash_text(each->kind, each->name));
    }
    return self;
}

bool rf_checksums_of_trace(const rf_comm *comm, rf_trace *trace, rf_checksums *sums,
                           rf_error *error)
{
    event_hasher self = create_hasher(trace, sums);
    bool ok = true;

    for (size_t i = trace->own_first; ok && i < trace->own_end; i++) {
        const rf_trace_location *location = &trace->locations[i];
        uint64_t place = hash_location(location->rank, location->thread);

        self.chain = place + trace->ticks_per_second;
        ok = rf_trace_read(trace, i, (rf_event_sink){hash_events, &self}, error);
        sums->parts[RF_CHECKSUM_EVENTS] += self.chain;
        sums->parts[RF_CHECKSUM_LOCATIONS] +=
            hash_text(hash_text(place + location->kind, location->host), own_name_of(location));
        sums->parts[RF_CHECKSUM_METADATA] += place * sum_metadata(sums, &location->metadata);
    }
    free(self.names);
    free(self.regions);
    free(self.counters);
    free(self.communicators);
    join(comm, sums);
    return rf_comm_agree(comm, ok, error);
}

/* `names` has a hash for each region or node that the entries may be of. */
static void add_values(rf_checksums *sums, rf_checksum_part part, uint64_t place,
                       const rf_values *values, const uint64_t *names)
{
    for (size_t entry = 0; entry < values->count; entry++) {
        const double *cells = rf_values_cells(values, entry);
        uint64_t hash = place ^ names[values->index[entry]];

        for (size_t cell = 0; cell < rf_values_width(values); cell++) {
            bool is_measured = cell < RF_INCLUSIVE_OVERHEAD(values);

            sums->parts[is_measured ? part : RF_CHECKSUM_CORRECTION] +=
                HASH_NUMBERS(hash, cell, bits_of_cell(cells[cell]));
        }
    }
}

static uint64_t hash_counter(uint64_t place, rf_counter counter)
{
    /* TAU stores this in place of the deviation, and the way back is not exact. */
    double mean_square = counter.std * counter.std + counter.mean * counter.mean;

    return HASH_NUMBERS(hash_text(place, counter.name), bits_of(counter.count),
                        bits_of(counter.min), bits_of(counter.max), bits_of(counter.mean),
                        bits_of((float)mean_square));
}

static void add_locations(const rf_profile *profile, rf_checksums *sums)
{
    uint64_t *names = rf_allocate(profile->regions.count, sizeof *names);
    uint64_t *paths = rf_tree_path_ids(&profile->tree, &profile->regions, 0, profile->tree.count);
    uint64_t common = sum_metadata(sums, &profile->metadata);

    for (size_t i = 0; i < profile->regions.count; i++) {
        names[i] = hash_region_name(&profile->regions.items[i]);
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        rf_location_facts facts = location->facts;
        uint64_t place = hash_location(facts.rank, facts.thread);

        sums->parts[RF_CHECKSUM_LOCATIONS] +=
            hash_text(hash_text(place + facts.kind, facts.host), facts.name);
        sums->parts[RF_CHECKSUM_METADATA] +=
            place * (common + sum_metadata(sums, &location->metadata));
        add_values(sums, RF_CHECKSUM_VALUES, place, &location->flat, names);
        add_values(sums, RF_CHECKSUM_PATHS, place, &location->tree, paths);
        for (size_t k = 0; k < location->counter_count; k++) {
            sums->parts[RF_CHECKSUM_USER_EVENTS] += hash_counter(place, location->counters[k]);
        }
        for (size_t k = 0; k < location->waits.count; k++) {
            const rf_wait *wait = &location->waits.items[k];

            sums->parts[RF_CHECKSUM_WAITS] +=
                HASH_NUMBERS(place, wait->kind, bits_of(wait->seconds));
        }
    }
    free(names);
    free(paths);
}

void rf_checksums_of_profile(const rf_comm *comm, const rf_profile *profile, rf_checksums *sums)
{
    add_locations(profile, sums);
    for (size_t i = 0; i < profile->messages.count; i++) {
        sums->parts[RF_CHECKSUM_MESSAGES] +=
            rf_hash(&profile->messages.items[i], sizeof(rf_traffic), 0);
    }
    for (size_t i = 0; i < profile->metrics.count; i++) {
        sums->parts[RF_CHECKSUM_METRICS] += hash_metric(&profile->metrics.items[i]);
    }
    for (size_t i = 0; i < profile->regions.count; i++) {
        sums->parts[RF_CHECKSUM_REGIONS] += hash_region(&profile->regions.items[i]);
    }
    sums->parts[RF_CHECKSUM_TIMELINE] = profile->trace_stats.timeline.bin_count;
    sums->parts[RF_CHECKSUM_SAMPLES] = profile->samples.cell_count;
    join(comm, sums);
}

void rf_checksums_list_differences(const rf_checksums *output, rf_buffer *list)
{
    static const char *const names[RF_CHECKSUM_COUNT] = {
        [RF_CHECKSUM_LOCATIONS] = "locations and hosts",
        [RF_CHECKSUM_METRICS] = "metrics and units",
        [RF_CHECKSUM_REGIONS] = "regions' groups and sources",
        [RF_CHECKSUM_EVENTS] = "events and their times",
        [RF_CHECKSUM_VALUES] = "regions",
        [RF_CHECKSUM_PATHS] = "call paths",
        [RF_CHECKSUM_CORRECTION] = "times before the overhead correction",
        [RF_CHECKSUM_USER_EVENTS] = "user events",
        [RF_CHECKSUM_METADATA] = "metadata",
        [RF_CHECKSUM_MESSAGES] = "messages",
        [RF_CHECKSUM_WAITS] = "waits",
        [RF_CHECKSUM_TIMELINE] = "the timeline",
        [RF_CHECKSUM_SAMPLES] = "samples by line",
    };

    for (size_t part = 0; part < RF_CHECKSUM_COUNT; part++) {
        rf_words_print_item_if(output->parts[part] != output->input->parts[part], names[part],
                               list);
    }
}

void rf_checksums_release(rf_checksums *sums)
{
    rf_map_release(&sums->keys);
}
