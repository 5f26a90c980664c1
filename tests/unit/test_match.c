#include "suites.h"

#include "analysis/waits/match.h"
#include "analysis/waits/match_record.h"
#include "base/memory.h"

/* So many messages need several slices of time. */
enum { RANKS = 3, TAGS = 2, CHANNELS = RANKS * RANKS * TAGS, ENDS_PER_RANK = 4000 };

/* A communication log that the test writes itself, one rank after another. */
typedef struct {
    rf_comm *comm;
    rf_trace trace;
    rf_comm_log log;
    rf_match_counts counts;
} fixture;

static void set_up(fixture *self)
{
    *self = (fixture){rf_comm_create_single(),
                      {.ticks_per_second = 1000, .location_count = RANKS, .own_end = RANKS}};
    self->trace.locations = rf_allocate_zeroed(RANKS, sizeof *self->trace.locations);
    rf_communicator *world =
        rf_trace_add_communicator(&self->trace, "world", RF_COMMUNICATOR_INTRA, RANKS);

    for (int32_t rank = 0; rank < RANKS; rank++) {
        self->trace.locations[rank].rank = rank;
        world->members[rank] = rank;
    }
    self->log = rf_comm_log_create(self->comm, &self->trace);
}

static void tear_down(fixture *self)
{
    rf_comm_log_release(&self->log);
    rf_trace_release(&self->trace);
    rf_comm_destroy(self->comm);
}

/* The entry is a call of its own, and links to itself. */
static void add(fixture *self, size_t rank, rf_comm_entry entry)
{
    rf_comm_log *log = &self->log;
    rf_location_index *index = rf_comm_log_index_of(log, rank);

    if (index->entry_count == 0) {
        index->first_entry = log->entries.count;
    }
    if (log->entries.count % RF_ENTRIES_PER_SAMPLE == 0) {
        RF_RESERVE(log->sampled_times, log->sample_capacity, log->sample_count + 1);
        log->sampled_times[log->sample_count++] = entry.time;
    }
    rf_comm_entry *added = rf_paged_append(&log->entries);

    *added = entry;
    added->leave = entry.time;
    added->node = RF_NONE;
    added->link = index->entry_count++;
    added->flags |= RF_ENDS_CALL;
}

static void match(fixture *self)
{
    rf_clock_evidence evidence = rf_clock_evidence_create(self->trace.ticks_per_second);
    rf_error error;

    ck_assert(rf_match(&self->log, NULL, &self->counts, &evidence, &error));
    rf_clock_evidence_release(&evidence);
}

/* The sends or the receives of one channel, in order. */
typedef struct {
    uint32_t indexes[ENDS_PER_RANK];
    size_t count;
} channel_ends;

static void add_random_ends(fixture *self, channel_ends *sends, channel_ends *receives)
{
    uint64_t seed = 5;

    for (size_t rank = 0; rank < RANKS; rank++) {
        for (uint32_t i = 0; i < ENDS_PER_RANK; i++) {
            bool is_send = random_below(&seed, 2) == 0;
            size_t peer = random_below(&seed, RANKS);
            size_t tag = random_below(&seed, TAGS);
            uint64_t time = 10 * (uint64_t)i + rank;
            channel_ends *ends = is_send ? &sends[(rank * RANKS + peer) * TAGS + tag]
                                         : &receives[(peer * RANKS + rank) * TAGS + tag];

            ends->indexes[ends->count++] = i;
            add(self, rank,
                (rf_comm_entry){time, time, .envelope = {(int32_t)peer, 0, (uint32_t)tag},
                                .kind = is_send ? RF_ENTRY_SEND : RF_ENTRY_RECEIVE,
                                .flags = RF_STARTS_MESSAGE});
        }
    }
}

START_TEST(the_kth_send_of_a_channel_meets_its_kth_receive)
{
    channel_ends *sends = rf_allocate_zeroed(CHANNELS, sizeof *sends);
    channel_ends *receives = rf_allocate_zeroed(CHANNELS, sizeof *receives);
    rf_match_counts wanted = {0};
    fixture self;

    set_up(&self);
    add_random_ends(&self, sends, receives);
    match(&self);
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        size_t sender = channel / TAGS / RANKS;
        size_t pairs = RF_MIN(sends[channel].count, receives[channel].count);

        for (size_t k = 0; k < receives[channel].count; k++) {
            const rf_comm_entry *entry =
                rf_comm_log_entry(&self.log, channel / TAGS % RANKS, receives[channel].indexes[k]);

            ck_assert_int_eq((entry->flags & RF_HAS_PARTNER) != 0, k < pairs);
            ck_assert_int_eq(entry->gap, k < pairs ? RF_GAP_NONE : RF_GAP_UNMATCHED);
            ck_assert(k >= pairs || (entry->partner.location == sender &&
                                     entry->partner.index == sends[channel].indexes[k]));
        }
        wanted.messages += pairs;
        wanted.unmatched_sends += sends[channel].count - pairs;
        wanted.unmatched_receives += receives[channel].count - pairs;
    }
    ck_assert(wanted.unmatched_sends > 0 && wanted.unmatched_receives > 0);
    ck_assert_mem_eq(&self.counts, &wanted, sizeof wanted);
    free(sends);
    free(receives);
    tear_down(&self);
}
END_TEST

