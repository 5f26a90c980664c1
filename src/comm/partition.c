#include "comm/partition.h"

#include "base/memory.h"

/* Fills the parts in turn up to `limit`. False if items are left over. */
static bool fill_parts(const uint64_t *weights, size_t count, size_t parts, uint64_t limit,
                       uint64_t *bounds)
{
    size_t item = 0;

    for (size_t part = 0; part < parts; part++) {
        for (uint64_t room = limit; item < count && weights[item] <= room; item++) {
            room -= weights[item];
        }
        bounds[part + 1] = item;
    }
    return item == count;
}

uint64_t *rf_partition_bounds(const uint64_t *weights, size_t count, size_t parts)
{
    uint64_t *bounds = rf_allocate_zeroed(parts + 1, sizeof *bounds);
    uint64_t total = 0;
    uint64_t heaviest = 0;

    for (size_t item = 0; item < count; item++) {
        total += weights[item];
        heaviest = RF_MAX(heaviest, weights[item]);
    }
    /* With this limit, a part is only closed when it holds more than the mean. */
    uint64_t enough = total / parts + RF_MIN(heaviest, total - total / parts);

    for (uint64_t least = total / parts; least < enough;) {
        uint64_t limit = least + (enough - least) / 2;

        if (fill_parts(weights, count, parts, limit, bounds)) {
            enough = limit;
        } else {
            least = limit + 1;
        }
    }
    fill_parts(weights, count, parts, enough, bounds);
    return bounds;
}

rf_partition rf_partition_by_weight(const rf_comm *comm, const uint64_t *weights, size_t count)
{
    uint64_t *bounds = rf_partition_bounds(weights, count, rf_comm_size(comm));
    size_t process = rf_comm_process(comm);
    rf_partition share = {bounds[process], bounds[process + 1]};

    free(bounds);
    return share;
}

rf_partition rf_partition_of_part(size_t count, size_t part, size_t parts)
{
    return (rf_partition){count * part / parts, count * (part + 1) / parts};
}

rf_partition rf_partition_evenly(const rf_comm *comm, size_t count)
{
    return rf_partition_of_part(count, rf_comm_process(comm), rf_comm_size(comm));
}

size_t rf_partition_owner(const uint64_t *bounds, size_t parts, uint64_t item)
{
    size_t low = 0;

    for (size_t high = parts - 1; low < high;) {
        size_t middle = (low + high) / 2;

        if (item < bounds[middle + 1]) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}
