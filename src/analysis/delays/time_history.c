#include "analysis/delays/time_history.h"

enum {
    SPARE_VERSIONS = 1024,
    SUMS_PER_LINE = 8, /* on average; beyond that, versions are the cheaper way */
    LINES_PER_MOMENT = 16,
};

rf_time_history rf_time_history_create(size_t node_count)
{
    return (rf_time_history){
        .nodes = rf_allocate_zeroed(node_count, sizeof(rf_time_history_node)),
        .node_count = node_count,
        .newest = RF_NONE,
        .recent = rf_allocate(RF_RECENT_LINES, sizeof(rf_time_log_line)),
        .sums = rf_allocate_zeroed(node_count + 1, sizeof(uint64_t)),
    };
}

void rf_time_history_release(rf_time_history *self)
{
    rf_time_history_clear(self);
    free(self->nodes);
    free(self->recent);
    free(self->sums);
}

void rf_time_history_clear(rf_time_history *self)
{
    while (self->newest != RF_NONE) {
        rf_time_history_node *state = &self->nodes[self->newest];

        self->newest = state->older;
        free(state->versions);
        *state = (rf_time_history_node){0};
    }
    self->moment = self->line_count = self->folded_count = self->summed_count = 0;
    self->version_count = self->kept_count = 0;
}

static void keep_version(rf_time_history *self, uint32_t node)
{
    rf_time_history_node *state = &self->nodes[node];

    if (node != self->newest) {
        if (state->version_count > 0) {
            self->nodes[state->newer].older = state->older;
            if (state->older != RF_NONE) {
                self->nodes[state->older].newer = state->newer;
            }
        }
        if (self->newest != RF_NONE) {
            self->nodes[self->newest].newer = node;
        }
        state->older = self->newest;
        self->newest = node;
    }
    RF_RESERVE(state->versions, state->version_capacity, state->version_count + 1);
    state->versions[state->version_count++] = (rf_time_history_version){self->moment, state->total};
    self->version_count++;
}

static void fold_sum(rf_time_history *self, uint32_t node)
{
    rf_time_history_node *state = &self->nodes[node];

    if (state->version_count == 0 ||
        state->versions[state->version_count - 1].moment != self->moment) {
        keep_version(self, node);
    }
    state->total += self->sums[node];
    self->sums[node] = 0;
}

/* Folds the lines up to `end`, as if none of them marked a moment. A hot loop. */
static void fold_interval(rf_time_history *self, uint64_t end)
{
    const rf_time_log_line *recent = self->recent;
    uint64_t *sums = self->sums;
    uint64_t first = self->folded_count;

    for (uint64_t i = first; i < end; i++) {
        sums[recent[i % RF_RECENT_LINES].node] += recent[i % RF_RECENT_LINES].ticks;
    }
    /* The sums are found again by line or by node, whichever are fewer. */
    bool is_long = end - first > self->node_count;

    for (uint64_t i = 0; i < RF_MIN(end - first, self->node_count); i++) {
        uint32_t node = is_long ? (uint32_t)i : recent[(first + i) % RF_RECENT_LINES].node;

        if (sums[node] != 0) {
            fold_sum(self, node);
        }
    }
    self->folded_count = end;
}

static void fold_all(rf_time_history *self)
{
    for (uint64_t i = self->folded_count; i < self->line_count; i++) {
        if (self->recent[i % RF_RECENT_LINES].node == self->node_count) {
            fold_interval(self, i + 1);
            self->moment = i + 1;
        }
    }
    fold_interval(self, self->line_count);
}

/* Returns how many lines fit in a row, which is at least one. */
static size_t make_room(rf_time_history *self)
{
    if (self->line_count - self->folded_count == RF_RECENT_LINES) {
        fold_all(self);
    }
    return RF_RECENT_LINES -
           RF_MAX(self->line_count - self->folded_count, self->line_count % RF_RECENT_LINES);
}

void rf_time_history_read(rf_time_history *self, rf_paged *time_log, uint64_t *at, uint64_t end)
{
    while (*at < RF_MIN(end, time_log->count)) {
        size_t room = make_room(self);
        rf_time_log_line *lines = self->recent + self->line_count % RF_RECENT_LINES;
        size_t count = rf_time_log_read(time_log, at, end, lines, room);

        for (size_t i = 0; i < count; i++) {
            if (lines[i].node >= self->node_count) {
                lines[i] = (rf_time_log_line){(uint32_t)self->node_count, 0};
            }
        }
        self->line_count += count;
    }
}

static void append(rf_time_history *self, rf_time_log_line line)
{
    make_room(self);
    self->recent[self->line_count++ % RF_RECENT_LINES] = line;
}

