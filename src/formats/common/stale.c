#include "formats/common/stale.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/ranges.h"
#include "base/sort.h"
#include "base/units.h"

#include <math.h>
#include <stdio.h>

/* All times are in microseconds. */
#define SECOND 1e6

/* A time before the year 2001 comes from a clock that was never set, or that counts from boot. */
#define MIN_DATE (1e9 * SECOND)

/* How long a rank may have run beyond what its timers, or the records before a cut, show. */
#define UNSEEN_TIME (30 * SECOND)

/* Batch systems refuse to start jobs on hosts whose clocks differ by more. */
#define USUAL_SKEW (300 * SECOND)

/* A clock that was set in the wrong time zone is off by no more than this. */
#define ZONE_SKEW (15 * 3600 * SECOND)

/* The threads of a process share a clock, but may read it a little before the first one does. */
#define THREAD_LEAD (0.1 * SECOND)

/* The ranks of one run are not launched at quite the same time. */
#define LAUNCH_TIME (2 * SECOND)
#define LENGTH_TOLERANCE 0.05

enum { RANGES_SHOWN = 8 };

/* Ranks whose lifetimes overlap, directly or through others. */
typedef struct {
    rf_lifetime **ranks;
    size_t count;
    double start;
    double end;
    double longest;
    int32_t min_rank;
    int32_t max_rank;
} rank_group;

typedef struct {
    rank_group latest;
    double start; /* of the groups that are kept */
    rf_map hosts; /* of those too */
    double min_gap;
    double min_doubtful_gap;
    rf_map doubtful; /* by rank */
} judge;

uint64_t rf_stale_host_id(const char *name)
{
    rf_span text = rf_span_of(name);

    return text.length == 0 || rf_span_starts_with(text, "localhost")
               ? 0
               : rf_hash(text.start, text.length, 0);
}

/* An end before the start shows damage, or a clock that was set in between. */
static bool is_dated(const rf_lifetime *item)
{
    return item->start >= MIN_DATE && item->end >= item->start;
}

/* A rank lives as long as its first thread. */
static bool dates_rank(const rf_lifetime *item)
{
    return item->thread == 0 && is_dated(item);
}

static double latest_end(const rf_lifetime *item)
{
    return item->end + (item->is_end_sure ? 0 : UNSEEN_TIME);
}

bool rf_stale_is_possible(const rf_lifetime *items, size_t count)
{
    double last_start = 0;
    double first_end = INFINITY;

    for (const rf_lifetime *item = items; item < items + count; item++) {
        if (dates_rank(item)) {
            last_start = fmax(last_start, item->start);
            first_end = fmin(first_end, latest_end(item));
        } else if (is_dated(item)) {
            first_end = fmin(first_end, item->end);
        }
    }
    return first_end < last_start;
}

static int compare_ends_descending(const void *first, const void *second)
{
    const rf_lifetime *a = *(const rf_lifetime *const *)first;
    const rf_lifetime *b = *(const rf_lifetime *const *)second;

    return RF_COMPARE(latest_end(b), latest_end(a));
}

/* The group that starts `ranks`, which are sorted by their ends, the latest first. */
static rank_group take_group(rf_lifetime **ranks, size_t count)
{
    rank_group group = {ranks, .start = ranks[0]->start, .min_rank = INT32_MAX};

    for (; group.count < count && latest_end(ranks[group.count]) >= group.start; group.count++) {
        const rf_lifetime *item = ranks[group.count];

        group.start = fmin(group.start, item->start);
        group.end = fmax(group.end, item->end);
        group.longest = fmax(group.longest, item->end - item->start);
        group.min_rank = RF_MIN(group.min_rank, item->rank);
        group.max_rank = RF_MAX(group.max_rank, item->rank);
    }
    return group;
}

static bool is_earlier_run(const judge *self, const rank_group *group, double gap)
{
    const rank_group *latest = &self->latest;
    bool knows_hosts = self->hosts.count > 0;

    for (size_t i = 0; i < group->count; i++) {
        /*
         * One host has one clock, so the gap is real. A rerun starts over with rank 0, whereas
         * tasks that were numbered and run one after the other belong together.
         */
        if (rf_map_get(&self->hosts, group->ranks[i]->host) != RF_NONE) {
            return latest->min_rank == 0 || gap > UNSEEN_TIME;
        }
        knows_hosts &= group->ranks[i]->host != 0;
    }
    /* A wrong clock moves a rank's lifetime, but leaves it as long as those of the others. */
    bool differs_in_length = fabs(group->longest - latest->longest) >
                             LAUNCH_TIME + LENGTH_TOLERANCE * fmax(group->longest, latest->longest);
    bool is_beyond_rerun = latest->min_rank == 0 && group->min_rank > latest->max_rank;

    return gap > USUAL_SKEW &&
           (differs_in_length || (is_beyond_rerun && (!knows_hosts || gap > ZONE_SKEW)));
}

static void judge_group(judge *self, const rank_group *group)
{
    double gap = self->start - group->end;
    bool is_stale = gap > 0 && is_earlier_run(self, group, gap);

    for (size_t i = 0; i < group->count; i++) {
        rf_lifetime *item = group->ranks[i];

        item->is_stale = is_stale;
        if (is_stale) {
            self->min_gap = fmin(self->min_gap, gap);
            continue;
        }
        self->start = fmin(self->start, item->start);
        if (item->host != 0) {
            rf_map_put(&self->hosts, item->host, 0);
        }
        if (gap > USUAL_SKEW) {
            rf_map_put(&self->doubtful, (uint32_t)item->rank, 0);
            self->min_doubtful_gap = fmin(self->min_doubtful_gap, gap);
        }
    }
}

