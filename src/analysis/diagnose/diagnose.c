#include "analysis/diagnose/diagnose.h"

#include "analysis/diagnose/efficiency.h"
#include "analysis/diagnose/root_causes.h"
#include "analysis/findings/findings.h"
#include "base/memory.h"
#include "base/sort.h"
#include "comm/alltoallv.h"
#include "comm/gather_sorted.h"
#include "comm/partition.h"

#include <math.h>

/* Whole nanoseconds add up to the same in any order. */
typedef struct {
    uint64_t site;
    rf_cause cause;
    uint64_t nanoseconds;
} wait_sum;

static rf_wait_kind kind_of(const wait_sum *sum)
{
    return (rf_wait_kind)(sum->site >> 32);
}

static uint64_t key_of_sum(const void *sum)
{
    return ((const wait_sum *)sum)->site;
}

static int compare_sums(const void *first, const void *second)
{
    const wait_sum *a = first;
    const wait_sum *b = second;
    uint64_t a_culprit = rf_location_key(a->cause.rank, a->cause.thread);
    uint64_t b_culprit = rf_location_key(b->cause.rank, b->cause.thread);

    if (a->site != b->site) {
        return RF_COMPARE(a->site, b->site);
    }
    return a_culprit != b_culprit ? RF_COMPARE(a_culprit, b_culprit)
                                  : RF_COMPARE(a->cause.node, b->cause.node);
}

/* Sorts, and joins those of one site and cause. Returns how many are left. */
static size_t join_sums(rf_buffer *packed)
{
    wait_sum *sums = (wait_sum *)packed->data;
    size_t count = packed->length / sizeof *sums;
    size_t kept = 0;

    rf_sort_by_key(sums, count, sizeof *sums, key_of_sum, compare_sums);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && compare_sums(&sums[kept - 1], &sums[i]) == 0) {
            sums[kept - 1].nanoseconds += sums[i].nanoseconds;
        } else {
            sums[kept++] = sums[i];
        }
    }
    packed->length = kept * sizeof *sums;
    return kept;
}

static void pack_own_sums(const rf_profile *profile, uint64_t *totals, rf_buffer *packed)
{
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_waits *waits = &profile->locations[i].waits;

        for (size_t j = 0; j < waits->count; j++) {
            const rf_wait *wait = &waits->items[j];
            wait_sum sum = {rf_map_pair(wait->kind, wait->node), wait->cause,
                            rf_wait_nanoseconds(wait)};

            totals[wait->kind] += sum.nanoseconds;
            if (!rf_wait_is(wait->kind, RF_IS_DELAY)) {
                rf_buffer_append(packed, &sum, sizeof sum);
            }
        }
    }
    /* The owners join them anyway, so here it pays only if that leaves far fewer to send. */
    if (packed->length / sizeof(wait_sum) > 2 * profile->tree.count) {
        join_sums(packed);
    }
}

static rf_wait_site site_of(const wait_sum *sums, size_t count)
{
    wait_sum largest = {.cause = {-1, -1, RF_NONE}};
    uint64_t total = 0;

    for (size_t i = 0; i < count; i++) {
        total += sums[i].nanoseconds;
        if (sums[i].cause.rank >= 0 && sums[i].nanoseconds > largest.nanoseconds) {
            largest = sums[i];
        }
    }
    return (rf_wait_site){kind_of(sums), (uint32_t)sums->site, (double)total / 1e9, largest.cause,
                          (double)largest.nanoseconds / 1e9};
}

/* Where waits are as measured, the overhead goes back into the time that they are compared with. */
static rf_critical_node critical_node_of(const rf_summary *summary, rf_wait_site site, double idle,
                                         rf_device device, size_t population)
{
    size_t row = site.node - summary->tree.first_row;
    const rf_row_sums *sums = &summary->tree.sums[row];
    double measured =
        rf_distribution_sum(rf_exclusive_of(&summary->tree, row, 0), device) +
        (summary->profile.trace_stats.has_corrected_waits ? 0 : sums->exclusive_overhead);
    double mean = fmax(measured - idle, 0) / (double)population;

    return (rf_critical_node){site.node, (uint32_t)(sums->present - sums->gpu_present),
                              site.seconds, mean, fmax(site.seconds - mean, 0)};
}

static int compare_critical_nodes(const void *first, const void *second)
{
    const rf_critical_node *a = first;
    const rf_critical_node *b = second;

    return a->seconds != b->seconds ? RF_COMPARE(b->seconds, a->seconds)
                                    : RF_COMPARE(a->node, b->node);
}

static uint64_t key_of_critical_node(const void *node)
{
    return rf_sort_descending_key(((const rf_critical_node *)node)->seconds);
}

static int compare_sites(const void *first, const void *second)
{
    const rf_wait_site *a = first;
    const rf_wait_site *b = second;

    return a->seconds != b->seconds
               ? RF_COMPARE(b->seconds, a->seconds)
               : RF_COMPARE(rf_map_pair(a->kind, a->node), rf_map_pair(b->kind, b->node));
}

static uint64_t key_of_site(const void *site)
{
    return rf_sort_descending_key(((const rf_wait_site *)site)->seconds);
}