void rf_time_history_add(rf_time_history *self, uint32_t node, int64_t ticks)
{
    if (node < self->node_count && ticks != 0) {
        append(self, (rf_time_log_line){node, (uint64_t)ticks});
    }
}

uint64_t rf_time_history_mark(rf_time_history *self)
{
    append(self, (rf_time_log_line){(uint32_t)self->node_count, 0});
    return self->line_count;
}

/* The first version from the moment on, which must exist. It is mostly one of the last. */
static size_t version_at(const rf_time_history_node *state, uint64_t moment)
{
    size_t high = state->version_count - 1;
    size_t step = 1;

    for (; step <= high && state->versions[high - step].moment >= moment; step *= 2) {
        high -= step;
    }
    for (step /= 2; step > 0; step /= 2) {
        high -= step <= high && state->versions[high - step].moment >= moment ? step : 0;
    }
    return high;
}

static size_t compare_versions(const rf_time_history *self, uint64_t moment,
                               rf_time_log_line *lines)
{
    size_t count = 0;

    for (uint32_t node = self->newest; node != RF_NONE; node = self->nodes[node].older) {
        const rf_time_history_node *state = &self->nodes[node];

        if (state->versions[state->version_count - 1].moment < moment) {
            break;
        }
        uint64_t ticks = state->total - state->versions[version_at(state, moment)].total;

        lines[count] = (rf_time_log_line){node, ticks};
        count += (int64_t)ticks > 0;
    }
    return count;
}

/* A hot function. */
static size_t sum_recent(const rf_time_history *self, uint64_t moment, rf_time_log_line *lines)
{
    const rf_time_log_line *recent = self->recent;
    uint64_t *sums = self->sums;
    uint64_t end = self->line_count;
    size_t count = 0;

    for (uint64_t i = moment; i < end; i++) {
        sums[recent[i % RF_RECENT_LINES].node] += recent[i % RF_RECENT_LINES].ticks;
    }
    for (uint64_t i = moment; i < end; i++) {
        uint32_t node = recent[i % RF_RECENT_LINES].node;
        uint64_t ticks = sums[node];

        sums[node] = 0;
        lines[count] = (rf_time_log_line){node, ticks};
        count += (int64_t)ticks > 0;
    }
    return count;
}

size_t rf_time_history_since(rf_time_history *self, uint64_t moment, rf_time_log_line *lines)
{
    uint64_t length = self->line_count - moment;

    if (length <= RF_RECENT_LINES &&
        self->summed_count + length <= SUMS_PER_LINE * self->line_count) {
        self->summed_count += length;
        return sum_recent(self, moment, lines);
    }
    fold_all(self);
    return compare_versions(self, moment, lines);
}

static bool has_many_versions(const rf_time_history *self, size_t moment_count)
{
    return self->version_count > 2 * (self->kept_count + moment_count) + SPARE_VERSIONS;
}

bool rf_time_history_is_crowded(const rf_time_history *self, size_t moment_count)
{
    uint64_t unfolded = self->line_count - self->folded_count;

    return unfolded > RF_MAX(RF_RECENT_LINES / 4 * 3, LINES_PER_MOMENT * moment_count) ||
           has_many_versions(self, moment_count);
}

/* How many of the ascending moments are not after this one. */
static size_t count_until(const uint64_t *moments, size_t count, uint64_t moment)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;

        if (moments[middle] <= moment) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

/* A node's last version stays, since it holds the node's place in the list. */
static void prune_versions(rf_time_history *self, const uint64_t *moments, size_t count)
{
    self->version_count = 0;
    for (uint32_t node = self->newest; node != RF_NONE; node = self->nodes[node].older) {
        rf_time_history_node *state = &self->nodes[node];
        size_t served = 0;
        size_t kept = 0;

        for (size_t i = 0; i < state->version_count; i++) {
            rf_time_history_version version = state->versions[i];

            if (served < count && moments[served] <= version.moment) {
                served += count_until(moments + served, count - served, version.moment);
                state->versions[kept++] = version;
            } else if (i + 1 == state->version_count) {
                state->versions[kept++] = version;
            }
        }
        state->version_count = kept;
        self->version_count += kept;
    }
    self->kept_count = self->version_count;
}

void rf_time_history_keep_only(rf_time_history *self, const uint64_t *moments, size_t count)
{
    for (size_t i = count_until(moments, count, self->folded_count); i < count; i++) {
        fold_interval(self, moments[i]);
        self->moment = moments[i];
    }
    fold_interval(self, self->line_count);
    if (has_many_versions(self, count)) {
        prune_versions(self, moments, count);
    }
}
