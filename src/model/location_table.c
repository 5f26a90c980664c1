#include "model/location_table.h"

#include "base/memory.h"

#include <math.h>

void rf_location_table_release(rf_location_table *location_table)
{
    free(location_table->locations);
    free(location_table->totals);
    free(location_table->has_values);
    rf_strings_release(&location_table->hosts);
    rf_strings_release(&location_table->names);
    *location_table = (rf_location_table){0};
}

size_t rf_location_table_population(const rf_location_table *location_table)
{
    size_t population = 0;

    for (size_t i = 0; i < location_table->count; i++) {
        population += location_table->has_values[i];
    }
    return population;
}

size_t rf_location_table_device_population(const rf_location_table *location_table,
                                           rf_device device)
{
    size_t population = 0;

    for (size_t i = 0; i < location_table->count; i++) {
        population += location_table->has_values[i] &&
                      rf_location_kind_device(location_table->locations[i].kind) == device;
    }
    return population;
}

bool rf_location_table_has_both_devices(const rf_location_table *location_table)
{
    return rf_location_table_device_population(location_table, RF_DEVICE_GPU) > 0 &&
           rf_location_table_device_population(location_table, RF_DEVICE_CPU) > 0;
}

rf_device rf_location_table_main_device(const rf_location_table *location_table)
{
    return rf_location_table_device_population(location_table, RF_DEVICE_CPU) == 0 &&
                   rf_location_table_device_population(location_table, RF_DEVICE_GPU) > 0
               ? RF_DEVICE_GPU
               : RF_DEVICE_CPU;
}

size_t rf_location_table_count(const rf_location_table *location_table, rf_location_kind kind)
{
    size_t count = 0;

    for (size_t i = 0; i < location_table->count; i++) {
        count += location_table->locations[i].kind == kind;
    }
    return count;
}

size_t rf_location_table_thread_count(const rf_location_table *location_table)
{
    return rf_location_table_count(location_table, RF_LOCATION_MAIN) +
           rf_location_table_count(location_table, RF_LOCATION_THREAD);
}

size_t rf_location_table_rank_end(const rf_location_table *location_table, size_t location)
{
    size_t end = location;

    while (end < location_table->count &&
           location_table->locations[end].rank == location_table->locations[location].rank) {
        end++;
    }
    return end;
}

size_t rf_location_table_compared_ranks(const rf_location_table *location_table)
{
    int64_t last = -1;
    size_t count = 0;

    for (size_t i = 0; i < location_table->count; i++) {
        if (location_table->has_values[i] && !location_table->locations[i].other_program) {
            count += location_table->locations[i].rank != last;
            last = location_table->locations[i].rank;
        }
    }
    return count;
}

bool rf_location_table_compares_threads(const rf_location_table *location_table)
{
    return location_table->rank_count == 1 && rf_location_table_thread_count(location_table) > 1;
}

void rf_location_table_finish(rf_location_table *location_table)
{
    int64_t last = -1;

    location_table->rank_count = 0;
    location_table->elapsed = NAN;
    for (size_t i = 0; i < location_table->count; i++) {
        rf_location_facts *facts = &location_table->locations[i];

        if (i > 0 && facts->rank == facts[-1].rank && !*facts->host) {
            facts->host = facts[-1].host; /* often only the first thread records it */
        }
        if (facts->kind != RF_LOCATION_METRICS) {
            location_table->rank_count += facts->rank != last;
            location_table->elapsed = fmax(location_table->elapsed, facts->elapsed);
            last = facts->rank;
        }
    }
}

int64_t rf_location_table_find(const rf_location_table *location_table, int32_t rank,
                               int32_t thread)
{
    uint64_t wanted = rf_location_key(rank, thread);

    for (size_t low = 0, high = location_table->count; low < high;) {
        size_t middle = (low + high) / 2;
        const rf_location_facts *facts = &location_table->locations[middle];
        uint64_t key = rf_location_key(facts->rank, facts->thread);

        if (key == wanted) {
            return (int64_t)middle;
        }
        if (key < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return -1;
}
