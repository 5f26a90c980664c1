/* A trace is read once, and then once more after each correction of its clocks. */
#include "analysis/trace/trace_analysis.h"

#include "analysis/clocks/logical_clock.h"
#include "analysis/clocks/offsets.h"
#include "analysis/delays/delays.h"
#include "analysis/gpu/gpu_tables.h"
#include "analysis/gpu/host_clocks.h"
#include "analysis/replay/binner.h"
#include "analysis/replay/repair_warnings.h"
#include "analysis/timeline/timeline_sampler.h"
#include "analysis/waits/critical_path.h"
#include "analysis/waits/match.h"
#include "analysis/waits/recorder.h"
#include "analysis/waits/tally.h"
#include "analysis/waits/thread_match.h"
#include "analysis/waits/thread_waits.h"
#include "base/memory.h"
#include "model/gpu_regions.h"

struct rf_trace_analysis {
    const rf_context *context;
    rf_trace *trace;
    rf_wait_request request;
    const rf_ranges *ranks;
    rf_profile *profile;
    size_t first_location;             /* of those added to the profile */
    bool is_watched;                   /* for waits or for the clocks */
    const rf_trace_location *location; /* that is being read */
    bool is_wanted;                    /* it is among `ranks` */
    uint32_t *regions;                 /* the profile's id for each of the trace's */
    rf_messages earlier; /* the profile's, set aside because a reading may be forgotten */

    /* Of the latest reading. */
    rf_trace_stats trace_stats;
    rf_repair_tally repairs[RF_REPAIR_COUNT];
    rf_binner *binner;
    rf_timeline_sampler *sampler;
    rf_comm_log comm_log;
    rf_recorder *recorder;
    rf_clock_evidence evidence;
    rf_node_ids nodes;
    rf_gpu_log *gpu_log; /* NULL unless there are GPUs, process groups or steps */
    rf_group_match groups;
};

static void end_reading(rf_trace_analysis *self)
{
    rf_binner_destroy(self->binner);
    rf_timeline_sampler_destroy(self->sampler);
    rf_recorder_destroy(self->recorder);
    rf_comm_log_release(&self->comm_log);
    rf_clock_evidence_release(&self->evidence);
    rf_node_ids_release(&self->nodes);
    rf_group_match_release(&self->groups);
    rf_gpu_log_destroy(self->gpu_log);
    self->gpu_log = NULL;
    self->binner = NULL;
    self->sampler = NULL;
    self->recorder = NULL;
}

static void forget_reading(rf_trace_analysis *self)
{
    rf_profile *profile = self->profile;

    end_reading(self);
    while (profile->location_count > self->first_location) {
        rf_location_release(&profile->locations[--profile->location_count]);
    }
    rf_messages_release(&profile->messages);
    self->trace_stats.sizes = (rf_message_sizes){0};
    memset(self->repairs, 0, sizeof self->repairs);
}

static bool watch(void *state, const rf_intervals *steps, rf_error *error)
{
    rf_trace_analysis *self = state;

    /* The timeline is of threads, to whose time that of a GPU is never added. */
    if (self->is_wanted && rf_location_kind_is_cpu(self->location->kind)) {
        rf_binner_take(self->binner, steps);
    }
    if (self->is_wanted) {
        rf_timeline_sampler_take(self->sampler, (size_t)(self->location - self->trace->locations),
                                 steps);
    }
    if (self->gpu_log) {
        rf_gpu_log_take(self->gpu_log, steps);
    }
    return rf_recorder_take(self->recorder, steps, error);
}

static bool replay_location(rf_trace_analysis *self, rf_replay *replay, rf_fork_paths *forks,
                            size_t number, rf_error *error)
{
    const rf_trace_location *location = &self->trace->locations[number];

    if (!rf_fork_paths_is_worker(forks, number)) {
        forks = NULL;
    } else if (!rf_fork_paths_begin(forks, number, error)) {
        return false;
    }
    self->location = location;
    self->is_wanted = !self->ranks || rf_ranges_contain(self->ranks, location->rank);
    if (self->is_watched) {
        rf_recorder_begin(self->recorder, number);
    }
    if (self->gpu_log) {
        rf_gpu_log_begin(self->gpu_log, number);
    }
    rf_event_sink sink =
        rf_replay_begin(replay, location, forks, self->is_wanted ? &self->trace_stats.sizes : NULL);
    bool ok = rf_trace_read(self->trace, number, sink, error);

    rf_replay_end(replay, self->repairs);
    if (self->is_watched) {
        rf_recorder_end(self->recorder);
    }
    return ok;
}

