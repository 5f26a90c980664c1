#include "pipeline/convert/cuts.h"

#include "analysis/replay.h"
#include "pipeline/convert/stage.h"

/* Follows the kinds of rf_repair that change the stack. */
enum { STEPPED_BACK = RF_CLOSED_AT_END + 1 };

typedef struct {
    rf_stage stage;
    bool may_step_back;
    size_t first_change;
    uint32_t *stack; /* stack[0] is no region */
    size_t depth;
    size_t stack_capacity;
    uint64_t time;
} mender;

static void count_change(mender *self, size_t change)
{
    self->stage.account->changes[self->first_change + change].count++;
}

static void begin(rf_stage *stage, size_t location)
{
    mender *self = (mender *)stage;

    (void)location;
    self->depth = 0;
    self->time = 0;
}

/* Follows the events as long as they need no mending, and returns how many those are. */
static size_t follow_sound_events(mender *self, const rf_event *events, size_t count)
{
    rf_tally *tallies = self->stage.account->kinds;
    uint32_t *top = self->stack + self->depth;
    uint64_t time = self->time;
    uint64_t enters = 0;
    uint64_t leaves = 0;
    size_t done = 0;

    for (; done < count; done++) {
        const rf_event *event = &events[done];

        if (event->time < time && !self->may_step_back) {
            break;
        }
        if (event->kind == RF_EVENT_ENTER) {
            *++top = event->id;
            enters++;
        } else if (event->kind != RF_EVENT_LEAVE) {
            tallies[event->kind].read++;
        } else if (event->id == *top) {
            top--;
            leaves++;
        } else {
            break;
        }
        time = event->time;
    }
    tallies[RF_EVENT_ENTER].read += enters;
    tallies[RF_EVENT_LEAVE].read += leaves;
    self->depth = (size_t)(top - self->stack);
    self->time = time;
    return done;
}

static void close_calls_above(mender *self, size_t depth, rf_repair reason)
{
    for (; self->depth > depth; self->depth--) {
        rf_stage_hold(&self->stage,
                      &(rf_event){self->time, RF_EVENT_LEAVE, self->stack[self->depth]});
        self->stage.account->kinds[RF_EVENT_LEAVE].added++;
        count_change(self, reason);
    }
}

/* False if the region is not open. */
static bool bring_to_top(mender *self, uint32_t region)
{
    size_t depth = self->depth;

    while (depth > 0 && self->stack[depth] != region) {
        depth--;
    }
    if (depth > 0) {
        close_calls_above(self, depth, RF_CLOSED_BY_OUTER);
    }
    return depth > 0;
}

static void mend(mender *self, rf_event event)
{
    if (event.time < self->time && !self->may_step_back) {
        event.time = self->time;
        count_change(self, STEPPED_BACK);
    }
    self->time = event.time;
    if (event.kind != RF_EVENT_LEAVE || bring_to_top(self, event.id)) {
        follow_sound_events(self, rf_stage_hold(&self->stage, &event), 1);
    } else {
        self->stage.account->kinds[RF_EVENT_LEAVE].read++;
        rf_stage_remove(&self->stage, RF_EVENT_LEAVE);
        count_change(self, RF_IGNORED_LEAVES);
    }
}

/* Nearly all batches are sound, and pass without being copied. */
static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    mender *self = state;
    rf_stage *stage = &self->stage;

    RF_RESERVE(self->stack, self->stack_capacity, self->depth + 1 + count);
    size_t sound = follow_sound_events(self, events, count);

    if (sound > 0 && !stage->next.take(stage->next.state, events, sound, error)) {
        return false;
    }
    for (size_t i = sound; i < count; i++) {
        mend(self, events[i]);
    }
    return rf_stage_pass(stage, stage->held_count, error);
}

static void end(rf_stage *stage)
{
    close_calls_above((mender *)stage, 0, RF_CLOSED_AT_END);
}

static void release(rf_stage *stage)
{
    free(((mender *)stage)->stack);
}

void rf_mend_trace(rf_trace *trace, bool may_step_back, rf_account *account)
{
    mender *self = rf_allocate(1, sizeof *self);

    *self = (mender){{begin, take, end, release}, may_step_back, account->change_count};
    RF_RESERVE(self->stack, self->stack_capacity, 1);
    self->stack[0] = RF_NONE;
    for (size_t repair = 0; repair < STEPPED_BACK; repair++) {
        rf_account_note_change(account, rf_repair_name((rf_repair)repair), 0);
    }
    rf_account_note_change(account, "events moved later, as their time stepped back", 0);
    rf_stage_install(&self->stage, trace, account);
}