static void judge_ranks(judge *self, rf_lifetime *items, size_t count)
{
    rf_lifetime **ranks = rf_allocate(count, sizeof(rf_lifetime *));
    size_t rank_count = 0;

    for (size_t i = 0; i < count; i++) {
        if (dates_rank(&items[i])) {
            ranks[rank_count++] = &items[i];
        }
    }
    rf_sort((void *)ranks, rank_count, sizeof(rf_lifetime *), compare_ends_descending);
    for (size_t first = 0; first < rank_count;) {
        rank_group group = take_group(ranks + first, rank_count - first);

        if (first == 0) {
            self->latest = group;
            self->start = group.start;
        }
        judge_group(self, &group);
        first += group.count;
    }
    free((void *)ranks);
}

/* `items` are those of one rank. Returns how many are stale although their rank is not. */
static size_t judge_threads(judge *self, rf_lifetime *items, size_t count)
{
    const rf_lifetime *first = NULL;
    size_t stale_threads = 0;

    for (size_t i = 0; !first && i < count; i++) {
        first = dates_rank(&items[i]) ? &items[i] : NULL;
    }
    for (rf_lifetime *item = items; first && item < items + count; item++) {
        double gap = first->start - item->end;

        if (first->is_stale) {
            item->is_stale = true;
        } else if (is_dated(item) && gap > THREAD_LEAD) {
            item->is_stale = true;
            self->min_gap = fmin(self->min_gap, gap);
            stale_threads++;
        }
    }
    return stale_threads;
}

static rf_label label_gap(double gap)
{
    double hours = gap / SECOND / 3600;
    rf_label label = rf_units_label_seconds(gap / SECOND);

    if (hours >= 1) {
        snprintf(label.text, sizeof label.text, "%.1f %s", hours < 48 ? hours : hours / 24,
                 hours < 48 ? "hours" : "days");
    }
    return label;
}

static void print_ranks(const rf_ranges *ranks, rf_buffer *out)
{
    rf_buffer_print(out, "rank%s ", rf_plural(rf_ranges_size(ranks)));
    rf_ranges_print(ranks, RANGES_SHOWN, out);
}

static void warn_if_doubtful(rf_log *log, const judge *self, const rf_lifetime *items, size_t count)
{
    rf_ranges ranks = {0};
    rf_buffer text = {0};

    for (size_t i = 0; i < count; i++) {
        if (rf_map_get(&self->doubtful, (uint32_t)items[i].rank) != RF_NONE) {
            rf_ranges_add(&ranks, items[i].rank, items[i].rank);
        }
    }
    if (ranks.count > 0) {
        print_ranks(&ranks, &text);
        rf_warn(log,
                "%s ended %s before the latest ranks began, but ran as long: kept, as the hosts' "
                "clocks may differ; move the files away if they are of an earlier run",
                rf_buffer_text(&text), label_gap(self->min_doubtful_gap).text);
    }
    rf_buffer_release(&text);
    rf_ranges_release(&ranks);
}

/* Judges each rank's threads, and returns the text about all that is stale, or NULL. */
static char *conclude(judge *self, rf_lifetime *items, size_t count)
{
    rf_ranges ranks = {0};
    rf_ranges with_threads = {0};
    rf_buffer names = {0};
    size_t threads = 0;
    char *text = NULL;

    for (size_t first = 0, end = 0; first < count; first = end) {
        int32_t rank = items[first].rank;

        while (end < count && items[end].rank == rank) {
            end++;
        }
        size_t own = judge_threads(self, items + first, end - first);

        threads += own;
        if (own > 0 || items[first].is_stale) {
            rf_ranges_add(own > 0 ? &with_threads : &ranks, rank, rank);
        }
    }
    if (ranks.count > 0) {
        print_ranks(&ranks, &names);
    }
    if (threads > 0) {
        rf_buffer_print(&names, "%s%zu thread%s of ", ranks.count > 0 ? " and " : "", threads,
                        rf_plural(threads));
        print_ranks(&with_threads, &names);
    }
    if (names.length > 0) {
        text = rf_text_format("an earlier run left %s, which ended %s before this run began",
                              rf_buffer_text(&names), label_gap(self->min_gap).text);
    }
    rf_buffer_release(&names);
    rf_ranges_release(&with_threads);
    rf_ranges_release(&ranks);
    return text;
}

/* Runs that were made for different metrics are given together on purpose. */
static bool has_location_twice(const rf_lifetime *items, size_t count)
{
    const rf_lifetime *previous = NULL;

    for (const rf_lifetime *item = items; item < items + count; item++) {
        if (!is_dated(item)) {
            continue;
        }
        if (previous && previous->rank == item->rank && previous->thread == item->thread) {
            return true;
        }
        previous = item;
    }
    return false;
}

char *rf_stale_mark(rf_log *log, rf_lifetime *items, size_t count)
{
    judge self = {.min_gap = INFINITY, .min_doubtful_gap = INFINITY};

    if (!rf_stale_is_possible(items, count) || has_location_twice(items, count)) {
        return NULL;
    }
    judge_ranks(&self, items, count);
    warn_if_doubtful(log, &self, items, count);
    char *text = conclude(&self, items, count);

    rf_map_release(&self.hosts);
    rf_map_release(&self.doubtful);
    return text;
}
