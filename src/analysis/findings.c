#include "analysis/findings.h"

#include "analysis/mpi_calls.h"
#include "analysis/slow_ranks.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "base/utf8.h"

#include <math.h>

enum { REGIONS_EXAMINED = 12, RANGES_SHOWN = 6, NAME_WIDTH = 60 };

/* Anything less is taken for noise. Shares are of the run time. */
#define LEAST_SECONDS 1e-3
#define LEAST_SHARE 0.03
#define LEAST_WAIT_SHARE 0.05
#define LEAST_MPI_SHARE 0.2
#define LEAST_RATIO 1.25
#define LEAST_HOST_RATIO 1.1

typedef struct {
    const rf_comm *comm;
    const rf_summary *summary;
    const rf_workers *workers;
    double runtime;
    rf_slow_ranks overall; /* by all their useful time */
    bool is_host_slow;     /* in more than one region */

    /* The first findings are on slow ranks, and later ones leave out what these explain. */
    rf_ranges named[REGIONS_EXAMINED + 1];
    size_t named_count;

    rf_finding *findings;
    size_t count;
    size_t capacity;
} finder;

static bool matters(const finder *self, double seconds, double least_share)
{
    return seconds >= LEAST_SECONDS && seconds >= least_share * self->runtime;
}

/* Takes over the text. */
static void add(finder *self, rf_finding finding, rf_buffer *text)
{
    finding.text = rf_text_format("%s.", rf_buffer_text(text));
    rf_buffer_release(text);
    RF_RESERVE(self->findings, self->capacity, self->count + 1);
    self->findings[self->count++] = finding;
}

static const rf_region *region_of(const finder *self, uint32_t region)
{
    return &self->summary->profile.regions.items[region];
}

static bool is_computation(const finder *self, uint32_t region)
{
    return region_of(self, region)->additive &&
           rf_call_role_of(region_of(self, region)) == RF_CALL_NOT_MPI;
}

/* A long name loses its parameters first. */
static void print_region(const finder *self, uint32_t region, rf_buffer *out)
{
    rf_span name = rf_span_of(region_of(self, region)->name);
    const char *parameters = strchr(name.start, '(');
    size_t shown = rf_utf8_offset(name, NAME_WIDTH);

    if (shown < name.length && parameters && parameters > name.start &&
        parameters < name.start + shown) {
        rf_buffer_print(out, "%.*s(...)", (int)(parameters - name.start), name.start);
    } else {
        rf_buffer_print(out, "%.*s%s", (int)shown, name.start, shown < name.length ? "..." : "");
    }
}

/* With the nearest caller that is the program's own. */
static void print_call(const finder *self, uint32_t node, rf_buffer *out)
{
    const rf_node *nodes = self->summary->profile.tree.nodes;
    uint32_t caller = nodes[node].parent;

    while (caller != RF_NONE && !is_computation(self, nodes[caller].region)) {
        node = caller;
        caller = nodes[caller].parent;
    }
    print_region(self, nodes[node].region, out);
    if (caller != RF_NONE) {
        rf_buffer_append_text(out, " under ");
        print_region(self, nodes[caller].region, out);
    }
}

static void print_ranks(const char *noun, const rf_ranges *ranks, rf_buffer *out)
{
    rf_buffer_print(out, "%s%s ", noun, rf_plural(rf_ranges_size(ranks)));
    rf_ranges_print(ranks, RANGES_SHOWN, out);
    if (ranks->count > RANGES_SHOWN) {
        rf_buffer_print(out, " (%s in all)", rf_label_count((double)rf_ranges_size(ranks)).text);
    }
}

/* With one rank on each host, nothing tells a slow host from a rank with more work. */
static bool blames_hosts(const rf_slow_ranks *slow)
{
    return slow->host_count > 0 && slow->count > slow->host_count;
}

/* Returns the ending of a verb that has them as its subject. */
static const char *print_subject(const rf_slow_ranks *slow, rf_buffer *out)
{
    if (!blames_hosts(slow)) {
        print_ranks("Rank", &slow->ranks, out);
        if (slow->host_count == 1) {
            rf_buffer_print(out, ", alone on host %s,", slow->first_host);
        }
        return slow->count == 1 ? "s" : "";
    }
    rf_buffer_print(out, "Host %s", slow->first_host);
    if (slow->host_count > 1) {
        rf_buffer_print(out, " and %zu more", slow->host_count - 1);
    }
    print_ranks(" (rank", &slow->ranks, out);
    rf_buffer_append_text(out, ")");
    return slow->host_count == 1 ? "s" : "";
}

