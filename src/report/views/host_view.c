/*
 * All ranks of an MPI run take about as long, since they wait for the slowest. So hosts are
 * compared by their ranks' work, which leaves out MPI, OpenMP and idling.
 */
#include "report/views/host_view.h"

#include "analysis/activity/activity.h"
#include "base/sort.h"
#include "base/units.h"
#include "model/averaged_ranks.h"
#include "model/batches.h"
#include "model/selection_record.h"
#include "report/views/distribution_columns.h"
#include "report/views/metric_columns.h"

#include <math.h>

enum { RANGES_SHOWN = 6 };

/* Of one location. */
typedef struct {
    double work;
    double mpi;
} effort;

typedef struct {
    rf_ranges ranks;
    size_t location_count;
    double elapsed;
    size_t compared; /* the ranks that are whole and run the main program */
    effort sums;     /* over those */
    double most_work;
    int64_t top_rank;
} host;

typedef struct {
    const rf_view_request *request;
    rf_device device;
    const effort *efforts;               /* by location */
    const rf_metric_sums *location_sums; /* likewise, a row each */
    rf_strings names;
    host *hosts;          /* by the id of the name */
    rf_metric_sums *sums; /* likewise, a row each */
} host_table;

static effort effort_of(const rf_view_request *request, const rf_location *location,
                        const rf_activities *activities, const bool *additive)
{
    const rf_values *values = &location->tree;
    effort sums = {0};
    bool has_value = false;

    for (size_t entry = 0; entry < values->count; entry++) {
        uint32_t node = values->index[entry];
        rf_activity activity = rf_activity_on(activities->nodes[node], location->facts.kind);
        double value = rf_values_cells(values, entry)[RF_EXCLUSIVE(request->metric)];

        if (additive[node] && !isnan(value)) {
            sums.work += activity == RF_ACTIVITY_USEFUL ? value : 0;
            sums.mpi += activity == RF_ACTIVITY_MPI ? value : 0;
            has_value = true;
        }
    }
    return has_value ? sums : (effort){NAN, NAN};
}

static bool can_tell_work(const rf_view_request *request)
{
    return rf_metric_is_sum(rf_view_metric(request)) &&
           !rf_selection_record_lacks(&request->summary->profile, RF_LACKS_ACTIVITIES);
}

/* Collective. The first process gets the effort of each location. */
static rf_buffer gather_efforts(const rf_view_request *request)
{
    const rf_profile *profile = &request->summary->profile;
    size_t cell = RF_EXCLUSIVE(request->metric);
    rf_batches batches = {request->summary, RF_PART_TREE_VALUES, &cell, 1};
    rf_activities activities = rf_activities_of(profile);
    bool *additive = rf_tree_additive(&profile->tree, &profile->regions);
    bool is_known = can_tell_work(request);
    rf_buffer efforts = {0};

    for (const rf_profile *batch; (batch = rf_batches_next(&batches));) {
        for (size_t i = 0; i < batch->location_count; i++) {
            effort own = is_known ? effort_of(request, &batch->locations[i], &activities, additive)
                                  : (effort){NAN, NAN};

            rf_buffer_append(&efforts, &own, sizeof own);
        }
    }
    rf_activities_release(&activities);
    free(additive);
    rf_comm_gather(request->comm, &efforts);
    return efforts;
}

static size_t row_bytes(const rf_view_request *request)
{
    return rf_metric_columns_width(request) * sizeof(rf_metric_sums);
}

/* Collective. The first process gets a row of sums for each location. */
static rf_buffer gather_sums(const rf_view_request *request)
{
    rf_batches batches = {request->summary, RF_PART_FLAT_VALUES};
    rf_buffer sums = {0};

    for (const rf_profile *batch; (batch = rf_batches_next(&batches));) {
        for (size_t i = 0; i < batch->location_count; i++) {
            rf_metric_columns_sum_location(request, &batch->locations[i],
                                           rf_buffer_extend(&sums, row_bytes(request)));
        }
    }
    rf_comm_gather(request->comm, &sums);
    return sums;
}

