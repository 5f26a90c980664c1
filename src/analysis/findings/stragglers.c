#include "analysis/findings/stragglers.h"

#include "analysis/findings/phrases.h"
#include "base/units.h"
#include "model/gpu_regions.h"
#include "model/selection_record.h"

#include <math.h>

/* A straggler causes this many times as much waiting as the other ranks do. */
#define MIN_BLAME_RATIO 2.0

/* A difference is named as a cause if it amounts to this share of the lateness. */
#define MIN_EXPLAINED 0.25

/* A region that has this share of the largest excess is preferred if it is narrower. */
#define NEARLY_ALL 0.75

/* So many may each have a cause of their own; more are examined together. */
enum { MAX_SINGLE_STRAGGLERS = 3 };

/* The mean seconds of a straggler, and of another rank. */
typedef struct {
    double own;
    double others;
} contrast;

typedef struct {
    rf_finder *finder;
    const rf_straggler *rows;
    size_t count;

    const rf_ranges *ranks; /* of the stragglers that are being examined */
    size_t size;
    rf_straggler sum;      /* over the stragglers */
    uint64_t *nanoseconds; /* their inclusive time, by region and then device */
    const char *owner;     /* "its" or "their" */
} inquiry;

static double excess_of(contrast seconds)
{
    return seconds.own - seconds.others;
}

static bool explains(const inquiry *self, contrast seconds)
{
    return excess_of(seconds) * (double)self->size >= MIN_EXPLAINED * self->sum.late;
}

/* The ranks that cause far more waiting than the rest, if they are few. */
static rf_ranges find_stragglers(const rf_straggler *rows, size_t count)
{
    double *caused = rf_allocate(count, sizeof *caused);
    int32_t *ranks = rf_allocate(count, sizeof *ranks);

    for (size_t i = 0; i < count; i++) {
        caused[i] = rows[i].caused;
        ranks[i] = rows[i].key.rank;
    }
    rf_outliers slow = count > 1 ? rf_outliers_find(caused, ranks, count) : (rf_outliers){0};

    if (!rf_outliers_stand_out(&slow, MIN_BLAME_RATIO, 0) || slow.count > slow.other_count) {
        rf_ranges_release(&slow.numbers);
    }
    free(caused);
    free(ranks);
    return slow.numbers;
}

static void sum_rows(inquiry *self)
{
    double most = -1;

    for (size_t i = 0; i < self->count; i++) {
        const rf_straggler *row = &self->rows[i];

        if (rf_ranges_contain(self->ranks, row->key.rank)) {
            self->sum.key = row->caused > most ? row->key : self->sum.key;
            most = fmax(most, row->caused);
            self->sum.matched += row->matched;
            self->sum.last += row->last;
            self->sum.caused += row->caused;
            self->sum.late += row->late;
            self->sum.first_late += row->first_late;
        }
    }
}

/* Collective. */
static void sum_regions(inquiry *self)
{
    const rf_comm *comm = self->finder->comm;
    const rf_profile *profile = &self->finder->summary->profile;
    size_t count = profile->regions.count * RF_DEVICE_COUNT;

    self->nanoseconds = rf_allocate_zeroed(count, sizeof *self->nanoseconds);
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        size_t entries =
            rf_ranges_contain(self->ranks, location->facts.rank) ? location->flat.count : 0;

        for (size_t entry = 0; entry < entries; entry++) {
            double seconds = rf_values_cells(&location->flat, entry)[RF_INCLUSIVE(0)];

            self->nanoseconds[(size_t)location->flat.index[entry] * RF_DEVICE_COUNT +
                              rf_location_kind_device(location->facts.kind)] +=
                (uint64_t)fmin(fmax(round(seconds * 1e9), 0), 0x1p62);
        }
    }
    rf_comm_sum(comm, self->nanoseconds, count);
}

static contrast contrast_in(const inquiry *self, uint32_t region, rf_device device)
{
    const rf_summary *summary = self->finder->summary;
    double own = (double)self->nanoseconds[(size_t)region * RF_DEVICE_COUNT + device] / 1e9;
    double all = rf_distribution_sum(rf_inclusive_of(&summary->regions, region, 0), device);

    return (contrast){own / (double)self->size,
                      fmax(all - own, 0) /
                          (double)(summary->location_table.rank_count - self->size)};
}