/* Collective. */
static void print_victims(const finder *self, const rf_slow_ranks *slow, rf_buffer *out)
{
    rf_victims victims = rf_find_victims(self->comm, self->summary, &slow->ranks);
    bool is_alone = rf_ranges_size(&victims.ranks) == 1;
    bool blames_one = slow->count == 1 || slow->host_count == 1;

    if (matters(self, victims.seconds, LEAST_SHARE)) {
        rf_buffer_append_text(out, ", and ");
        if (victims.kind <= RF_WAIT_LATE_RECEIVER) {
            rf_buffer_print(out, "%s neighbour%s", blames_one ? "its" : "their",
                            is_alone ? "" : "s");
            print_ranks(" (rank", &victims.ranks, out);
            rf_buffer_append_text(out, ")");
        } else {
            print_ranks("rank", &victims.ranks, out);
        }
        rf_buffer_print(out, " wait%s for %s, %s in ", is_alone ? "s" : "",
                        blames_one ? "it" : "them", rf_label_seconds(victims.seconds).text);
        print_region(self, victims.region, out);
    }
    rf_ranges_release(&victims.ranks);
}

static int32_t slowest_rank(const finder *self, const rf_slow_ranks *slow)
{
    return self->summary->census.locations[self->workers->locations[slow->slowest]].rank;
}

/* Collective. `region` is RF_NONE for all the time outside MPI. */
static void add_slow_ranks(finder *self, const rf_slow_ranks *slow, uint32_t region, double gain)
{
    const char *kind = region == RF_NONE ? "slow_rank" : "imbalance";
    bool is_comparable = slow->others_mean > slow->mean / 100;
    rf_buffer text = {0};
    const char *ending = print_subject(slow, &text);

    if (is_comparable) {
        rf_buffer_print(&text, " spend%s %.1f times as long", ending,
                        slow->mean / slow->others_mean);
    } else {
        rf_buffer_print(&text, " spend%s %s", ending, rf_label_seconds(slow->mean).text);
    }
    rf_buffer_append_text(&text, region == RF_NONE ? " computing" : " in ");
    if (region != RF_NONE) {
        print_region(self, region, &text);
    }
    if (is_comparable) {
        rf_buffer_print(&text, " as the others (%s against %s)", rf_label_seconds(slow->mean).text,
                        rf_label_seconds(slow->others_mean).text);
    } else {
        rf_buffer_append_text(&text, " (the others next to none)");
    }
    print_victims(self, slow, &text);
    for (size_t i = 0; i < slow->ranks.count; i++) {
        rf_ranges_add(&self->named[self->named_count], slow->ranks.items[i].first,
                      slow->ranks.items[i].last);
    }
    self->named_count++;
    add(self,
        (rf_finding){blames_hosts(slow) ? "slow_host" : kind, NULL, gain, region,
                     slowest_rank(self, slow)},
        &text);
}

static bool stands_out(const rf_slow_ranks *slow)
{
    return slow->count > 0 &&
           slow->mean >= (blames_hosts(slow) ? LEAST_HOST_RATIO : LEAST_RATIO) * slow->others_mean;
}

/*
 * What evening out a region would gain. More work in one region costs nothing where a rank has less
 * in others, so the bound is the lead of the slowest rank's whole useful time.
 */
static double gain_of(const finder *self, const rf_slow_ranks *slow)
{
    const double *useful = self->workers->useful;
    double mean = useful[self->overall.slowest] - self->overall.excess;

    return fmin(slow->excess, useful[slow->slowest] - mean);
}

/* Collective. */
static void examine_region(finder *self, uint32_t region)
{
    double *seconds = rf_workers_time_in(self->comm, self->summary, self->workers, region);
    rf_slow_ranks slow = rf_find_slow_ranks(&self->summary->census, self->workers, seconds);
    double gain = gain_of(self, &slow);

    /* A slow host is slow everywhere, which is worth saying only once. */
    bool is_part_of_host = self->is_host_slow && gain < 0.8 * self->overall.excess &&
                           rf_ranges_contain(&self->overall.ranks, slowest_rank(self, &slow));

    if (stands_out(&slow) && matters(self, gain, LEAST_SHARE) && !is_part_of_host) {
        add_slow_ranks(self, &slow, region, gain);
    }
    rf_ranges_release(&slow.ranks);
    free(seconds);
}