START_TEST(each_pattern_waits_for_the_members_that_it_needs)
{
    /* Rank 2 is the root. The ranks begin at 10, 30 and 20, and rank 0 may leave at 25. */
    static const struct {
        rf_pattern pattern;
        uint64_t first_end;
        uint32_t awaited[RANKS];
    } cases[] = {
        {RF_PATTERN_BARRIER, 40, {1, 1, 1}},    {RF_PATTERN_NXN, 40, {1, 1, 1}},
        {RF_PATTERN_ONE_TO_ALL, 25, {2, 2, 2}}, {RF_PATTERN_ALL_TO_ONE, 25, {RF_NONE, RF_NONE, 1}},
        {RF_PATTERN_SCAN, 25, {0, 1, 1}},       {RF_PATTERN_ALLTOALLV, 25, {2, 1, 1}},
    };
    static const uint64_t begins[RANKS] = {10, 30, 20};
    fixture self;

    set_up(&self);
    for (size_t rank = 0; rank < RANKS; rank++) {
        for (size_t i = 0; i < RF_COUNT_OF(cases); i++) {
            add(&self, rank,
                (rf_comm_entry){100 * i + (rank == 0 ? cases[i].first_end : 40),
                                100 * i + begins[rank], .envelope = {2},
                                .kind = RF_ENTRY_COLLECTIVE,
                                .flags = RF_SENDS_BYTES | RF_RECEIVES_BYTES,
                                .pattern = (uint8_t)cases[i].pattern});
        }
    }
    match(&self);
    for (size_t rank = 0; rank < RANKS; rank++) {
        for (uint32_t i = 0; i < RF_COUNT_OF(cases); i++) {
            const rf_comm_entry *entry = rf_comm_log_entry(&self.log, rank, i);

            ck_assert_uint_eq(entry->flags & RF_HAS_PARTNER ? entry->partner.location : RF_NONE,
                              cases[i].awaited[rank]);
            ck_assert_int_eq(entry->gap, RF_GAP_NONE);
        }
    }
    tear_down(&self);
}
END_TEST

START_TEST(collectives_that_disagree_or_lack_a_member_are_marked)
{
    fixture self;

    set_up(&self);
    for (size_t rank = 0; rank < RANKS; rank++) {
        add(&self, rank,
            (rf_comm_entry){9, rank, .kind = RF_ENTRY_COLLECTIVE,
                            .pattern = rank == 1 ? RF_PATTERN_SCAN : RF_PATTERN_BARRIER});
        if (rank < 2) {
            add(&self, rank,
                (rf_comm_entry){19, 10 + rank, .kind = RF_ENTRY_COLLECTIVE,
                                .pattern = RF_PATTERN_BARRIER});
        }
    }
    match(&self);
    ck_assert_uint_eq(self.counts.incomplete_collectives, 1);
    ck_assert(!(rf_comm_log_entry(&self.log, 0, 0)->flags & RF_HAS_PARTNER));
    ck_assert_int_eq(rf_comm_log_entry(&self.log, 0, 0)->gap, RF_GAP_INCOMPLETE);
    ck_assert_int_eq(rf_comm_log_entry(&self.log, 0, 1)->gap, RF_GAP_INCOMPLETE);
    ck_assert_uint_eq(rf_comm_log_entry(&self.log, 0, 1)->partner_enter, 11);
    tear_down(&self);
}
END_TEST

START_TEST(queues_keep_their_order_and_reuse_their_places)
{
    enum { KEYS = 5, LONGEST = 20 };
    rf_queues queues = rf_queues_create();
    uint64_t pushed[KEYS] = {0};
    uint64_t popped[KEYS] = {0};
    uint64_t seed = 2;

    for (size_t step = 0; step < 5000; step++) {
        size_t key = random_below(&seed, KEYS);
        rf_match_record record = {.time = pushed[key]};

        if (pushed[key] - popped[key] < LONGEST && random_below(&seed, 2) == 0) {
            rf_queues_push(&queues, key, &record);
            pushed[key]++;
        } else if (rf_queues_pop(&queues, key, &record)) {
            ck_assert_uint_eq(record.time, popped[key]);
            popped[key]++;
        } else {
            ck_assert_uint_eq(popped[key], pushed[key]);
        }
    }
    ck_assert_uint_le(queues.pool.count, (size_t)KEYS * LONGEST);
    rf_queues_release(&queues);
}
END_TEST

Suite *match_suite(void)
{
    return suite_of("match",
                    (const TTest *[]){the_kth_send_of_a_channel_meets_its_kth_receive,
                                      each_pattern_waits_for_the_members_that_it_needs,
                                      collectives_that_disagree_or_lack_a_member_are_marked,
                                      queues_keep_their_order_and_reuse_their_places, NULL});
}
