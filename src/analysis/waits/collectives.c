#include "analysis/waits/collectives.h"

#include "base/memory.h"
#include "base/sort.h"

/* The first few collectives of each communicator are enough to compare the clocks. */
enum { SAMPLED_INSTANCES = 32 };

/* How far apart, at most, the clocks of one guessed group are taken to be: 20 us. */
enum { CLOCK_SLACKS_PER_SECOND = 50000 };

/* Ties go by location, so that the order in which the notes arrived does not matter. */
static int compare_arrivals(const void *first, const void *second)
{
    const rf_match_note *a = first;
    const rf_match_note *b = second;

    return a->enter != b->enter ? RF_COMPARE(a->enter, b->enter)
                                : RF_COMPARE(b->start.location, a->start.location);
}

static const rf_match_note *later_of(const rf_match_note *a, const rf_match_note *b)
{
    return a && compare_arrivals(a, b) >= 0 ? a : b;
}

static void answer(const rf_instance *self, const rf_match_note *member,
                   const rf_match_note *awaited, uint64_t first_end)
{
    if (!awaited) {
        return;
    }
    rf_post_answer(self->journal, self->answers, member, awaited, first_end);
    if (member->done < awaited->enter && !(member->flags & RF_IS_GUESSED)) {
        rf_note_delay(self->evidence, rf_link_between(self->evidence, awaited->rank, member->rank),
                      awaited->enter, member->done);
    }
}

static bool takes_part(const rf_match_note *member)
{
    return member->pattern == RF_PATTERN_BARRIER ||
           member->flags & (RF_SENDS_BYTES | RF_RECEIVES_BYTES);
}

static void sample_clocks(const rf_instance *self)
{
    const rf_match_note *reference = self->members;

    for (size_t i = 0; i < self->count; i++) {
        reference = self->members[i].rank < reference->rank ? &self->members[i] : reference;
    }
    for (size_t i = 0; takes_part(reference) && i < self->count; i++) {
        const rf_match_note *other = &self->members[i];

        if (other != reference && takes_part(other)) {
            rf_note_clock_sample(self->evidence,
                                 (rf_clock_sample){reference->rank, other->rank,
                                                   rf_ticks_between(reference->done, other->done)});
        }
    }
}

static void answer_all_to_all(const rf_instance *self)
{
    const rf_match_note *last = NULL;
    uint64_t first_end = UINT64_MAX;

    for (size_t i = 0; i < self->count; i++) {
        last = later_of(last, &self->members[i]);
        first_end = RF_MIN(first_end, self->members[i].done);
    }
    for (size_t i = 0; i < self->count; i++) {
        if (takes_part(&self->members[i])) {
            answer(self, &self->members[i], last, first_end);
        }
    }
}

static bool is_root(const rf_match_note *member)
{
    return member->rank == member->envelope.peer;
}

static void answer_one_to_all(const rf_instance *self)
{
    const rf_match_note *root = NULL;

    for (size_t i = 0; i < self->count; i++) {
        root = is_root(&self->members[i]) ? later_of(root, &self->members[i]) : root;
    }
    for (size_t i = 0; i < self->count; i++) {
        if (self->members[i].flags & RF_RECEIVES_BYTES) {
            answer(self, &self->members[i], root, 0);
        }
    }
}

static void answer_all_to_one(const rf_instance *self)
{
    const rf_match_note *last = NULL;

    for (size_t i = 0; i < self->count; i++) {
        last = self->members[i].flags & RF_SENDS_BYTES ? later_of(last, &self->members[i]) : last;
    }
    for (size_t i = 0; i < self->count; i++) {
        if (is_root(&self->members[i])) {
            answer(self, &self->members[i], last, 0);
        }
    }
}

static void answer_scan(const rf_instance *self)
{
    const rf_communicator *communicator =
        &self->journal->trace->communicators[self->members->envelope.communicator];
    const rf_match_note *last = NULL;
    rf_map by_rank = {0};

    for (uint32_t i = 0; i < self->count; i++) {
        rf_map_put(&by_rank, (uint64_t)self->members[i].rank, i);
    }
    for (size_t position = 0; position < communicator->member_count; position++) {
        uint32_t i = rf_map_take(&by_rank, (uint64_t)communicator->members[position]);

        if (i != RF_NONE && takes_part(&self->members[i])) {
            last = later_of(last, &self->members[i]);
            answer(self, &self->members[i], last, 0);
        }
    }
    rf_map_release(&by_rank);
}

/* Of members sorted by arrival. */
static size_t last_arrival_by(const rf_instance *self, uint64_t time)
{
    size_t low = 0;

    for (size_t high = self->count - 1; low < high;) {
        size_t middle = (low + high + 1) / 2;

        if (self->members[middle].enter <= time) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

/*
 * Without a record of the communicator, the calls may belong to several disjoint ones. But nobody
 * leaves before the last of its own group has come, so it waited for the last to come before it
 * left.
 */
static void answer_guessed(const rf_instance *self)
{
    uint64_t slack = self->journal->trace->ticks_per_second / CLOCK_SLACKS_PER_SECOND;
    uint64_t *first_ends = rf_allocate(self->count, sizeof *first_ends);
    size_t *awaited = rf_allocate(self->count, sizeof *awaited);

    rf_sort(self->members, self->count, sizeof *self->members, compare_arrivals);
    memset(first_ends, 0xFF, self->count * sizeof *first_ends);
    for (size_t i = 0; i < self->count; i++) {
        awaited[i] = last_arrival_by(self, self->members[i].done + slack);
        first_ends[awaited[i]] = RF_MIN(first_ends[awaited[i]], self->members[i].done);
    }
    for (size_t i = 0; i < self->count; i++) {
        answer(self, &self->members[i], &self->members[awaited[i]], first_ends[awaited[i]]);
    }
    free(first_ends);
    free(awaited);
}

/* Only a damaged trace has members that disagree about the operation. */
static rf_pattern common_pattern(const rf_instance *self)
{
    for (size_t i = 1; i < self->count; i++) {
        if (self->members[i].pattern != self->members->pattern) {
            return RF_PATTERN_NONE;
        }
    }
    return self->members->pattern;
}

void rf_answer_collective(const rf_instance *instance)
{
    rf_pattern pattern = common_pattern(instance);

    if (pattern == RF_PATTERN_FINALIZE) {
        answer_all_to_all(instance);
    } else if (instance->members->flags & RF_IS_GUESSED) {
        answer_guessed(instance);
    } else if (pattern == RF_PATTERN_BARRIER || pattern == RF_PATTERN_NXN) {
        answer_all_to_all(instance);
        if (instance->members->envelope.tag < SAMPLED_INSTANCES) {
            sample_clocks(instance);
        }
    } else if (pattern == RF_PATTERN_ONE_TO_ALL) {
        answer_one_to_all(instance);
    } else if (pattern == RF_PATTERN_ALL_TO_ONE) {
        answer_all_to_one(instance);
    } else if (pattern == RF_PATTERN_SCAN) {
        answer_scan(instance);
    }
}