/* The narrowest region that holds nearly as much of the stragglers' excess as any, or RF_NONE. */
static uint32_t find_slow_region(const inquiry *self, rf_device device)
{
    const rf_regions *regions = &self->finder->summary->profile.regions;
    double *excesses = rf_allocate_zeroed(regions->count, sizeof *excesses);
    double largest = 0;
    uint32_t found = RF_NONE;

    for (uint32_t region = 0; region < regions->count; region++) {
        contrast seconds = contrast_in(self, region, device);

        if (seconds.own >= RF_MIN_RATIO * seconds.others && explains(self, seconds) &&
            !rf_gpu_regions_is_waiting(&regions->items[region])) {
            excesses[region] = excess_of(seconds);
            largest = fmax(largest, excesses[region]);
        }
    }
    for (uint32_t region = 0; largest > 0 && region < regions->count; region++) {
        if (excesses[region] >= NEARLY_ALL * largest &&
            (found == RF_NONE ||
             contrast_in(self, region, device).own < contrast_in(self, found, device).own)) {
            found = region;
        }
    }
    free(excesses);
    return found;
}

/* Compares one member of a table's rows. Both sides are 0 unless both have rows. */
static contrast contrast_of(const inquiry *self, rf_rank_table table, size_t offset)
{
    const rf_rank_tables *tables = &self->finder->summary->profile.by_rank;
    double sums[2] = {0};
    double counts[2] = {0};

    for (size_t row = 0; row < rf_rank_tables_count(tables, table); row++) {
        const rf_rank_key *key = rf_rank_tables_key(tables, table, row);
        bool is_own = rf_ranges_contain(self->ranks, key->rank);

        sums[is_own] += *(const double *)((const char *)key + offset);
        counts[is_own]++;
    }
    return counts[0] > 0 && counts[1] > 0 ? (contrast){sums[1] / counts[1], sums[0] / counts[0]}
                                          : (contrast){0};
}

static void print_contrast(contrast seconds, rf_buffer *out)
{
    rf_buffer_print(out, " for %s, against %s on the other ranks",
                    rf_units_label_seconds(seconds.own).text,
                    rf_units_label_seconds(seconds.others).text);
}

static void print_region(const inquiry *self, rf_device device, rf_draft *draft)
{
    rf_phrase_region(&self->finder->workload, draft->region, &draft->text);
    print_contrast(contrast_in(self, draft->region, device), &draft->text);
}

/* A slow host delays a kernel only if the GPU runs out of work. */
static void print_cause(const inquiry *self, rf_draft *draft)
{
    bool has_gpus = rf_rank_tables_count(&self->finder->summary->profile.by_rank, RF_TABLE_GPU) > 0;
    contrast compute = contrast_of(self, RF_TABLE_GPU, offsetof(rf_gpu_breakdown, compute));
    contrast starved = contrast_of(self, RF_TABLE_GPU, offsetof(rf_gpu_breakdown, starved));
    contrast start = contrast_of(self, RF_TABLE_STRAGGLERS, offsetof(rf_straggler, start));
    double first_late = self->sum.first_late;

    if (2 * first_late >= self->sum.late &&
        2 * excess_of(start) * (double)self->size >= first_late) {
        rf_buffer_print(&draft->text,
                        ". %.0f%% of that is at %s first collective: %s trace starts %s after the "
                        "others' on average, so the cause lies before what was recorded",
                        rf_units_percent(first_late, self->sum.late), self->owner, self->owner,
                        rf_units_label_seconds(excess_of(start)).text);
    } else if (explains(self, compute) && excess_of(compute) >= excess_of(starved)) {
        draft->region = find_slow_region(self, RF_DEVICE_GPU);
        rf_buffer_print(&draft->text, ". Meanwhile %s GPU computes", self->owner);
        print_contrast(compute, &draft->text);
        if (draft->region != RF_NONE) {
            rf_buffer_append_text(&draft->text, "; it runs ");
            print_region(self, RF_DEVICE_GPU, draft);
        }
    } else if (!has_gpus || explains(self, starved)) {
        draft->region = find_slow_region(self, RF_DEVICE_CPU);
        if (has_gpus) {
            rf_buffer_print(&draft->text, ". Meanwhile %s GPU idles for its host", self->owner);
            print_contrast(starved, &draft->text);
        }
        if (draft->region != RF_NONE) {
            rf_buffer_print(&draft->text, "%s %s in ", has_gpus ? ";" : ".",
                            has_gpus          ? "the host is"
                            : self->size == 1 ? "It is"
                                              : "They are");
            print_region(self, RF_DEVICE_CPU, draft);
        }
    }
}

/* Its totals are of fewer steps than the others', so they do not compare. */
static bool has_cut_location(const rf_location_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        if (!table->locations[i].complete) {
            return true;
        }
    }
    return false;
}