/* Collective. */
static void examine_regions(finder *self)
{
    size_t count = self->summary->profile.regions.count;
    double *excesses = rf_allocate(count, sizeof *excesses);

    for (uint32_t region = 0; region < count; region++) {
        const rf_spread *spread = rf_exclusive_of(&self->summary->regions, region, 0);

        excesses[region] = is_computation(self, region) ? spread->max - spread->mean_all : NAN;
    }
    uint32_t *order = rf_sort_order_highest(excesses, count, REGIONS_EXAMINED);

    for (size_t i = 0; i < RF_MIN(count, REGIONS_EXAMINED); i++) {
        if (matters(self, excesses[order[i]], LEAST_SHARE)) {
            examine_region(self, order[i]);
        }
    }
    free(order);
    free(excesses);
}

/* Collective. The overall finding is for what single regions do not explain. */
static void examine_ranks(finder *self)
{
    const rf_slow_ranks *overall = &self->overall;
    bool is_uneven = stands_out(overall) && matters(self, overall->excess, LEAST_SHARE);
    double explained = 0;

    self->is_host_slow = is_uneven && blames_hosts(overall);
    examine_regions(self);
    for (size_t i = 0; i < self->count; i++) {
        if (rf_ranges_contain(&overall->ranks, self->findings[i].rank)) {
            explained += self->findings[i].seconds;
        }
    }
    if (is_uneven && explained < overall->excess / 2) {
        add_slow_ranks(self, overall, RF_NONE, overall->excess);
    }
}

static bool has_named(const finder *self, uint32_t region)
{
    for (size_t i = 0; i < self->named_count; i++) {
        if (self->findings[i].region == region) {
            return true;
        }
    }
    return false;
}

/* Ranks that were named together with its largest cause are taken to have caused as much. */
static double explained_part(const finder *self, const rf_wait_site *site)
{
    size_t culprits = 0;

    for (size_t i = 0; i < self->named_count; i++) {
        if (rf_ranges_contain(&self->named[i], site->cause.rank)) {
            culprits = RF_MAX(culprits, rf_ranges_size(&self->named[i]));
        }
    }
    return fmin((double)culprits * site->cause_seconds, site->seconds);
}

/* Ranks that take turns at being late have equal totals, so only the critical path shows them. */
static void examine_critical_path(finder *self)
{
    const rf_diagnosis *diagnosis = &self->summary->diagnosis;
    double idle = rf_diagnosis_idle_seconds(diagnosis) / (double)self->workers->count;

    for (size_t i = 0; !self->is_host_slow && i < diagnosis->critical_count; i++) {
        const rf_critical_node *part = &diagnosis->critical[i];

        /* The rest are shorter still. */
        if (!matters(self, part->seconds, LEAST_WAIT_SHARE)) {
            break;
        }
        uint32_t region = self->summary->profile.tree.nodes[part->node].region;

        /* The mean is over all locations; threads that never run this are not kept waiting. */
        double mean = part->mean * (double)self->summary->census.count /
                      (double)RF_MAX(part->present, self->workers->count);
        double gain = fmin(part->seconds - mean, idle);
        rf_buffer text = {0};

        if (matters(self, gain, LEAST_WAIT_SHARE) && part->seconds >= LEAST_RATIO * mean &&
            is_computation(self, region) && !has_named(self, region)) {
            rf_buffer_append_text(&text, "The critical path spends ");
            rf_buffer_print(&text, "%s in ", rf_label_seconds(part->seconds).text);
            print_call(self, part->node, &text);
            rf_buffer_print(&text, ", against a mean of %s: ranks wait while others work there",
                            rf_label_seconds(mean).text);
            add(self, (rf_finding){"critical_path", NULL, gain, region, -1}, &text);
        }
    }
}

