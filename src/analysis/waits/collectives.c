#include "analysis/waits/collectives.h"

#include "base/memory.h"
#include "base/sort.h"

/* Ties go by location, so that the order in which the notes arrived does not matter. */
static int compare_arrivals(const void *first, const void *second)
{
    const rf_match_record *a = first;
    const rf_match_record *b = second;

    return a->enter != b->enter ? RF_COMPARE(a->enter, b->enter)
                                : RF_COMPARE(b->start.location, a->start.location);
}

static const rf_match_record *later_of(const rf_match_record *a, const rf_match_record *b)
{
    return a && compare_arrivals(a, b) >= 0 ? a : b;
}

/* Only these say anything firm about the clocks, and only these can be repaired. */
static bool binds_clocks(const rf_match_record *member)
{
    return member->flags & RF_IS_ANCHOR && member->pattern != RF_PATTERN_ALLTOALLV;
}

static bool is_sampled(const rf_instance *self)
{
    return rf_clock_evidence_is_sample((uint64_t)self->members->envelope.tag);
}

static void answer(const rf_instance *self, const rf_match_record *member,
                   const rf_match_record *awaited, uint64_t first_end)
{
    if (!awaited) {
        return;
    }
    rf_match_record_post_answer(self->comm_log, self->answers, member, awaited, first_end);
    if ((member->done < awaited->enter || is_sampled(self)) && binds_clocks(member)) {
        rf_clock_evidence_add_delay(
            self->evidence, rf_clock_evidence_link(self->evidence, awaited->rank, member->rank),
            awaited->enter, member->done);
    }
}

static bool takes_part(const rf_match_record *member)
{
    return member->pattern == RF_PATTERN_BARRIER ||
           member->flags & (RF_SENDS_BYTES | RF_RECEIVES_BYTES);
}

static void sample_clocks(const rf_instance *self)
{
    for (size_t i = 0; i < self->count; i++) {
        const rf_match_record *member = &self->members[i];
        uint64_t id = rf_map_pair(member->envelope.communicator, (uint32_t)member->envelope.tag);

        if (takes_part(member)) {
            rf_clock_evidence_add_sample(
                self->evidence, (rf_clock_sample){id, member->rank, member->enter, member->done});
        }
    }
}

static void answer_all_to_all(const rf_instance *self)
{
    const rf_match_record *last = NULL;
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

static bool is_root(const rf_match_record *member)
{
    return member->rank == member->envelope.peer;
}

static void answer_one_to_all(const rf_instance *self)
{
    const rf_match_record *root = NULL;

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
    const rf_match_record *last = NULL;
    const rf_match_record *root = NULL;

    for (size_t i = 0; i < self->count; i++) {
        last = self->members[i].flags & RF_SENDS_BYTES ? later_of(last, &self->members[i]) : last;
        root = is_root(&self->members[i]) ? later_of(root, &self->members[i]) : root;
    }
    for (size_t i = 0; i < self->count; i++) {
        if (is_root(&self->members[i])) {
            answer(self, &self->members[i], last, 0);
        } else if (root && self->members[i].flags & RF_SENDS_BYTES) {
            rf_match_record_add_dependency(self->comm_log, root, &self->members[i], false);
        }
    }
}

static void answer_scan(const rf_instance *self)
{
    const rf_communicator *communicator =
        &self->comm_log->trace->communicators[self->members->envelope.communicator];
    const rf_match_record *last = NULL;
    const rf_match_record *previous = NULL;
    rf_map by_rank = {0};

    for (uint32_t i = 0; i < self->count; i++) {
        rf_map_put(&by_rank, (uint64_t)self->members[i].rank, i);
    }
    for (size_t position = 0; position < communicator->member_count; position++) {
        uint32_t i = rf_map_take(&by_rank, (uint64_t)communicator->members[position]);

        if (i != RF_NONE && takes_part(&self->members[i])) {
            last = later_of(last, &self->members[i]);
            answer(self, &self->members[i], last, 0);
            if (previous) {
                rf_match_record_add_dependency(self->comm_log, &self->members[i], previous, true);
            }
            previous = &self->members[i];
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
 * left. The same goes for Alltoallv, whose bytes do not tell whom a member needs.
 */
static void answer_by_arrival(const rf_instance *self, uint64_t slack)
{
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

/* A fence need not block. If a member left before the last one came, nobody was held. */
static void answer_on_window(const rf_instance *self)
{
    const rf_match_record *last = NULL;
    uint64_t first_begin = UINT64_MAX;
    uint64_t first_end = UINT64_MAX;

    for (size_t i = 0; i < self->count; i++) {
        last = later_of(last, &self->members[i]);
        first_begin = RF_MIN(first_begin, self->members[i].enter);
        first_end = RF_MIN(first_end, self->members[i].done);
    }
    uint64_t latest = rf_comm_log_latest_cause(self->comm_log, first_begin, first_end);

    for (size_t i = 0; i < self->count && last->enter <= latest; i++) {
        answer(self, &self->members[i], last, first_end);
    }
}

void rf_collectives_mark_incomplete(const rf_instance *instance)
{
    for (size_t i = 0; i < instance->count; i++) {
        rf_match_record_post_gap(instance->comm_log, instance->answers, &instance->members[i],
                                 RF_GAP_INCOMPLETE);
    }
}

/* Only a damaged trace has members that disagree about the operation. */
static rf_pattern common_pattern(const rf_instance *self)
{
    for (size_t i = 1; i < self->count; i++) {
        if (self->members[i].pattern != self->members->pattern ||
            self->members[i].kind != self->members->kind) {
            return RF_PATTERN_NONE;
        }
    }
    return self->members->pattern;
}

void rf_collectives_answer(const rf_instance *instance)
{
    rf_pattern pattern = common_pattern(instance);

    if (pattern == RF_PATTERN_FINALIZE) {
        answer_all_to_all(instance);
    } else if (instance->members->flags & RF_IS_GUESSED) {
        answer_by_arrival(instance, rf_comm_log_clock_slack(instance->comm_log));
    } else if (pattern == RF_PATTERN_ALLTOALLV) {
        answer_by_arrival(instance, 0);
    } else if (rf_comm_log_is_on_window(pattern)) {
        answer_on_window(instance);
    } else if (pattern == RF_PATTERN_BARRIER || pattern == RF_PATTERN_NXN) {
        answer_all_to_all(instance);
        if (is_sampled(instance) && binds_clocks(instance->members)) {
            sample_clocks(instance);
        }
    } else if (pattern == RF_PATTERN_ONE_TO_ALL) {
        answer_one_to_all(instance);
    } else if (pattern == RF_PATTERN_ALL_TO_ONE) {
        answer_all_to_one(instance);
    } else if (pattern == RF_PATTERN_SCAN) {
        answer_scan(instance);
    } else {
        rf_collectives_mark_incomplete(instance);
    }
}
