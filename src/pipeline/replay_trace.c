/* A trace is read once, and then once more after each correction of its clocks. */
#include "pipeline/replay_trace.h"

#include "analysis/clocks/logical_clock.h"
#include "analysis/clocks/offsets.h"
#include "analysis/timeline.h"
#include "analysis/waits/critical_path.h"
#include "analysis/waits/match.h"
#include "analysis/waits/recorder.h"
#include "analysis/waits/tally.h"
#include "base/memory.h"
#include "base/units.h"
#include "parallel/unify.h"

typedef struct {
    const rf_context *context;
    rf_trace *trace;
    const rf_ranges *ranks;
    rf_profile *profile;
    size_t first_location; /* of those added to the profile */
    bool is_watched;       /* for waits or for the clocks */
    bool is_wanted;        /* the location that is being read is among `ranks` */
    uint32_t *regions;     /* the profile's id for each of the trace's */

    /* Of the latest reading. */
    rf_course course;
    uint64_t repairs[RF_REPAIR_COUNT];
    rf_binner *binner;
    rf_journal journal;
    rf_recorder *recorder;
    rf_clock_evidence evidence;
    uint32_t *own_nodes; /* by node of the tree that all processes share */
} replayer;

static void end_reading(replayer *self)
{
    rf_binner_destroy(self->binner);
    rf_recorder_destroy(self->recorder);
    rf_journal_release(&self->journal);
    rf_clock_evidence_release(&self->evidence);
    free(self->own_nodes);
    self->binner = NULL;
    self->recorder = NULL;
    self->own_nodes = NULL;
}

static void forget_reading(replayer *self)
{
    rf_profile *profile = self->profile;

    end_reading(self);
    while (profile->location_count > self->first_location) {
        rf_location_release(&profile->locations[--profile->location_count]);
    }
    rf_messages_release(&profile->messages);
    self->course.sizes = (rf_message_sizes){0};
    memset(self->repairs, 0, sizeof self->repairs);
}

static bool watch(void *state, const rf_steps *steps, rf_error *error)
{
    replayer *self = state;

    if (self->is_wanted) {
        rf_binner_take(self->binner, steps);
    }
    return rf_recorder_take(self->recorder, steps, error);
}

static bool replay_location(replayer *self, rf_replay *replay, size_t number, rf_error *error)
{
    const rf_trace_location *location = &self->trace->locations[number];

    self->is_wanted = !self->ranks || rf_ranges_contain(self->ranks, location->rank);
    if (self->is_watched) {
        rf_recorder_begin(self->recorder, number);
    }
    rf_event_sink sink =
        rf_replay_begin(replay, location, self->is_wanted ? &self->course.sizes : NULL);
    bool ok = rf_trace_read(self->trace, number, sink, error);

    rf_replay_end(replay, self->repairs);
    if (self->is_watched) {
        rf_recorder_end(self->recorder);
    }
    return ok;
}

/* Collective. */
static bool replay_own_locations(replayer *self, rf_error *error)
{
    const rf_trace *trace = self->trace;
    rf_replay *replay = rf_replay_create(trace, self->profile, self->regions);
    double total = 0;
    double done = 0;
    bool ok = true;

    if (self->is_watched) {
        self->binner = rf_binner_create(trace);
        self->journal = rf_journal_create(self->context->comm, trace);
        self->recorder = rf_recorder_create(&self->journal);
        rf_replay_watch(replay, (rf_watcher){watch, self, rf_recorder_wishes(self->recorder)});
    }
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        total += (double)trace->locations[i].bytes;
    }
    for (size_t i = trace->own_first; ok && i < trace->own_end; i++) {
        ok = replay_location(self, replay, i, error);
        done += (double)trace->locations[i].bytes;
        rf_progress(self->context->log, done, total);
        if (self->is_watched) {
            rf_binner_foresee(self->binner, done, total);
        }
    }
    rf_replay_destroy(replay);
    return rf_comm_agree(self->context->comm, ok, error);
}

/*
 * Collective. A wait names a call path of another process, so each takes in all paths that
 * communicate. Returns the shared id of each such own node, and sets `own_nodes` to the reverse.
 */
