#include "report/step_trend.h"

#include "base/sort.h"
#include "base/units.h"

#include <math.h>

/* With fewer steps nothing is usual yet. A step is compared with this many on either side. */
enum { MIN_STEPS = 3, MIN_STEPS_FOR_DRIFT = 9, NEIGHBOURS = 10 };

#define SLOW_RATIO 1.25
#define DRIFT_RATIO 1.1

/* In median differences between one step and the next, which a drift hardly changes. */
#define SLOW_JITTERS 5.0
#define DRIFT_JITTERS 2.0

static void join_ranks(const rf_rank_tables *tables, rf_step_trend *trend)
{
    const rf_rank_step *rows = rf_rank_tables_rows(tables, RF_TABLE_STEPS);
    size_t count = rf_rank_tables_count(tables, RF_TABLE_STEPS);
    uint64_t *numbers = rf_allocate(count, sizeof *numbers);
    size_t capacity = 0;

    for (size_t i = 0; i < count; i++) {
        numbers[i] = (uint64_t)rows[i].step;
    }
    uint32_t *order = rf_sort_order_ascending(numbers, count);

    for (size_t first = 0, end = 0; first < count; first = end) {
        const rf_rank_step *row = &rows[order[first]];
        rf_run_step step = {row->step, row->start, row->seconds, 0, row->key.rank};

        for (; end < count && rows[order[end]].step == step.step; end++) {
            row = &rows[order[end]];
            step.start = fmin(step.start, row->start);
            step.top_rank = row->seconds > step.seconds ? row->key.rank : step.top_rank;
            step.seconds = fmax(step.seconds, row->seconds);
            step.mean += row->seconds;
        }
        step.mean /= (double)(end - first);
        RF_RESERVE(trend->steps, capacity, trend->count + 1);
        trend->steps[trend->count++] = step;
    }
    free(order);
    free(numbers);
}

/* The lower one, where there are two. */
static double median_of(const rf_run_step *steps, size_t count, double *room)
{
    for (size_t i = 0; i < count; i++) {
        room[i] = steps[i].seconds;
    }
    rf_select(room, count, (count - 1) / 2);
    return room[(count - 1) / 2];
}

static double jitter_of(const rf_step_trend *trend, double *room)
{
    size_t count = trend->count - 1;

    for (size_t i = 0; i < count; i++) {
        room[i] = fabs(trend->steps[i + 1].seconds - trend->steps[i].seconds);
    }
    rf_select(room, count, (count - 1) / 2);
    return room[(count - 1) / 2];
}

/* A slow step makes two large differences, so among few or frequent ones it sets the jitter. */
static double spread_of(const rf_step_trend *trend, double *room)
{
    for (size_t i = 0; i < trend->count; i++) {
        room[i] = fabs(trend->steps[i].seconds - trend->median);
    }
    rf_select(room, trend->count, trend->count / 2);
    return sqrt(2) * room[trend->count / 2]; /* For noise alone, this equals the jitter. */
}

static void find_drift(rf_step_trend *trend, double jitter, double *room)
{
    size_t third = trend->count / 3;
    double early = median_of(trend->steps, third, room);
    double late = median_of(trend->steps + trend->count - third, third, room);

    if (fmax(early, late) > DRIFT_RATIO * fmin(early, late) &&
        fabs(late - early) > DRIFT_JITTERS * jitter) {
        trend->early = early;
        trend->late = late;
    }
}

/* Where steps drift, one is slow only beside its neighbours. */
static void find_slow_steps(rf_step_trend *trend, double jitter, double *room)
{
    for (size_t i = 0; i < trend->count; i++) {
        size_t reach = RF_MIN(RF_MAX(RF_MIN(i, trend->count - 1 - i), 2), NEIGHBOURS);
        size_t first = i - RF_MIN(i, reach);
        size_t end = RF_MIN(i + reach + 1, trend->count);
        double usual =
            trend->late > 0 ? median_of(trend->steps + first, end - first, room) : trend->median;
        rf_run_step *step = &trend->steps[i];

        step->is_slow =
            step->seconds > SLOW_RATIO * usual && step->seconds - usual > SLOW_JITTERS * jitter;
        trend->slow_count += step->is_slow;
    }
}

rf_step_trend rf_step_trend_of(const rf_rank_tables *tables)
{
    rf_step_trend trend = {0};

    join_ranks(tables, &trend);
    double *room = rf_allocate(trend.count, sizeof *room);

    trend.median = trend.count > 0 ? median_of(trend.steps, trend.count, room) : 0;
    if (trend.count >= MIN_STEPS) {
        double jitter = jitter_of(&trend, room);

        if (trend.count >= MIN_STEPS_FOR_DRIFT) {
            find_drift(&trend, jitter, room);
        }
        find_slow_steps(&trend, fmin(jitter, spread_of(&trend, room)), room);
    }
    free(room);
    return trend;
}

rf_table rf_step_trend_table(const rf_step_trend *trend)
{
    static const rf_column columns[] = {
        {"step", RF_COLUMN_INTEGER},      {"start", RF_COLUMN_REAL, "s"},
        {"seconds", RF_COLUMN_REAL, "s"}, {"top_rank", RF_COLUMN_INTEGER},
        {"mean", RF_COLUMN_REAL, "s"},    {"remark", RF_COLUMN_TEXT},
    };
    rf_table table = rf_table_create("steps", columns, RF_COUNT_OF(columns));
    rf_buffer remark = {0};

    for (size_t i = 0; i < trend->count; i++) {
        const rf_run_step *step = &trend->steps[i];

        remark.length = 0;
        rf_buffer_append_text(&remark, step->is_slow ? "slow" : "");
        if (i + 1 == trend->count && trend->late > 0) {
            rf_buffer_print(&remark, "%sthe steps drift from %s to %s", step->is_slow ? "; " : "",
                            rf_units_label_seconds(trend->early).text,
                            rf_units_label_seconds(trend->late).text);
        }
        rf_table_put_integer(&table, step->step);
        rf_table_put_real(&table, step->start);
        rf_table_put_real(&table, step->seconds);
        rf_table_put_integer(&table, step->top_rank);
        rf_table_put_real(&table, step->mean);
        rf_table_put_text(&table, rf_buffer_text(&remark));
    }
    rf_buffer_release(&remark);
    return table;
}