static void add_stragglers(inquiry *self, double waiting)
{
    bool is_one = self->size == 1;
    rf_draft *draft = rf_finder_add(self->finder, "straggler",
                                    fmin(self->sum.late, self->finder->workload.runtime), RF_NONE,
                                    self->sum.key.rank);

    rf_phrase_numbers("Rank", self->ranks, &draft->text);
    if (is_one) {
        rf_buffer_print(&draft->text, " is the last to reach %s of its %s collective%s, and causes",
                        rf_units_label_count((double)self->sum.last).text,
                        rf_units_label_count((double)self->sum.matched).text,
                        rf_plural(self->sum.matched));
    } else {
        rf_buffer_print(&draft->text, " are the last to reach %s collectives, and cause",
                        rf_units_label_count((double)self->sum.last).text);
    }
    rf_buffer_print(&draft->text, " %s of ", rf_units_label_seconds(self->sum.caused).text);
    if (rf_selection_record_lacks(&self->finder->summary->profile, RF_LACKS_REST)) {
        rf_buffer_append_text(&draft->text, "waiting in collectives, on any of the run's ranks");
    } else {
        rf_buffer_print(&draft->text, "the %s that all traced ranks wait in collectives",
                        rf_units_label_seconds(waiting).text);
    }
    if (!has_cut_location(&self->finder->summary->location_table)) {
        print_cause(self, draft);
    }
}

/* Collective. Returns whether it has added a draft. */
static bool examine_ranks(inquiry self, const rf_ranges *ranks, double waiting)
{
    self.ranks = ranks;
    self.size = rf_ranges_size(ranks);
    self.owner = self.size == 1 ? "its" : "their";
    sum_rows(&self);
    sum_regions(&self);
    bool matters = rf_finder_matters(self.finder, self.sum.late, RF_MIN_WAIT_SHARE);

    if (matters) {
        add_stragglers(&self, waiting);
    }
    free(self.nanoseconds);
    return matters;
}

static void add_general_waiting(const inquiry *self, double waiting)
{
    double longest = 0;
    double caused = 0;

    for (size_t i = 0; i < self->count; i++) {
        caused += self->rows[i].caused;
        longest = fmax(longest, self->rows[i].waited);
    }
    rf_draft *draft = rf_finder_add(self->finder, "group_waits",
                                    fmin(longest, self->finder->workload.runtime), RF_NONE, -1);

    draft->is_generic = true;
    rf_buffer_print(&draft->text, "The mean rank waits %s in collectives",
                    rf_units_label_seconds(waiting / (double)self->count).text);
    if (!rf_selection_record_lacks(&self->finder->summary->profile, RF_LACKS_REST)) {
        rf_buffer_append_text(&draft->text, " for whichever comes last, and no one rank stands "
                                            "out (--view stragglers)");
    } else {
        rf_buffer_append_text(&draft->text, caused < waiting / 2
                                                ? ", mostly for ranks that the selection leaves out"
                                                : " for whichever comes last");
        rf_buffer_append_text(&draft->text, " (--view causes)");
    }
}

void rf_stragglers_examine(rf_finder *finder)
{
    const rf_rank_tables *tables = &finder->summary->profile.by_rank;
    inquiry self = {finder, rf_rank_tables_rows(tables, RF_TABLE_STRAGGLERS),
                    rf_rank_tables_count(tables, RF_TABLE_STRAGGLERS)};
    rf_ranges found = find_stragglers(self.rows, self.count);
    rf_buffer packed = rf_buffer_adopt(found.items, found.count * sizeof *found.items);
    double waiting = 0;
    bool has_draft = false;

    for (size_t i = 0; i < self.count; i++) {
        waiting += self.rows[i].waited;
    }
    rf_comm_broadcast_buffer(finder->comm, 0, &packed);
    rf_ranges all = {(rf_range *)packed.data, packed.length / sizeof(rf_range)};
    bool are_many = rf_ranges_size(&all) > MAX_SINGLE_STRAGGLERS;

    for (size_t i = 0; !are_many && i < all.count; i++) {
        for (int64_t rank = all.items[i].first; rank <= all.items[i].last; rank++) {
            rf_range one = {(int32_t)rank, (int32_t)rank};

            has_draft |= examine_ranks(self, &(rf_ranges){&one, 1}, waiting);
        }
    }
    has_draft |= are_many && examine_ranks(self, &all, waiting);
    if (!has_draft && self.count > 0 &&
        rf_finder_matters(finder, waiting / (double)self.count, RF_MIN_WAIT_SHARE)) {
        add_general_waiting(&self, waiting);
    }
    rf_buffer_release(&packed);
}