static uint32_t *share_nodes(replayer *self)
{
    rf_tree *own = &self->profile->tree;
    rf_tree shared = {rf_duplicate(own->nodes, own->count, sizeof(rf_node)), own->count};
    bool *needed = rf_recorder_nodes_with_entries(self->recorder, own->count);
    uint32_t *trace_regions = rf_allocate_ids(self->profile->regions.count);

    for (uint32_t i = 0; i < self->trace->regions.count; i++) {
        trace_regions[self->regions[i]] = i;
    }
    rf_tree_mark_ancestors(own, needed);
    uint32_t *shared_nodes = rf_unify_tree(self->context->comm, &shared, needed, trace_regions);

    self->own_nodes = rf_allocate_ids(shared.count);
    for (uint32_t i = 0; i < own->count; i++) {
        if (needed[i]) {
            self->own_nodes[shared_nodes[i]] = i;
        }
    }
    for (size_t i = 0; i < shared.count; i++) {
        rf_node node = shared.nodes[i];

        if (self->own_nodes[i] == RF_NONE) {
            uint32_t parent = node.parent == RF_NONE ? RF_NONE : self->own_nodes[node.parent];

            self->own_nodes[i] = rf_tree_child(own, parent, self->regions[node.region]);
        }
    }
    rf_tree_release(&shared);
    free(needed);
    free(trace_regions);
    return shared_nodes;
}

static double seconds_of(const replayer *self, uint64_t ticks)
{
    return (double)ticks / (double)self->trace->ticks_per_second;
}

/* Collective. */
static bool match(replayer *self, rf_error *error)
{
    const rf_comm *comm = self->context->comm;
    rf_clock_facts *clocks = &self->course.clocks;

    rf_phase(self->context->log, "match");
    uint32_t *shared_nodes = share_nodes(self);

    self->evidence = rf_clock_evidence_create(self->trace->ticks_per_second);
    bool ok = rf_match(&self->journal, shared_nodes, &self->course.matches, &self->evidence, error);
    int64_t worst = self->evidence.worst_violation;

    free(shared_nodes);
    clocks->violations_left = self->evidence.violations;
    rf_comm_sum(comm, &clocks->violations_left, 1);
    rf_comm_max(comm, &worst, 1);
    if (clocks->method == RF_CLOCKS_KEPT) {
        clocks->violations = clocks->violations_left;
        clocks->worst_violation = seconds_of(self, (uint64_t)worst);
    }
    return ok;
}

/* Collective. Takes over `shifts`. Time 0 moves with the location that now starts first. */
static void shift_clocks(replayer *self, uint64_t *shifts)
{
    rf_trace *trace = self->trace;
    int64_t delay = INT64_MAX;
    uint64_t largest = 0;

    for (size_t i = 0; i < trace->location_count; i++) {
        largest = RF_MAX(largest, shifts[i]);
    }
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        const rf_chapter *chapter = rf_chapter_of(&self->journal, i);
        int64_t own = rf_ticks_between(trace->start_time, chapter->first_time + shifts[i]);

        delay = chapter->has_events ? RF_MIN(delay, own) : delay;
    }
    rf_comm_min(self->context->comm, &delay, 1);
    rf_retime_trace(trace)->shifts = shifts;
    trace->start_time += (uint64_t)RF_MAX(delay, 0);
    self->course.clocks.method = RF_CLOCKS_SHIFTED;
    self->course.clocks.largest_shift = seconds_of(self, largest);
}

/* Collective. Takes the next step towards true clocks, if there is one. */
static bool correct_further(replayer *self, rf_clock_mode mode, bool *has_changed, rf_error *error)
{
    rf_clock_facts *clocks = &self->course.clocks;

    *has_changed = false;
    if (mode == RF_CLOCKS_KEEP || clocks->violations_left == 0) {
        return true;
    }
    uint64_t *shifts = clocks->method == RF_CLOCKS_KEPT
                           ? rf_find_clock_shifts(self->context->comm, self->trace, &self->evidence)
                           : NULL;

    if (shifts) {
        shift_clocks(self, shifts);
        *has_changed = true;
        return true;
    }
    if (mode != RF_CLOCKS_REPAIR || rf_retime_trace(self->trace)->repair_count == RF_MOST_REPAIRS) {
        return true;
    }
    rf_phase(self->context->log, "repair clocks");
    clocks->method = RF_CLOCKS_REPAIRED;
    *has_changed = true;
    return rf_repair_clocks(&self->journal, rf_retime_trace(self->trace), error);
}

