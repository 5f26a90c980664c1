#include "model/location.h"

#include "base/memory.h"

#include <math.h>

void rf_location_release(rf_location *location)
{
    free(location->metrics);
    rf_values_release(&location->flat);
    rf_values_release(&location->tree);
    rf_metadata_release(&location->metadata);
    rf_waits_release(&location->waits);
    free(location->counters);
    *location = (rf_location){0};
}

void rf_location_add_counter(rf_location *location, rf_counter counter)
{
    RF_RESERVE(location->counters, location->counter_capacity, location->counter_count + 1);
    location->counters[location->counter_count++] = counter;
}

const char *rf_location_setting(const rf_location *location, const char *key)
{
    const char *own = rf_metadata_get(&location->metadata, key);

    return *own || !location->shared_metadata ? own
                                              : rf_metadata_get(location->shared_metadata, key);
}

void rf_location_unshare_metadata(rf_location *location)
{
    if (location->shared_metadata) {
        rf_metadata_add_all(&location->metadata, location->shared_metadata);
        location->shared_metadata = NULL;
    }
}

double rf_location_total(const rf_location *location, const rf_regions *regions, size_t cell)
{
    const rf_values *flat = &location->flat;
    double total = 0;

    for (size_t entry = 0; entry < flat->count; entry++) {
        double value = rf_values_cells(flat, entry)[cell];

        if (regions->items[flat->index[entry]].additive && !isnan(value)) {
            total += value;
        }
    }
    return total;
}

double rf_location_aggregate(const rf_location *location, const rf_regions *regions, size_t metric,
                             rf_aggregation aggregation)
{
    const rf_values *flat = &location->flat;
    rf_aggregate aggregate = {0};

    for (size_t entry = 0; entry < flat->count; entry++) {
        const double *cells = rf_values_cells(flat, entry);
        double value = cells[RF_EXCLUSIVE(metric)];

        if (regions->items[flat->index[entry]].additive && !isnan(value) &&
            !rf_location_lacks_reading(aggregation, cells[RF_CALLS], value)) {
            rf_aggregate_add(&aggregate, aggregation, value);
        }
    }
    return rf_aggregate_value_of_regions(aggregate, aggregation);
}

void rf_location_join(rf_location *location, const rf_location *other)
{
    rf_location_facts *facts = &location->facts;

    if (!*facts->host) {
        facts->host = other->facts.host;
    }
    if (!*facts->name) {
        facts->name = other->facts.name;
    }
    facts->kind = RF_MAX(facts->kind, other->facts.kind);
    facts->other_program |= other->facts.other_program;
    facts->complete &= other->facts.complete;
    facts->compensated |= other->facts.compensated;
    facts->elapsed = fmax(facts->elapsed, other->facts.elapsed);
    facts->unattributed = NAN;
    location->overhead_is_pending |= other->overhead_is_pending;

    location->metrics = rf_reallocate(
        location->metrics, location->metric_count + other->metric_count, sizeof(uint32_t));
    for (size_t i = 0; i < other->metric_count; i++) {
        location->metrics[location->metric_count++] = other->metrics[i];
    }
    rf_values_join(&location->flat, &other->flat);
    rf_values_join(&location->tree, &other->tree);
    rf_metadata_add_all(&location->metadata, &other->metadata);
    if (other->shared_metadata) {
        rf_metadata_add_all(&location->metadata, other->shared_metadata);
    }
    for (size_t i = 0; i < other->waits.count; i++) {
        rf_waits_add(&location->waits, other->waits.items[i]);
    }
    for (size_t i = 0; i < other->counter_count; i++) {
        rf_location_add_counter(location, other->counters[i]);
    }
}

static const char *unpack_string(rf_span *packed, rf_strings *strings)
{
    return rf_strings_keep_text(strings, rf_unpack_text(packed));
}

void rf_location_facts_pack(const rf_location_facts *facts, rf_buffer *out)
{
    rf_buffer_append(out, facts, sizeof *facts);
    rf_pack_text(out, facts->host);
    rf_pack_text(out, facts->name);
}

rf_location_facts rf_location_facts_unpack(rf_span *packed, rf_strings *hosts, rf_strings *names)
{
    rf_location_facts facts;

    rf_unpack(packed, &facts, sizeof facts);
    facts.host = unpack_string(packed, hosts);
    facts.name = unpack_string(packed, names);
    return facts;
}

void rf_location_pack(const rf_location *location, rf_buffer *out)
{
    rf_location_facts_pack(&location->facts, out);
    rf_pack_text(out, location->source);
    rf_pack_size(out, location->metric_count);
    rf_buffer_append(out, location->metrics, location->metric_count * sizeof *location->metrics);
    rf_values_pack(&location->flat, out);
    rf_values_pack(&location->tree, out);
    rf_waits_pack(&location->waits, out);
    rf_pack_integer(out, location->overhead_is_pending);
    rf_metadata_pack(&location->metadata, out);
    rf_pack_size(out, location->counter_count);
    for (size_t i = 0; i < location->counter_count; i++) {
        rf_buffer_append(out, &location->counters[i], sizeof(rf_counter));
        rf_pack_text(out, location->counters[i].name);
    }
}

rf_location rf_location_unpack(rf_span *packed, rf_strings *strings)
{
    rf_location location = {0};

    location.facts = rf_location_facts_unpack(packed, strings, strings);
    uint32_t source = rf_strings_add(strings, rf_span_of(rf_unpack_text(packed)));

    location.source = strings->items[source].start;
    location.metric_count = rf_unpack_size(packed);
    location.metrics = rf_allocate(location.metric_count, sizeof *location.metrics);
    rf_unpack(packed, location.metrics, location.metric_count * sizeof *location.metrics);
    location.flat = rf_values_unpack(packed);
    location.tree = rf_values_unpack(packed);
    location.waits = rf_waits_unpack(packed);
    location.overhead_is_pending = rf_unpack_integer(packed);
    rf_metadata_unpack(&location.metadata, packed, strings);
    for (size_t left = rf_unpack_size(packed); left > 0; left--) {
        rf_counter counter;

        rf_unpack(packed, &counter, sizeof counter);
        counter.name = unpack_string(packed, strings);
        rf_location_add_counter(&location, counter);
    }
    return location;
}
