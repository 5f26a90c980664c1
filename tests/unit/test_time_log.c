#include "suites.h"

#include "analysis/waits/time_log.h"
#include "analysis/waits/time_log_writer.h"
#include "base/memory.h"

enum { BATCH_COUNT = 200, STEP_COUNT = 100 };

/* On both sides of what a line of one word holds. */
static const uint32_t nodes[] = {0, 1, 8191, 8192, RF_NONE};
static const uint64_t lengths[] = {0, 1, 262143, 262144, UINT64_C(1) << 33};

enum { NODE_COUNT = RF_COUNT_OF(nodes) - 1, TREE_SIZE = 8193 };

typedef struct {
    uint64_t time_log_end;
    uint64_t ticks[NODE_COUNT + 1]; /* since the start */
} cut;

typedef struct {
    rf_time_log_writer keeper;
    uint64_t seed;
    uint64_t now;
    cut next;
    rf_buffer cuts;
} trial;

static void add_cut(trial *self, uint64_t time_log_end)
{
    self->next.time_log_end = time_log_end;
    rf_buffer_append(&self->cuts, &self->next, sizeof self->next);
}

static void book_batch(trial *self, double share_of_cuts)
{
    rf_interval items[STEP_COUNT];
    size_t chosen[STEP_COUNT];
    rf_intervals steps = {self->now, items, STEP_COUNT, .node_count = TREE_SIZE};

    for (size_t i = 0; i < STEP_COUNT; i++) {
        chosen[i] = random_below(&self->seed, RF_COUNT_OF(nodes));
        self->now += lengths[random_below(&self->seed, RF_COUNT_OF(lengths))];
        items[i] = (rf_interval){self->now, nodes[chosen[i]], 0};
    }
    rf_time_log_writer_open(&self->keeper, &steps);
    for (size_t i = 0; i < STEP_COUNT; i++) {
        self->next.ticks[chosen[i]] += items[i].until - (i > 0 ? items[i - 1].until : steps.start);
        while (random_uniform(&self->seed) < share_of_cuts) {
            add_cut(self, rf_time_log_writer_cut(&self->keeper, i));
        }
    }
    rf_time_log_writer_close(&self->keeper);
}

static void check_cuts(rf_paged *time_log, const cut *cuts, size_t count)
{
    uint64_t *ticks = rf_allocate_zeroed(TREE_SIZE, sizeof *ticks);
    uint64_t at = 0;

    for (size_t i = 0; i < count; i++) {
        while (at < cuts[i].time_log_end) {
            rf_time_log_line line = rf_time_log_next(time_log, &at);

            ck_assert_uint_lt(line.node, TREE_SIZE);
            ticks[line.node] += line.ticks;
        }
        ck_assert_uint_eq(at, cuts[i].time_log_end);
        for (size_t node = 0; node < NODE_COUNT; node++) {
            ck_assert_uint_eq(ticks[nodes[node]], cuts[i].ticks[node]);
        }
    }
    free(ticks);
}

START_TEST(up_to_each_cut_the_time_log_has_the_time_of_the_steps)
{
    static const double shares_of_cuts[] = {0, 0.02, 0.2};
    rf_paged time_log = rf_paged_create(sizeof(uint32_t), 6, 1024, 512);
    trial self = {.keeper.time_log = &time_log, .seed = 3};
    size_t listed = 0;

    for (size_t batch = 0; batch < BATCH_COUNT; batch++) {
        book_batch(&self, shares_of_cuts[random_below(&self.seed, RF_COUNT_OF(shares_of_cuts))]);
        listed += self.keeper.is_listed;
    }
    rf_time_log_writer_flush(&self.keeper);
    add_cut(&self, time_log.count);
    ck_assert(listed > 0 && listed < BATCH_COUNT);
    check_cuts(&time_log, (const cut *)self.cuts.data, self.cuts.length / sizeof(cut));
    rf_buffer_release(&self.cuts);
    rf_time_log_writer_release(&self.keeper);
    rf_paged_release(&time_log);
}
END_TEST

START_TEST(without_cuts_the_time_log_has_one_line_a_node)
{
    rf_paged time_log = rf_paged_create(sizeof(uint32_t), 6, 1024, 512);
    trial self = {.keeper.time_log = &time_log, .seed = 4};

    for (size_t batch = 0; batch < BATCH_COUNT; batch++) {
        book_batch(&self, 0);
    }
    rf_time_log_writer_flush(&self.keeper);
    ck_assert_uint_eq(time_log.count, (size_t)NODE_COUNT * RF_LONGEST_LINE);
    rf_time_log_writer_release(&self.keeper);
    rf_paged_release(&time_log);
}
END_TEST

Suite *time_log_suite(void)
{
    return suite_of("time_log",
                    (const TTest *[]){up_to_each_cut_the_time_log_has_the_time_of_the_steps,
                                      without_cuts_the_time_log_has_one_line_a_node, NULL});
}