/* A rank's work and its time in MPI are each those of the location that has the most. */
static void add_rank(host_table *self, size_t first, size_t end)
{
    const rf_location_facts *all = self->request->summary->location_table.locations;
    size_t width = rf_metric_columns_width(self->request);
    effort most = {NAN, NAN};
    bool is_compared = true;
    uint32_t id = RF_NONE;

    for (size_t i = first; i < end; i++) {
        if (all[i].kind == RF_LOCATION_METRICS ||
            rf_location_kind_device(all[i].kind) != self->device) {
            continue;
        }
        id = id != RF_NONE ? id : rf_strings_add(&self->names, rf_span_of(all[i].host));
        host *own = &self->hosts[id];

        own->elapsed = fmax(own->location_count++ > 0 ? own->elapsed : NAN, all[i].elapsed);
        rf_ranges_add(&own->ranks, all[i].rank, all[i].rank);
        rf_metric_columns_merge(self->request, self->location_sums + i * width,
                                self->sums + id * width);
        most =
            (effort){fmax(most.work, self->efforts[i].work), fmax(most.mpi, self->efforts[i].mpi)};
        is_compared &= all[i].complete && !all[i].other_program;
    }
    if (is_compared && !isnan(most.work)) {
        host *own = &self->hosts[id];

        if (own->compared++ == 0 || most.work > own->most_work) {
            own->most_work = most.work;
            own->top_rank = all[first].rank;
        }
        own->sums.work += most.work;
        own->sums.mpi += most.mpi;
    }
}

static double mean_of(const host *own, double sum)
{
    return own->compared > 0 ? sum / (double)own->compared : NAN;
}

/* Of two in the middle it is the lower, so that the slower of two hosts shows its whole excess. */
static double median_work(const host_table *self)
{
    double *works = rf_allocate(self->names.count, sizeof *works);
    double median = NAN;
    size_t count = 0;

    for (size_t id = 0; id < self->names.count; id++) {
        if (self->hosts[id].compared > 0 && self->names.items[id].length > 0) {
            works[count++] = mean_of(&self->hosts[id], self->hosts[id].sums.work);
        }
    }
    if (count > 1) {
        rf_select(works, count, (count - 1) / 2);
        median = works[(count - 1) / 2];
    }
    free(works);
    return median;
}

static void put_hosts(const host_table *self, rf_table *table)
{
    const rf_view_request *request = self->request;
    double total = rf_summary_device_total(request->summary, request->metric, self->device);
    double median = median_work(self);
    rf_buffer ranks = {0};

    for (size_t id = 0; id < self->names.count; id++) {
        const host *own = &self->hosts[id];
        const rf_metric_sums *sums = self->sums + id * rf_metric_columns_width(request);
        double exclusive = rf_metric_columns_value(request, sums->exclusive);
        double work = mean_of(own, own->sums.work);

        ranks.length = 0;
        rf_ranges_print(&own->ranks, request->is_human_readable ? RANGES_SHOWN : SIZE_MAX, &ranks);
        rf_table_put_text(table, self->names.items[id].start);
        rf_table_put_text(table, rf_buffer_text(&ranks));
        rf_table_put_size(table, rf_ranges_size(&own->ranks));
        rf_table_put_size(table, own->location_count);
        rf_table_put_real(table, own->elapsed);
        rf_table_put_real(table, exclusive);
        rf_table_put_real(table, rf_units_percent(exclusive, total));
        rf_table_put_real(table, work);
        rf_table_put_real(table, median > 0 ? work / median : NAN);
        rf_table_put_real(table, own->compared > 0 ? own->most_work : NAN);
        rf_table_put_integer(table, own->compared > 0 ? own->top_rank : -1);
        rf_table_put_real(table, mean_of(own, own->sums.mpi));
        rf_table_lend_text(table, rf_device_name(self->device));
        rf_metric_columns_put(request, sums, table);
    }
    rf_buffer_release(&ranks);
}