/* Collective. */
static bool read_until_settled(replayer *self, rf_clock_mode mode, rf_error *error)
{
    self->regions = rf_regions_import_all(&self->profile->regions, &self->trace->regions);
    for (bool has_changed = true; has_changed;) {
        if (!replay_own_locations(self, error)) {
            return false;
        }
        if (!self->is_watched) {
            break;
        }
        if (!match(self, error) || !correct_further(self, mode, &has_changed, error)) {
            return false;
        }
        if (has_changed) {
            forget_reading(self);
            rf_phase(self->context->log, "read again");
        }
    }
    return true;
}

/* Collective. */
static bool find_waits(replayer *self, rf_error *error)
{
    const rf_trace *trace = self->trace;
    rf_location *locations = self->profile->locations;

    rf_phase(self->context->log, "waits");
    locations = locations ? locations + self->first_location : NULL;
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        rf_tally_waits(&self->journal, i, self->own_nodes, &locations[i - trace->own_first].waits);
    }
    rf_find_critical_path(&self->journal, locations);
    self->course.timeline = rf_binner_finish(self->context->comm, self->binner, self->regions);
    self->course.has_waits = true;
    return rf_comm_agree(self->context->comm, rf_journal_check(&self->journal, error), error);
}

static void warn_about_repairs(const rf_context *context, uint64_t *repairs)
{
    rf_comm_sum(context->comm, repairs, RF_REPAIR_COUNT);
    for (size_t repair = 0; repair < RF_REPAIR_COUNT; repair++) {
        if (repairs[repair] > 0) {
            rf_warn(context->log, "%s: %s", rf_repair_name((rf_repair)repair),
                    rf_label_count((double)repairs[repair]).text);
        }
    }
}

static void report_clocks(rf_log *log, const rf_clock_facts *clocks)
{
    rf_buffer text = {0};

    if (clocks->violations > 0) {
        rf_clock_facts_print(clocks, &text);
        rf_warn(log, "clocks: %s", rf_buffer_text(&text));
    }
    rf_buffer_release(&text);
}

/* Collective. */
static void hand_over_course(replayer *self)
{
    rf_message_sizes *sizes = &self->course.sizes;

    rf_comm_sum(self->context->comm, sizes->counts, RF_SIZE_CLASS_COUNT);
    rf_comm_sum(self->context->comm, sizes->bytes, RF_SIZE_CLASS_COUNT);
    rf_course_release(&self->profile->course);
    self->profile->course = self->course;
}

bool rf_replay_trace(const rf_context *context, rf_trace *trace, rf_wait_request request,
                     const rf_ranges *ranks, rf_profile *profile, rf_error *error)
{
    replayer self = {context, trace, ranks, profile, profile->location_count};
    rf_messages earlier = profile->messages; /* set aside, as a reading may be forgotten */

    profile->messages = (rf_messages){0};
    self.is_watched = !request.skips_waits || request.clocks == RF_CLOCKS_REPAIR;
    bool ok = read_until_settled(&self, request.clocks, error) &&
              (request.skips_waits || find_waits(&self, error));

    if (ok) {
        warn_about_repairs(context, self.repairs);
        report_clocks(context->log, &self.course.clocks);
    }
    hand_over_course(&self);
    end_reading(&self);
    free(self.regions);
    for (size_t i = 0; i < earlier.count; i++) {
        rf_messages_add(&profile->messages, earlier.items[i]);
    }
    rf_messages_release(&earlier);
    return ok;
}

bool rf_correct_clocks(const rf_context *context, rf_trace *trace, rf_clock_mode mode,
                       rf_error *error)
{
    rf_profile unused = {0};
    replayer self = {context, trace, NULL, &unused, 0, true};

    if (mode == RF_CLOCKS_KEEP) {
        return true;
    }
    rf_phase(context->log, "check clocks");
    bool ok = read_until_settled(&self, mode, error);

    if (ok && self.course.clocks.violations == 0) {
        rf_note(context->log, "clocks: no receive precedes its send, so all times are kept");
    } else if (ok) {
        report_clocks(context->log, &self.course.clocks);
    }
    end_reading(&self);
    free(self.regions);
    rf_profile_release(&unused);
    return ok;
}
