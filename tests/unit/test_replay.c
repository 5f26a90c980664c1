#include "suites.h"

#include "analysis/replay/replay.h"
#include "base/memory.h"

enum { REGION_COUNT = 3, MAX_DEPTH = 4, PATH_COUNT = 256, EVENT_COUNT = 4000 };

/* A tick is a second, so that all values are whole numbers. */
typedef struct {
    rf_trace trace;
    rf_trace_location location;
    rf_profile profile;
    rf_repair_tally repairs[RF_REPAIR_COUNT];
    uint32_t *regions;
    rf_replay *replay;
} fixture;

static void set_up(fixture *self)
{
    static const char *const names[REGION_COUNT] = {"a", "b", "c"};

    *self = (fixture){.trace.ticks_per_second = 1,
                      .location = {.source = "memory", .host = "", .name = "", .complete = true}};
    for (size_t i = 0; i < REGION_COUNT; i++) {
        rf_regions_add(&self->trace.regions, rf_span_of(names[i]));
    }
    self->regions = rf_regions_import_all(&self->profile.regions, &self->trace.regions);
    self->replay = rf_replay_create(&self->trace, &self->profile, self->regions);
}

static void tear_down(fixture *self)
{
    rf_replay_destroy(self->replay);
    free(self->regions);
    rf_profile_release(&self->profile);
    rf_trace_release(&self->trace);
}

/* Replays the events as one more location, and returns its values. */
static const rf_values *play(fixture *self, const rf_event *events, size_t count, size_t batch)
{
    rf_event_sink sink = rf_replay_begin(self->replay, &self->location, NULL, NULL);
    rf_error error;

    for (size_t first = 0; first < count; first += batch) {
        ck_assert(sink.take(sink.state, events + first, RF_MIN(batch, count - first), &error));
    }
    rf_replay_end(self->replay, self->repairs);
    self->location.rank++;
    return &self->profile.locations[self->profile.location_count - 1].tree;
}

/* A path is a number in base 4. Its digits are the regions plus one, the innermost last. */
static size_t path_of(const rf_tree *tree, uint32_t node)
{
    size_t path = 0;

    for (size_t unit = 1; node != RF_NONE; node = tree->nodes[node].parent, unit *= 4) {
        path += unit * (tree->nodes[node].region + 1);
    }
    return path;
}

typedef struct {
    double calls;
    double inclusive;
    double exclusive;
} path_sums;

/* Makes calls at random, and charges each stretch of time to every open one. */
static void make_calls(uint64_t seed, rf_event *events, path_sums *sums)
{
    size_t path = 0;
    size_t depth = 0;
    uint64_t now = 0;

    for (size_t i = 0; i < EVENT_COUNT; i++) {
        size_t ticks = random_below(&seed, 5);

        now += ticks;
        sums[path].exclusive += (double)ticks;
        for (size_t open = path; open > 0; open /= 4) {
            sums[open].inclusive += (double)ticks;
        }
        if (depth == 0 || (depth < MAX_DEPTH && random_below(&seed, 2) == 0)) {
            events[i] = (rf_event){now, RF_EVENT_ENTER, (uint32_t)random_below(&seed, 3)};
            path = 4 * path + events[i].id + 1;
            sums[path].calls++;
            depth++;
        } else {
            events[i] = (rf_event){now, RF_EVENT_LEAVE, (uint32_t)(path % 4 - 1)};
            path /= 4;
            depth--;
        }
    }
}

START_TEST(each_path_gets_its_calls_and_times_however_the_events_are_batched)
{
    static const size_t batches[] = {1, 7, RF_BATCH_EVENTS};
    rf_event *events = rf_allocate(EVENT_COUNT, sizeof *events);
    fixture self;

    set_up(&self);
    for (size_t i = 0; i < RF_COUNT_OF(batches); i++) {
        path_sums sums[PATH_COUNT] = {0};
        size_t visited = 0;

        make_calls(i, events, sums);
        const rf_values *values = play(&self, events, EVENT_COUNT, batches[i]);

        for (size_t entry = 0; entry < values->count; entry++) {
            const double *cells = rf_values_cells(values, entry);
            path_sums wanted = sums[path_of(&self.profile.tree, values->index[entry])];

            ck_assert_double_eq(cells[RF_CALLS], wanted.calls);
            ck_assert_double_eq(cells[RF_INCLUSIVE(0)], wanted.inclusive);
            ck_assert_double_eq(cells[RF_EXCLUSIVE(0)], wanted.exclusive);
        }
        for (size_t path = 0; path < PATH_COUNT; path++) {
            visited += sums[path].calls > 0;
        }
        ck_assert_uint_eq(values->count, visited);
    }
    free(events);
    tear_down(&self);
}
END_TEST

