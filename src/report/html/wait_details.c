#include "report/html/wait_details.h"

#include "analysis/delays/delays.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/sort.h"
#include "model/batches.h"
#include "report/html/call_paths.h"

enum { MAX_LISTED = 8 };

/* The lists that are kept for each site. The late location is the site's largest cause. */
typedef enum {
    WAITS,      /* those at the site */
    LONGEST,    /* the same, by their longest single wait */
    LATE_WORK,  /* the late location's direct delay costs of the site's family */
    LATE_WAITS, /* the late location's own waits */
    ORIGINS,    /* all locations' indirect delay costs of the site's family */
    LIST_COUNT,
} list_kind;

static const struct {
    const char *name;
    size_t length;
} lists[LIST_COUNT] = {
    [WAITS] = {"waits", MAX_LISTED},  [LONGEST] = {"longest", 1}, [LATE_WORK] = {"late_work", 4},
    [LATE_WAITS] = {"late_waits", 4}, [ORIGINS] = {"origins", 4},
};

typedef struct {
    double seconds; /* by which it is ranked */
    int32_t rank;
    int32_t thread;
    rf_wait wait;
} listed_wait;

/* The largest come first. The last item is room for the one that drops out. */
typedef struct {
    listed_wait items[MAX_LISTED + 1];
    size_t count;
} shortlist;

typedef struct {
    rf_wait_site site;
    shortlist lists[LIST_COUNT];
    uint64_t waiter_count;
    uint64_t last_waiter;      /* the key of the location that was counted last */
    uint64_t late_nanoseconds; /* of all that LATE_WORK was offered */
} site_details;

typedef struct {
    site_details *sites;
    size_t count;
    rf_map positions; /* by kind and node */
} wait_details;

/* Ties are broken, so that the lists do not depend on how the locations are shared out. */
static bool goes_before(const listed_wait *a, const listed_wait *b)
{
    int orders[] = {
        RF_COMPARE(b->seconds, a->seconds),
        RF_COMPARE(a->rank, b->rank),
        RF_COMPARE(a->thread, b->thread),
    };

    for (size_t i = 0; i < RF_COUNT_OF(orders); i++) {
        if (orders[i] != 0) {
            return orders[i] < 0;
        }
    }
    return false;
}

static void offer(site_details *details, list_kind kind, listed_wait item)
{
    shortlist *list = &details->lists[kind];
    size_t at = list->count;

    if (!(item.seconds > 0)) {
        return;
    }
    for (; at > 0 && goes_before(&item, &list->items[at - 1]); at--) {
        list->items[at] = list->items[at - 1];
    }
    list->items[at] = item;
    list->count = RF_MIN(list->count + 1, lists[kind].length);
}

static listed_wait listed(const rf_location *location, const rf_wait *wait)
{
    return (listed_wait){wait->seconds, location->facts.rank, location->facts.thread, *wait};
}

static bool is_cost_of(const rf_wait *wait, const rf_wait_site *site, bool is_long_term)
{
    return rf_wait_is_idle(site->kind) &&
           wait->kind == rf_delay_kind(rf_delays_family_of_wait(site->kind), is_long_term);
}

static void add_late_location(site_details *details, const rf_location *location)
{
    for (size_t i = 0; i < location->waits.count; i++) {
        const rf_wait *wait = &location->waits.items[i];

        if (is_cost_of(wait, &details->site, false)) {
            offer(details, LATE_WORK, listed(location, wait));
            details->late_nanoseconds += rf_wait_nanoseconds(wait);
        } else if (rf_wait_is_idle(wait->kind)) {
            offer(details, LATE_WAITS, listed(location, wait));
        }
    }
}

static void add_wait(site_details *details, listed_wait item)
{
    uint64_t waiter = rf_location_key(item.rank, item.thread);

    details->waiter_count += details->waiter_count == 0 || waiter != details->last_waiter;
    details->last_waiter = waiter;
    offer(details, WAITS, item);
    item.seconds = item.wait.longest_seconds;
    offer(details, LONGEST, item);
}

static void add_location(wait_details *self, const rf_location *location)
{
    for (size_t i = 0; i < location->waits.count; i++) {
        const rf_wait *wait = &location->waits.items[i];
        uint32_t position = rf_map_get(&self->positions, rf_map_pair(wait->kind, wait->node));
        bool is_indirect = rf_wait_is(wait->kind, RF_IS_DELAY) && rf_delay_is_long_term(wait->kind);

        if (position != RF_NONE) {
            add_wait(&self->sites[position], listed(location, wait));
        }
        for (size_t k = 0; is_indirect && k < self->count; k++) {
            if (is_cost_of(wait, &self->sites[k].site, true)) {
                offer(&self->sites[k], ORIGINS, listed(location, wait));
            }
        }
    }
    for (size_t i = 0; i < self->count; i++) {
        rf_cause late = self->sites[i].site.cause;

        if (late.rank == location->facts.rank && late.thread == location->facts.thread) {
            add_late_location(&self->sites[i], location);
        }
    }
}