/* Collective. Each process gets all sums of the nodes whose statistics it has. */
static rf_buffer sort_to_owners(const rf_comm *comm, const rf_statistics *tree, rf_span own)
{
    uint64_t *bounds = rf_comm_offsets(comm, tree->row_count);
    size_t size = rf_comm_size(comm);
    rf_alltoallv alltoallv = rf_alltoallv_create(comm);

    while (own.length > 0) {
        wait_sum sum;

        rf_unpack(&own, &sum, sizeof sum);
        rf_buffer_append(&alltoallv.to[rf_partition_owner(bounds, size, (uint32_t)sum.site)], &sum,
                         sizeof sum);
    }
    rf_span sums = rf_alltoallv_exchange(&alltoallv);
    rf_buffer arrived = {0};

    rf_buffer_append(&arrived, sums.start, sums.length);
    rf_alltoallv_release(&alltoallv);
    free(bounds);
    return arrived;
}

/* Lists the sites of the critical path apart, in the order of their nodes. */
static void pack_sites(const wait_sum *sums, size_t count, rf_buffer *waits, rf_buffer *path)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sums[end].site == sums[first].site) {
            end++;
        }
        rf_wait_site site = site_of(sums + first, end - first);

        rf_buffer_append(site.kind == RF_WAIT_CRITICAL_PATH ? path : waits, &site, sizeof site);
    }
    rf_sort_by_key(waits->data, waits->length / sizeof(rf_wait_site), sizeof(rf_wait_site),
                   key_of_site, compare_sites);
}

/* The path stays with a thread that waits for a lock, so the mean must keep that time too. */
static bool is_off_the_path(rf_wait_kind kind)
{
    return rf_wait_is_idle(kind) && kind != RF_WAIT_OMP_CRITICAL && kind != RF_WAIT_OMP_LOCK;
}

/* The longest first. */
static rf_buffer pack_critical_nodes(const rf_summary *summary, rf_span waits, rf_span path)
{
    size_t first_node = summary->tree.first_row;
    double *idle = rf_allocate_zeroed(summary->tree.row_count, sizeof *idle);
    rf_device device = rf_location_table_main_device(&summary->location_table);
    size_t population = rf_location_table_device_population(&summary->location_table, device);
    rf_buffer packed = {0};
    rf_wait_site site;

    while (waits.length > 0) {
        rf_unpack(&waits, &site, sizeof site);
        idle[site.node - first_node] += is_off_the_path(site.kind) ? site.seconds : 0;
    }
    while (path.length > 0) {
        rf_unpack(&path, &site, sizeof site);
        rf_critical_node node =
            critical_node_of(summary, site, idle[site.node - first_node], device, population);

        rf_buffer_append(&packed, &node, sizeof node);
    }
    rf_sort_by_key(packed.data, packed.length / sizeof(rf_critical_node), sizeof(rf_critical_node),
                   key_of_critical_node, compare_critical_nodes);
    free(idle);
    return packed;
}

/* Collective. */
static void list_sites(const rf_comm *comm, rf_summary *summary, const wait_sum *sums, size_t count)
{
    rf_diagnosis *diagnosis = &summary->diagnosis;
    rf_buffer sites = {0};
    rf_buffer path = {0};

    pack_sites(sums, count, &sites, &path);
    rf_buffer critical =
        pack_critical_nodes(summary, rf_buffer_span(&sites), rf_buffer_span(&path));

    rf_buffer_release(&path);
    rf_gather_sorted(comm, &sites, sizeof *diagnosis->sites, compare_sites);
    rf_gather_sorted(comm, &critical, sizeof *diagnosis->critical, compare_critical_nodes);
    diagnosis->sites = (rf_wait_site *)sites.data;
    diagnosis->site_count = sites.length / sizeof *diagnosis->sites;
    diagnosis->critical = (rf_critical_node *)critical.data;
    diagnosis->critical_count = critical.length / sizeof *diagnosis->critical;
}

/* Collective. */
static void sum_waits(const rf_comm *comm, rf_summary *summary)
{
    uint64_t totals[RF_WAIT_KIND_COUNT] = {0};
    rf_buffer packed = {0};

    pack_own_sums(&summary->profile, totals, &packed);
    rf_comm_sum(comm, totals, RF_WAIT_KIND_COUNT);
    for (size_t kind = 0; kind < RF_WAIT_KIND_COUNT; kind++) {
        summary->diagnosis.wait_seconds[kind] = (double)totals[kind] / 1e9;
    }
    rf_buffer sums = sort_to_owners(comm, &summary->tree, rf_buffer_span(&packed));
    size_t count = join_sums(&sums);

    rf_buffer_release(&packed);
    list_sites(comm, summary, (const wait_sum *)sums.data, count);
    rf_buffer_release(&sums);
}

void rf_diagnose(const rf_comm *comm, rf_summary *summary, rf_predictor *predictor)
{
    rf_threads threads = rf_threads_find(comm, summary);

    rf_diagnosis_release(&summary->diagnosis);
    summary->diagnosis.efficiency = rf_efficiency_of(&threads);
    if (summary->profile.trace_stats.has_waits) {
        sum_waits(comm, summary);
        rf_root_causes_find(comm, &summary->profile, &summary->diagnosis);
    }
    rf_findings_make(comm, summary, &threads, predictor);
    rf_threads_release(&threads);
}