bool rf_trace_analysis_replay(rf_trace_analysis *self, rf_error *error)
{
    const rf_trace *trace = self->trace;
    rf_fork_paths *forks =
        rf_gpu_tables_check_options(&trace->regions, self->request.options, error)
            ? rf_fork_paths_create(self->context->comm, self->trace, error)
            : NULL;

    if (!forks) {
        return false;
    }
    rf_replay *replay = rf_replay_create(trace, self->profile, self->regions);
    double total = 0;
    double done = 0;
    bool ok = true;

    if (self->is_watched) {
        self->binner = rf_binner_create(trace);
        self->sampler = rf_timeline_sampler_create(trace, self->ranks);
        self->comm_log = rf_comm_log_create(self->context->comm, trace);
        self->recorder = rf_recorder_create(&self->comm_log);
        self->gpu_log = rf_gpu_log_create(self->context->comm, trace, self->request.options);
        rf_replay_observe(replay,
                          (rf_observer){watch, self, rf_recorder_region_mask(self->recorder)});
    }
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        total += (double)trace->locations[i].bytes;
    }
    for (size_t i = trace->own_first; ok && i < trace->own_end; i++) {
        ok = replay_location(self, replay, forks, i, error);
        done += (double)trace->locations[i].bytes;
        rf_progress(self->context->log, done, total);
        if (self->is_watched) {
            rf_binner_foresee(self->binner, done, total);
        }
    }
    rf_replay_destroy(replay);
    rf_fork_paths_destroy(forks);
    return rf_comm_agree(self->context->comm, ok, error);
}

static double seconds_of(const rf_trace_analysis *self, uint64_t ticks)
{
    return (double)ticks / (double)self->trace->ticks_per_second;
}

bool rf_trace_analysis_match(rf_trace_analysis *self, rf_error *error)
{
    const rf_comm *comm = self->context->comm;
    rf_clock_facts *clocks = &self->trace_stats.clocks;

    if (!self->is_watched) {
        return true;
    }
    rf_phase(self->context->log, "match");
    self->nodes = rf_node_ids_share(comm, self->trace, self->regions, self->profile);
    self->evidence = rf_clock_evidence_create(self->trace->ticks_per_second);
    bool ok = rf_match(&self->comm_log, self->nodes.shared, &self->trace_stats.matches,
                       &self->evidence, error);
    int64_t worst = self->evidence.worst_violation;

    if (ok && self->gpu_log) {
        rf_gpu_log_send_home(self->gpu_log, &self->nodes);
        ok = rf_comm_agree(comm, rf_gpu_log_check(self->gpu_log, error), error);
    }
    if (ok && self->gpu_log) {
        self->groups = rf_group_match_create(self->gpu_log, &self->nodes);
    }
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
static void shift_clocks(rf_trace_analysis *self, uint64_t *shifts)
{
    rf_trace *trace = self->trace;
    int64_t delay = INT64_MAX;
    uint64_t largest = 0;

    for (size_t i = 0; i < trace->location_count; i++) {
        largest = RF_MAX(largest, shifts[i]);
    }
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        const rf_location_index *location_index = rf_comm_log_index_of(&self->comm_log, i);
        int64_t own =
            rf_clock_evidence_difference(trace->start_time, location_index->first_time + shifts[i]);

        delay = location_index->has_events ? RF_MIN(delay, own) : delay;
    }
    rf_comm_min(self->context->comm, &delay, 1);
    rf_retiming_wrap(trace)->shifts = shifts;
    trace->start_time += (uint64_t)RF_MAX(delay, 0);
    self->trace_stats.clocks.method = RF_CLOCKS_SHIFTED;
    self->trace_stats.clocks.largest_shift = seconds_of(self, largest);
}

/* Collective. Messages bound the clocks more surely than the ends of kernels do. */
static uint64_t *find_shifts(rf_trace_analysis *self)
{
    const rf_trace_stats *stats = &self->trace_stats;

    if (stats->clocks.violations_left > 0) {
        return rf_offsets_find(self->context->comm, self->trace, &self->evidence);
    }
    return stats->matches.messages == 0 ? rf_host_clocks_align(&self->groups) : NULL;
}

/* Collective. Takes the next step towards true clocks, if there is one. */
static bool correct_further(rf_trace_analysis *self, rf_clock_mode mode, bool *has_changed,
                            rf_error *error)
{
    rf_clock_facts *clocks = &self->trace_stats.clocks;

    *has_changed = false;
    if (mode == RF_CLOCKS_KEEP) {
        return true;
    }
    uint64_t *shifts = clocks->method == RF_CLOCKS_KEPT ? find_shifts(self) : NULL;

    if (shifts) {
        shift_clocks(self, shifts);
        *has_changed = true;
        return true;
    }
    if (mode != RF_CLOCKS_REPAIR || clocks->violations_left == 0 ||
        rf_retiming_wrap(self->trace)->repair_count == RF_MAX_REPAIRS) {
        return true;
    }
    rf_phase(self->context->log, "repair clocks");
    clocks->method = RF_CLOCKS_REPAIRED;
    *has_changed = true;
    return rf_logical_clock_repair(&self->comm_log, rf_retiming_wrap(self->trace), error);
}

bool rf_trace_analysis_correct_clocks(rf_trace_analysis *self, bool *has_changed, rf_error *error)
{
    if (!correct_further(self, self->request.clocks, has_changed, error)) {
        return false;
    }
    if (*has_changed) {
        forget_reading(self);
        rf_phase(self->context->log, "read again");
    }
    return true;
}

