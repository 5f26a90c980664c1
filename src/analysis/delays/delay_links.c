/*
 * Only the location that waited knows that it did. Slice by slice it tells the causer, which makes
 * a charge and answers with its number.
 */
#include "analysis/delays/delay_graph.h"
#include "analysis/delays/delays.h"
#include "analysis/waits/tally.h"
#include "analysis/waits/time_slices.h"
#include "base/sort.h"
#include "comm/alltoallv.h"

typedef struct {
    uint64_t end;
    uint64_t leave;
    uint32_t waiter;
    uint32_t wait;
    uint32_t causer;
    uint32_t index; /* of the causing entry */
    uint64_t scope;
} claim;

typedef struct {
    uint64_t leave;
    uint32_t waiter;
    uint32_t wait;
    uint64_t charge;
} reply;

typedef struct {
    uint32_t cursor;
    bool has_claim; /* for a later slice */
    claim next;
} progress;

typedef struct {
    rf_delay_graph *graph;
    rf_comm_log *comm_log;
    size_t own_first;
    progress *locations;
    rf_alltoallv claims;
    rf_alltoallv replies;
} linker;

typedef struct {
    rf_delay_family family;
    rf_delay_scope scope;
} wait_class;

static wait_class class_of(rf_wait_kind kind)
{
    switch (kind) {
    case RF_WAIT_LATE_SENDER:
        return (wait_class){RF_DELAY_LATE_SENDER, RF_SCOPE_MESSAGE};
    case RF_WAIT_LATE_RECEIVER:
        return (wait_class){RF_DELAY_LATE_RECEIVER, RF_SCOPE_MESSAGE};
    case RF_WAIT_AT_BARRIER:
        return (wait_class){RF_DELAY_BARRIER, RF_SCOPE_GROUP};
    case RF_WAIT_AT_NXN:
        return (wait_class){RF_DELAY_NXN, RF_SCOPE_GROUP};
    case RF_WAIT_EARLY_REDUCE:
        return (wait_class){RF_DELAY_ALL_TO_ONE, RF_SCOPE_ROOTED};
    case RF_WAIT_EARLY_SCAN:
        return (wait_class){RF_DELAY_SCAN, RF_SCOPE_ROOTED};
    case RF_WAIT_LATE_BROADCAST:
        return (wait_class){RF_DELAY_ONE_TO_ALL, RF_SCOPE_ROOTED};
    case RF_WAIT_AT_FINALIZE:
        return (wait_class){RF_DELAY_FINALIZE, RF_SCOPE_GROUP};
    case RF_WAIT_AT_ALLTOALLV:
        return (wait_class){RF_DELAY_ALLTOALLV, RF_SCOPE_GROUP};
    case RF_WAIT_NONBLOCKING:
        return (wait_class){RF_DELAY_NONBLOCKING, RF_SCOPE_MESSAGE};
    case RF_WAIT_RMA_CREATE:
    case RF_WAIT_RMA_FENCE:
    case RF_WAIT_RMA_FREE:
        return (wait_class){RF_DELAY_RMA, RF_SCOPE_GROUP};
    case RF_WAIT_OMP_EXPLICIT_BARRIER:
    case RF_WAIT_OMP_IMPLICIT_BARRIER:
        return (wait_class){RF_DELAY_OMP_BARRIER, RF_SCOPE_TEAM};
    case RF_WAIT_OMP_CRITICAL:
    case RF_WAIT_OMP_LOCK:
        return (wait_class){RF_DELAY_OMP_LOCK, RF_SCOPE_LOCK};
    default:
        return (wait_class){RF_DELAY_RMA, RF_SCOPE_MESSAGE};
    }
}

rf_delay_family rf_delays_family_of_wait(rf_wait_kind kind)
{
    return class_of(kind).family;
}

static void add_wait(linker *self, uint32_t location, const rf_call_wait *found)
{
    size_t own = location - self->own_first;
    progress *state = &self->locations[own];
    const rf_comm_entry *entry = &found->entry;
    wait_class class = class_of(found->kind);
    uint64_t end = RF_MIN(entry->enter + found->ticks, entry->partner_enter);

    state->next = (claim){RF_MAX(end, state->next.end),
                          entry->leave,
                          location,
                          self->graph->waits.lists[own].count,
                          entry->partner.location,
                          entry->partner.index,
                          class.scope};
    state->has_claim = entry->partner.location != RF_NONE;
    *(rf_delay_wait *)rf_paged_lists_append(&self->graph->waits, own) = (rf_delay_wait){
        .ticks = found->ticks,
        .end = state->next.end,
        .index = state->cursor - 1,
        .node = entry->node,
        .causer = entry->partner.location,
        .family = (uint8_t) class.family,
        .scope = (uint8_t) class.scope,
    };
}

