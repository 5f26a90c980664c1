#include "analysis/delays/sync_points.h"

#include "base/sort.h"

enum { PAIR, TEAM };

void rf_sync_points_release(rf_sync_points *self)
{
    rf_map_release(&self->members);
    rf_map_release(&self->places);
    free(self->points);
}

void rf_sync_points_clear(rf_sync_points *self)
{
    self->all_ranks = self->join = self->lock = (rf_sync_point){0};
    rf_map_release(&self->places);
    self->group_count = 0;
}

static void set(rf_sync_points *self, uint64_t key, rf_sync_point point)
{
    uint32_t place = rf_map_number(&self->places, key);

    RF_RESERVE(self->points, self->capacity, self->places.count);
    self->points[place] = point;
}

static rf_sync_point get(const rf_sync_points *self, uint64_t key)
{
    uint32_t place = rf_map_get(&self->places, key);

    return place == RF_NONE ? (rf_sync_point){0} : self->points[place];
}

void rf_sync_points_set_pair(rf_sync_points *self, uint32_t location, rf_sync_point point)
{
    set(self, rf_map_pair(PAIR, location), point);
}

void rf_sync_points_set_team(rf_sync_points *self, uint32_t team, rf_sync_point point)
{
    set(self, rf_map_pair(TEAM, team), point);
}

void rf_sync_points_set_group(rf_sync_points *self, uint32_t communicator, rf_sync_point point)
{
    const rf_trace *trace = self->trace;
    size_t last_rank = (size_t)trace->locations[trace->location_count - 1].rank;
    size_t place = 0;

    if (communicator >= trace->communicator_count ||
        trace->communicators[communicator].member_count > last_rank) {
        self->all_ranks = point;
        self->group_count = 0;
        return;
    }
    while (place < self->group_count && self->groups[place].communicator != communicator) {
        place++;
    }
    place = RF_MIN(place, RF_RECENT_GROUPS - 1);
    self->group_count = RF_MAX(self->group_count, place + 1);
    memmove(self->groups + 1, self->groups, place * sizeof *self->groups);
    self->groups->communicator = communicator;
    self->groups->point = point;
}

static bool is_member(rf_sync_points *self, uint32_t communicator, int32_t rank)
{
    const rf_communicator *group = &self->trace->communicators[communicator];

    communicator = group->original;
    if (group->member_count > 0 &&
        rf_map_get(&self->members, rf_map_pair(communicator, (uint32_t)*group->members)) ==
            RF_NONE) {
        for (size_t i = 0; i < group->member_count; i++) {
            rf_map_put(&self->members, rf_map_pair(communicator, (uint32_t)group->members[i]), 0);
        }
    }
    return rf_map_get(&self->members, rf_map_pair(communicator, (uint32_t)rank)) != RF_NONE;
}

rf_sync_point rf_sync_points_with_location(rf_sync_points *self, uint32_t location)
{
    rf_sync_point pair = get(self, rf_map_pair(PAIR, location));
    rf_sync_point last = pair.moment > self->all_ranks.moment ? pair : self->all_ranks;

    for (size_t i = 0; i < self->group_count && self->groups[i].point.moment > last.moment; i++) {
        if (is_member(self, self->groups[i].communicator, self->trace->locations[location].rank)) {
            return self->groups[i].point;
        }
    }
    return last;
}

rf_sync_point rf_sync_points_with_team(const rf_sync_points *self, uint32_t team)
{
    return get(self, rf_map_pair(TEAM, team));
}

static int compare_moments(const void *a, const void *b)
{
    return RF_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void rf_sync_points_prune(rf_sync_points *self, rf_time_history *history)
{
    uint64_t fixed[] = {0, self->all_ranks.moment, self->join.moment, self->lock.moment};
    size_t count = RF_COUNT_OF(fixed);
    size_t total = count + self->places.count + self->group_count;

    if (!rf_time_history_is_crowded(history, total)) {
        return;
    }
    uint64_t *moments = rf_allocate(total, sizeof *moments);

    memcpy(moments, fixed, sizeof fixed);
    for (size_t i = 0; i < self->places.count; i++) {
        moments[count++] = self->points[i].moment;
    }
    for (size_t i = 0; i < self->group_count; i++) {
        moments[count++] = self->groups[i].point.moment;
    }
    rf_sort(moments, count, sizeof *moments, compare_moments);
    rf_time_history_keep_only(history, moments, count);
    free(moments);
}
