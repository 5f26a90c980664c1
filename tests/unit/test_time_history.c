#include "suites.h"

#include "analysis/delays/time_history.h"

#include <string.h>

enum { NODE_COUNT = 50, HELD_COUNT = 6, TURN_COUNT = 3000 };

typedef struct {
    uint64_t moment;
    int64_t totals[NODE_COUNT];
} snapshot;

typedef struct {
    rf_time_history history;
    rf_paged time_log;
    uint64_t at;
    uint64_t seed;
    snapshot now;
    snapshot held[HELD_COUNT]; /* the oldest first */
} trial;

/* The time log has lines of all three forms, and pages that end within some of them. */
static void spend(trial *self, size_t line_count)
{
    static const uint64_t lengths[] = {1, 900, 262144, UINT64_C(1) << 33};
    uint32_t words[RF_LONGEST_LINE];
    uint32_t taken_from = (uint32_t)random_below(&self->seed, NODE_COUNT);

    for (size_t i = 0; i < line_count; i++) {
        rf_time_log_line line = {(uint32_t)random_below(&self->seed, NODE_COUNT),
                                 lengths[random_below(&self->seed, RF_COUNT_OF(lengths))]};

        rf_paged_append_all(&self->time_log, words, rf_time_log_encode(words, line));
        self->now.totals[line.node] += (int64_t)line.ticks;
    }
    rf_time_history_read(&self->history, &self->time_log, &self->at, self->time_log.count);
    rf_time_history_add(&self->history, taken_from, -900);
    rf_time_history_add(&self->history, RF_NONE, 7);
    self->now.totals[taken_from] -= 900;
}

static void check_since(trial *self, const snapshot *start)
{
    rf_time_log_line lines[NODE_COUNT + 1];
    int64_t found[NODE_COUNT] = {0};
    int64_t expected[NODE_COUNT];
    size_t count = rf_time_history_since(&self->history, start->moment, lines);

    for (size_t i = 0; i < count; i++) {
        found[lines[i].node] += (int64_t)lines[i].ticks;
    }
    for (size_t node = 0; node < NODE_COUNT; node++) {
        expected[node] = RF_MAX(self->now.totals[node] - start->totals[node], 0);
    }
    ck_assert_mem_eq(found, expected, sizeof found);
}

/* The older of the held moments are seldom given up, so that they leave the ring. */
static void hold_present(trial *self)
{
    size_t dropped = random_below(&self->seed, 100) == 0 ? 0 : HELD_COUNT / 2;
    uint64_t moments[HELD_COUNT];

    for (size_t i = 0; i < HELD_COUNT; i++) {
        moments[i] = self->held[i].moment;
    }
    if (rf_time_history_is_crowded(&self->history, HELD_COUNT)) {
        rf_time_history_keep_only(&self->history, moments, HELD_COUNT);
    }
    self->now.moment = rf_time_history_mark(&self->history);
    memmove(&self->held[dropped], &self->held[dropped + 1],
            (HELD_COUNT - 1 - dropped) * sizeof(snapshot));
    self->held[HELD_COUNT - 1] = self->now;
}

START_TEST(the_time_since_any_held_moment_is_the_difference_of_the_totals)
{
    static const size_t turns_per_old_question[] = {1, 30, 1000};
    trial self = {rf_time_history_create(NODE_COUNT),
                  rf_paged_create(sizeof(uint32_t), 6, 1 << 24, 0), .seed = 5};

    for (size_t i = 0; i < RF_COUNT_OF(turns_per_old_question); i++) {
        for (size_t turn = 1; turn <= TURN_COUNT; turn++) {
            spend(&self, turn % 1100 == 0 ? RF_RECENT_LINES + 1 : random_below(&self.seed, 80));
            check_since(&self, &self.held[HELD_COUNT - 1]);
            if (turn % turns_per_old_question[i] == 0) {
                check_since(&self, &self.held[random_below(&self.seed, HELD_COUNT / 2)]);
            }
            hold_present(&self);
        }
        rf_time_history_clear(&self.history);
        memset(self.held, 0, sizeof self.held);
        self.now = (snapshot){0};
    }
    rf_time_history_release(&self.history);
    rf_paged_release(&self.time_log);
}
END_TEST

Suite *time_history_suite(void)
{
    return suite_of(
        "time_history",
        (const TTest *[]){the_time_since_any_held_moment_is_the_difference_of_the_totals, NULL});
}