bool rf_trace_analysis_settle_clocks(rf_trace_analysis *self, rf_error *error)
{
    bool ok = true;

    for (bool has_changed = true; ok && has_changed;) {
        ok = rf_trace_analysis_replay(self, error) && rf_trace_analysis_match(self, error) &&
             rf_trace_analysis_correct_clocks(self, &has_changed, error);
    }
    return ok;
}

bool rf_trace_analysis_find_waits(rf_trace_analysis *self, rf_error *error)
{
    const rf_trace *trace = self->trace;
    rf_location *locations = self->profile->locations;

    if (self->request.skips_waits) {
        return true;
    }
    rf_phase(self->context->log, "waits");
    if (!rf_thread_match(&self->comm_log, self->nodes.shared, error)) {
        return false;
    }
    locations = locations ? locations + self->first_location : NULL;
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        rf_tally_waits(&self->comm_log, i, self->nodes.own, &locations[i - trace->own_first].waits);
    }
    rf_thread_waits_add_overheads(&self->comm_log, &self->nodes, locations);
    self->trace_stats.timeline = rf_binner_finish(self->context->comm, self->binner, self->regions);
    self->trace_stats.timeline.by_rank =
        rf_timeline_sampler_finish(self->sampler, &self->comm_log, self->regions);
    if (!rf_gpu_regions_hide_waits(&trace->regions)) {
        rf_critical_path_find(&self->comm_log, locations);
    }
    rf_phase(self->context->log, "delays");
    if (!rf_delays_find(&self->comm_log, &self->nodes, locations, error)) {
        return false;
    }
    self->trace_stats.has_waits = true;
    bool ok = !self->gpu_log || rf_gpu_tables_make(self->gpu_log, &self->groups, &self->nodes,
                                                   locations, &self->profile->by_rank, error);

    return rf_comm_agree(self->context->comm, ok && rf_comm_log_check(&self->comm_log, error),
                         error);
}

rf_predictor *rf_trace_analysis_make_predictor(rf_trace_analysis *self, rf_error *error)
{
    rf_phase(self->context->log, "dependencies");
    return rf_predictor_create(&self->comm_log, error);
}

static void report_clocks(rf_log *log, const rf_clock_facts *clocks)
{
    rf_buffer text = {0};

    if (rf_clock_facts_are_notable(clocks)) {
        rf_clock_facts_print(clocks, &text);
        rf_warn(log, "clocks: %s", rf_buffer_text(&text));
    }
    rf_buffer_release(&text);
}

/* Collective. */
static void hand_over_trace_stats(rf_trace_analysis *self)
{
    rf_message_sizes *sizes = &self->trace_stats.sizes;

    rf_comm_sum(self->context->comm, sizes->counts, RF_SIZE_CLASS_COUNT);
    rf_comm_sum(self->context->comm, sizes->bytes, RF_SIZE_CLASS_COUNT);
    rf_trace_stats_release(&self->profile->trace_stats);
    self->profile->trace_stats = self->trace_stats;
}

rf_trace_analysis *rf_trace_analysis_create(const rf_context *context, rf_trace *trace,
                                            rf_wait_request request, const rf_ranges *ranks,
                                            rf_profile *profile)
{
    rf_trace_analysis *self = rf_allocate(1, sizeof *self);

    *self = (rf_trace_analysis){context, trace, request, ranks, profile, profile->location_count};
    self->is_watched = !request.skips_waits || request.clocks == RF_CLOCKS_REPAIR;
    self->regions = rf_regions_import_all(&profile->regions, &trace->regions);
    self->earlier = profile->messages;
    profile->messages = (rf_messages){0};
    return self;
}

static void destroy(rf_trace_analysis *self)
{
    end_reading(self);
    rf_messages_release(&self->earlier);
    free(self->regions);
    free(self);
}

void rf_trace_analysis_finish(rf_trace_analysis *self, bool ok)
{
    if (ok) {
        rf_repair_warnings_give(self->context, self->trace, self->repairs);
        report_clocks(self->context->log, &self->trace_stats.clocks);
    }
    hand_over_trace_stats(self);
    for (size_t i = 0; i < self->earlier.count; i++) {
        rf_messages_add(&self->profile->messages, self->earlier.items[i]);
    }
    destroy(self);
}

bool rf_trace_analysis_retime(const rf_context *context, rf_trace *trace, rf_clock_mode mode,
                              rf_error *error)
{
    if (mode == RF_CLOCKS_KEEP) {
        return true;
    }
    rf_profile unused = {0};
    rf_trace_analysis *self =
        rf_trace_analysis_create(context, trace, (rf_wait_request){.clocks = mode}, NULL, &unused);

    rf_phase(context->log, "check clocks");
    bool ok = rf_trace_analysis_settle_clocks(self, error);

    if (ok && !rf_clock_facts_are_notable(&self->trace_stats.clocks)) {
        rf_note(context->log, "clocks: no receive precedes its send, so all times are kept");
    } else if (ok) {
        report_clocks(context->log, &self->trace_stats.clocks);
    }
    destroy(self);
    rf_profile_release(&unused);
    return ok;
}