static void add_rows(const rf_view_request *request, const effort *efforts,
                     const rf_metric_sums *location_sums, rf_table *table)
{
    const rf_location_table *locations = &request->summary->location_table;
    size_t most = locations->hosts.count + 1;
    host_table self = {
        .request = request,
        .device = request->is_split ? request->device : rf_location_table_main_device(locations),
        .efforts = efforts,
        .location_sums = location_sums,
        .hosts = rf_allocate_zeroed(most, sizeof *self.hosts),
        .sums = rf_allocate_zeroed(most, row_bytes(request)),
    };

    for (size_t first = 0, end; first < locations->count; first = end) {
        end = rf_location_table_rank_end(locations, first);
        add_rank(&self, first, end);
    }
    put_hosts(&self, table);
    for (size_t id = 0; id < self.names.count; id++) {
        rf_ranges_release(&self.hosts[id].ranks);
    }
    rf_strings_release(&self.names);
    free(self.hosts);
    free(self.sums);
}

static rf_table build_hosts(const rf_view_request *request)
{
    const char *unit = rf_view_unit(request);
    const rf_column columns[] = {
        {"host", RF_COLUMN_TEXT},          {"ranks", RF_COLUMN_TEXT},
        {"size", RF_COLUMN_INTEGER},       {"locations", RF_COLUMN_INTEGER},
        {"elapsed", RF_COLUMN_REAL, "s"},  {"exclusive", RF_COLUMN_REAL, unit},
        {"percent", RF_COLUMN_REAL, "%"},  {"work", RF_COLUMN_REAL, unit},
        {"relative", RF_COLUMN_REAL, "x"}, {"work_max", RF_COLUMN_REAL, unit},
        {"top_rank", RF_COLUMN_INTEGER},   {"mpi", RF_COLUMN_REAL, unit},
        {"device", RF_COLUMN_TEXT},
    };
    rf_table table = rf_table_create("hosts", columns, RF_COUNT_OF(columns));
    size_t count = request->summary->location_table.count;
    rf_buffer efforts = gather_efforts(request);
    rf_buffer sums = gather_sums(request);

    rf_metric_columns_add(request, &table);
    /* Damage may have ended a walk early, which the caller reports. */
    if (rf_comm_is_root(request->comm) && efforts.length == count * sizeof(effort) &&
        sums.length == count * row_bytes(request)) {
        add_rows(request, (const effort *)efforts.data, (const rf_metric_sums *)sums.data, &table);
    }
    rf_buffer_release(&efforts);
    rf_buffer_release(&sums);
    return table;
}

static void introduce_hosts(const rf_view_request *request, rf_buffer *out)
{
    if (can_tell_work(request)) {
        rf_buffer_append_text(
            out, "Work is the mean rank's value outside MPI, OpenMP and idling, on its "
                 "busiest thread or stream; relative compares it with the median host's.\n");
    }
}

static const char *lacks_hosts(const rf_summary *summary)
{
    if (rf_averaged_ranks_of(&summary->profile) > 0) {
        return "each rank's own values, and this run has only their mean";
    }
    for (size_t i = 0; i < summary->location_table.count; i++) {
        if (*summary->location_table.locations[i].host) {
            return NULL;
        }
    }
    return "the names of hosts, which this input does not record";
}

const rf_view rf_view_hosts = {
    .name = "hosts",
    .description = "each host with its ranks, and how their work compares with the others'",
    .build = build_hosts,
    .is_collective = true,
    .has_devices = true,
    .lacks = lacks_hosts,
    .introduce = introduce_hosts,
    .default_sort = "work",
    .summed = (const char *const[]){"size", "locations", "exclusive", "percent", NULL},
    .human_columns =
        (const char *const[]){"device", "host", "size", "elapsed", "exclusive", "work", "relative",
                              "work_max", "top_rank", "mpi", "ranks", NULL},
};