static void examine_waits(finder *self)
{
    const rf_diagnosis *diagnosis = &self->summary->diagnosis;

    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const rf_wait_site *site = &diagnosis->sites[i];
        double explained = explained_part(self, site);
        double gain = (site->seconds - explained) / (double)self->summary->census.rank_count;
        int32_t rank = site->cause_seconds > site->seconds / 2 ? site->cause.rank : -1;
        rf_buffer text = {0};

        if (!rf_wait_is_idle(site->kind) || site->kind == RF_WAIT_AT_FINALIZE ||
            !matters(self, gain, LEAST_WAIT_SHARE) || explained > site->seconds / 2) {
            continue;
        }
        rf_buffer_print(&text, "Ranks wait %s in all in ", rf_label_seconds(site->seconds).text);
        print_call(self, site->node, &text);
        rf_buffer_print(&text, " (%s)", rf_wait_kind_label(site->kind));
        if (rank >= 0) {
            rf_buffer_print(&text, ", %.0f%% of it for rank %d",
                            100 * site->cause_seconds / site->seconds, rank);
        }
        add(self,
            (rf_finding){"wait", NULL, gain, self->summary->profile.tree.nodes[site->node].region,
                         rank},
            &text);
    }
}

/*
 * The MPI region with most time, or RF_NONE, and the sum of all. Once a slow rank is known, time in
 * barriers is put down to it.
 */
static uint32_t sum_mpi_regions(const finder *self, double *seconds)
{
    uint32_t heaviest = RF_NONE;
    double most = 0;

    for (uint32_t region = 0; region < self->summary->profile.regions.count; region++) {
        rf_call_role role = rf_call_role_of(region_of(self, region));
        double sum = rf_exclusive_of(&self->summary->regions, region, 0)->sum;

        if (role != RF_CALL_NOT_MPI && role != RF_CALL_INIT && role != RF_CALL_FINALIZE &&
            (role != RF_CALL_BARRIER || self->named_count == 0) && sum > 0) {
            *seconds += sum;
            heaviest = sum > most ? region : heaviest;
            most = fmax(most, sum);
        }
    }
    return heaviest;
}

/* MPI time that neither the slow ranks nor the waits that were found account for. */
static void examine_communication(finder *self)
{
    const rf_diagnosis *diagnosis = &self->summary->diagnosis;
    const rf_efficiency *efficiency = &diagnosis->efficiency;
    double ranks = (double)self->workers->count;
    double idle =
        rf_diagnosis_idle_seconds(diagnosis) - diagnosis->wait_seconds[RF_WAIT_AT_FINALIZE];
    double gains = 0;
    double in_mpi = 0;
    uint32_t region = sum_mpi_regions(self, &in_mpi);

    for (size_t i = 0; i < self->named_count; i++) {
        gains += self->findings[i].seconds;
    }
    double explained = fmax(self->overall.excess, fmax(gains, idle / ranks));
    double gain = fmin(efficiency->runtime - efficiency->useful_mean - explained, in_mpi / ranks);
    rf_buffer text = {0};

    if (efficiency->is_known && region != RF_NONE && matters(self, gain, LEAST_MPI_SHARE)) {
        rf_buffer_print(&text,
                        "Even the busiest rank computes for only %.0f%% of the run; ranks "
                        "communicate longest in ",
                        100 * efficiency->communication);
        print_region(self, region, &text);
        add(self, (rf_finding){"communication", NULL, gain, region, -1}, &text);
    }
}

static int compare_findings(const void *first, const void *second)
{
    const rf_finding *a = first;
    const rf_finding *b = second;

    return a->seconds != b->seconds ? RF_COMPARE(b->seconds, a->seconds) : strcmp(a->text, b->text);
}

void rf_make_findings(const rf_comm *comm, rf_summary *summary, const rf_workers *workers)
{
    bool can_compare = workers->count > 1; /* ranks that were cut ran for different times */
    finder self = {comm, summary, workers,
                   can_compare ? workers->runtime : summary->census.elapsed};

    if (can_compare) {
        self.overall = rf_find_slow_ranks(&summary->census, workers, workers->useful);
        examine_ranks(&self);

        examine_critical_path(&self);
        examine_communication(&self);
    }
    examine_waits(&self);
    rf_sort(self.findings, self.count, sizeof *self.findings, compare_findings);
    while (self.count > (rf_comm_is_first(comm) ? RF_MOST_FINDINGS : 0)) {
        free(self.findings[--self.count].text);
    }
    summary->diagnosis.findings = self.findings;
    summary->diagnosis.finding_count = self.count;
    rf_ranges_release(&self.overall.ranks);
    for (size_t i = 0; i < self.named_count; i++) {
        rf_ranges_release(&self.named[i]);
    }
}