static void pack_details(const void *state, rf_buffer *out)
{
    const wait_details *self = state;

    rf_buffer_append(out, self->sites, self->count * sizeof *self->sites);
}

static void merge_details(void *state, rf_span packed)
{
    const wait_details *self = state;

    for (size_t i = 0; i < self->count; i++) {
        site_details other;

        rf_unpack(&packed, &other, sizeof other);
        self->sites[i].waiter_count += other.waiter_count;
        self->sites[i].late_nanoseconds += other.late_nanoseconds;
        for (list_kind kind = 0; kind < LIST_COUNT; kind++) {
            for (size_t k = 0; k < other.lists[kind].count; k++) {
                offer(&self->sites[i], kind, other.lists[kind].items[k]);
            }
        }
    }
}

static void put_item(rf_report *report, const wait_details *self, const listed_wait *item,
                     rf_table *table)
{
    const rf_wait *wait = &item->wait;

    rf_table_put_real(table, item->seconds);
    rf_table_put_integer(table, item->rank);
    rf_table_put_integer(table, item->thread);
    rf_call_paths_put_region(report, wait->node, table);
    rf_call_paths_put_callers(&report->summary->profile, wait->node, table);
    rf_table_put_id(table, rf_map_get(&self->positions, rf_map_pair(wait->kind, wait->node)));
    rf_table_put_integer(table, wait->cause.rank);
    rf_table_put_integer(table, wait->cause.thread);
    rf_table_put_real(table, wait->longest_start);
}

/* An item's `own_site` is the row of wait states that it is a part of, if there is one. */
static void add_lists(rf_report *report, const wait_details *self)
{
    static const rf_column columns[] = {
        {"site", RF_COLUMN_INTEGER},       {"list", RF_COLUMN_TEXT},
        {"seconds", RF_COLUMN_REAL},       {"rank", RF_COLUMN_INTEGER},
        {"thread", RF_COLUMN_INTEGER},     {"region", RF_COLUMN_INTEGER},
        {"callers", RF_COLUMN_TEXT},       {"own_site", RF_COLUMN_INTEGER},
        {"cause_rank", RF_COLUMN_INTEGER}, {"cause_thread", RF_COLUMN_INTEGER},
        {"start", RF_COLUMN_REAL},
    };
    rf_table table = rf_table_create("wait_lists", columns, RF_COUNT_OF(columns));

    for (size_t site = 0; site < self->count; site++) {
        for (list_kind kind = 0; kind < LIST_COUNT; kind++) {
            const shortlist *list = &self->sites[site].lists[kind];

            for (size_t i = 0; i < list->count; i++) {
                rf_table_put_size(&table, site);
                rf_table_put_text(&table, lists[kind].name);
                put_item(report, self, &list->items[i], &table);
            }
        }
    }
    rf_page_take_table(&report->page, &table);
}

static void add_sums(rf_report *report, const wait_details *self)
{
    static const rf_column columns[] = {
        {"waiters", RF_COLUMN_INTEGER},
        {"late_work", RF_COLUMN_REAL},
        {"is_corrected", RF_COLUMN_INTEGER},
        {"has_cause", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("wait_sums", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < self->count; i++) {
        rf_cause cause = self->sites[i].site.cause;

        rf_table_put_size(&table, self->sites[i].waiter_count);
        rf_table_put_real(&table, (double)self->sites[i].late_nanoseconds / 1e9);
        rf_table_put_integer(&table, report->summary->profile.trace_stats.has_corrected_waits);
        rf_table_put_integer(&table, rf_location_table_find(&report->summary->location_table,
                                                            cause.rank, cause.thread) >= 0);
    }
    rf_page_take_table(&report->page, &table);
}

void rf_wait_details_add(rf_report *report, const rf_wait_site *sites, size_t count)
{
    wait_details self = {.count = count};
    rf_batches batches = {report->summary, RF_PART_LOCATION_WAITS};

    rf_comm_broadcast(report->comm, 0, &self.count, sizeof self.count);
    if (self.count == 0) {
        return;
    }
    self.sites = rf_allocate_zeroed(self.count, sizeof *self.sites);
    for (size_t i = 0; rf_comm_is_root(report->comm) && i < count; i++) {
        self.sites[i].site = sites[i];
    }
    rf_comm_broadcast(report->comm, 0, self.sites, self.count * sizeof *self.sites);
    for (uint32_t i = 0; i < self.count; i++) {
        rf_map_put(&self.positions, rf_map_pair(self.sites[i].site.kind, self.sites[i].site.node),
                   i);
    }
    for (const rf_profile *batch; (batch = rf_batches_next(&batches));) {
        for (size_t i = 0; i < batch->location_count; i++) {
            add_location(&self, &batch->locations[i]);
        }
    }
    rf_comm_tree_reduce(report->comm, &self, pack_details, merge_details);
    if (rf_comm_is_root(report->comm)) {
        add_lists(report, &self);
        add_sums(report, &self);
    }
    rf_map_release(&self.positions);
    free(self.sites);
}