START_TEST(calls_that_do_not_nest_are_repaired_and_counted)
{
    static const rf_event events[] = {
        {0, RF_EVENT_ENTER, 0},  {1, RF_EVENT_LEAVE, 2},  {2, RF_EVENT_ENTER, 1},
        {4, RF_EVENT_ENTER, 2},  {10, RF_EVENT_LEAVE, 1}, {14, RF_EVENT_ENTER, 2},
        {12, RF_EVENT_LEAVE, 2}, {20, RF_EVENT_MARKER},
    };
    static const double inclusive[] = {20, 8, 6, 0};
    fixture self;

    set_up(&self);
    const rf_values *values = play(&self, events, RF_COUNT_OF(events), 3);

    ck_assert_uint_eq(values->count, RF_COUNT_OF(inclusive));
    for (size_t entry = 0; entry < values->count; entry++) {
        ck_assert_double_eq(rf_values_cells(values, entry)[RF_INCLUSIVE(0)], inclusive[entry]);
    }
    ck_assert_uint_eq(self.repairs[RF_IGNORED_LEAVES].count, 1);
    ck_assert_uint_eq(self.repairs[RF_CLOSED_BY_OUTER].count, 1);
    ck_assert_uint_eq(self.repairs[RF_NEGATIVE_CALLS].count, 1);
    ck_assert_uint_eq(self.repairs[RF_CLOSED_AT_END].count, 1);
    tear_down(&self);
}
END_TEST

/* Writes each interval as its region and end, and each mark as its event and the top region. */
static bool describe_steps(void *state, const rf_intervals *steps, rf_error *error)
{
    (void)error;
    for (size_t i = 0, mark = 0; i < steps->count; i++) {
        rf_buffer_print(state, " %d<%d", (int)steps->items[i].region, (int)steps->items[i].until);
        if (mark < steps->mark_count && steps->marks[mark].step == i) {
            rf_buffer_print(state, "(%s in %d)", rf_event_kind_name(steps->marks[mark].event->kind),
                            (int)steps->marks[mark].top.region);
            mark++;
        }
    }
    return true;
}

START_TEST(an_observer_sees_rising_times_and_only_the_marks_that_it_needs)
{
    static const rf_event events[] = {
        {1, RF_EVENT_ENTER, 0}, {3, RF_EVENT_ENTER, 1}, {2, RF_EVENT_RECEIVE},
        {5, RF_EVENT_LEAVE, 1}, {6, RF_EVENT_ENTER, 2}, {8, RF_EVENT_LEAVE, 2},
        {9, RF_EVENT_LEAVE, 0},
    };
    static const uint8_t mask[REGION_COUNT] = {0, RF_MARK_ENTER, RF_MARK_LEAVE};
    rf_buffer seen = {0};
    fixture self;

    set_up(&self);
    rf_replay_observe(self.replay, (rf_observer){describe_steps, &seen, mask});
    play(&self, events, RF_COUNT_OF(events), 2);
    ck_assert_str_eq(rf_buffer_text(&seen),
                     " -1<1 0<3(enter in 1) 1<3(receive in 1) 1<5 0<6 2<8(leave in 0) 0<9");
    rf_buffer_release(&seen);
    tear_down(&self);
}
END_TEST

Suite *replay_suite(void)
{
    return suite_of(
        "replay",
        (const TTest *[]){each_path_gets_its_calls_and_times_however_the_events_are_batched,
                          calls_that_do_not_nest_are_repaired_and_counted,
                          an_observer_sees_rising_times_and_only_the_marks_that_it_needs, NULL});
}