/* Goes on until a wait that has a causer. GPU time is never added to that of CPUs. */
static void find_claim(linker *self, uint32_t location)
{
    progress *state = &self->locations[location - self->own_first];
    uint32_t count = rf_comm_log_index_of(self->comm_log, location)->entry_count;
    rf_call_wait wait = {0};

    while (!state->has_claim && state->cursor < count) {
        const rf_comm_entry *entry = rf_comm_log_entry(self->comm_log, location, state->cursor++);

        if (entry->flags & RF_HAS_PARTNER && entry->node != RF_NONE) {
            rf_tally_include(&wait, entry);
        }
        if (entry->flags & RF_ENDS_CALL && wait.ticks > 0) {
            if (rf_wait_is_idle(wait.kind)) {
                add_wait(self, location, &wait);
            }
            wait.ticks = 0;
        }
    }
}

static void post_claims(linker *self, uint32_t location, uint64_t horizon)
{
    progress *state = &self->locations[location - self->own_first];

    for (find_claim(self, location); state->has_claim && state->next.end <= horizon;
         find_claim(self, location)) {
        rf_buffer *out = &self->claims.to[rf_comm_log_owner(self->comm_log, state->next.causer)];

        *(claim *)rf_buffer_extend(out, sizeof(claim)) = state->next;
        state->has_claim = false;
    }
}

static void take_reply(linker *self, const reply *answer)
{
    rf_delay_wait *wait =
        rf_paged_lists_change(&self->graph->waits, answer->waiter - self->own_first, answer->wait);

    wait->other_leave = answer->leave;
    wait->charge = (uint32_t)answer->charge;
}

static void take_claim(linker *self, const claim *asked)
{
    size_t own = asked->causer - self->own_first;
    reply answer = {0, asked->waiter, asked->wait, self->graph->charges.lists[own].count};

    *(rf_delay_charge *)rf_paged_lists_append(&self->graph->charges, own) = (rf_delay_charge){
        .end = asked->end,
        .other_leave = asked->leave,
        .waiter = asked->waiter,
        .index = asked->index,
        .scope = (uint8_t)asked->scope,
    };
    if (asked->scope == RF_SCOPE_MESSAGE &&
        asked->index < rf_comm_log_index_of(self->comm_log, asked->causer)->entry_count) {
        answer.leave = rf_comm_log_entry(self->comm_log, asked->causer, asked->index)->leave;
    }
    if (rf_comm_log_has(self->comm_log, asked->waiter)) {
        take_reply(self, &answer);
    } else {
        rf_buffer_append(&self->replies.to[rf_comm_log_owner(self->comm_log, asked->waiter)],
                         &answer, sizeof answer);
    }
}

/* Collective. Nothing depends on the order of the charges whose waits end together. */
static void link_slice(linker *self, uint64_t horizon)
{
    for (size_t i = self->own_first; i < self->graph->trace->own_end; i++) {
        post_claims(self, (uint32_t)i, horizon);
    }
    size_t count = rf_alltoallv_exchange(&self->claims).length / sizeof(claim);
    const claim *claims = (const claim *)self->claims.incoming.data;
    uint64_t *ends = rf_allocate(count, sizeof *ends);

    for (size_t i = 0; i < count; i++) {
        ends[i] = claims[i].end;
    }
    uint32_t *order = rf_sort_order_ascending(ends, count);

    for (size_t i = 0; i < count; i++) {
        take_claim(self, &claims[order[i]]);
    }
    free(order);
    free(ends);
    rf_span arrived = rf_alltoallv_exchange(&self->replies);

    for (size_t i = 0; i < arrived.length / sizeof(reply); i++) {
        take_reply(self, (const reply *)arrived.start + i);
    }
}

bool rf_delay_links_find(rf_delay_graph *graph, rf_error *error)
{
    const rf_trace *trace = graph->trace;
    linker self = {
        .graph = graph,
        .comm_log = graph->comm_log,
        .own_first = trace->own_first,
        .locations = rf_allocate_zeroed(trace->own_end - trace->own_first, sizeof(progress)),
        .claims = rf_alltoallv_create(graph->comm_log->comm),
        .replies = rf_alltoallv_create(graph->comm_log->comm),
    };
    rf_time_slices slices = rf_time_slices_begin(graph->comm_log);
    bool ok = true;

    for (uint64_t horizon = 0; ok && horizon < UINT64_MAX;
         ok = rf_delay_graph_agree(graph, error)) {
        horizon = rf_time_slices_next(&slices);
        link_slice(&self, horizon);
    }
    free(self.locations);
    rf_alltoallv_release(&self.claims);
    rf_alltoallv_release(&self.replies);
    return ok;
}
