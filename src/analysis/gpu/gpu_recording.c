#include "analysis/gpu/gpu_recording.h"

#include "analysis/select/patterns.h"
#include "model/gpu_regions.h"
#include "model/process_groups.h"

typedef struct {
    bool is_step;
    bool is_profiler_step;
    bool is_work;       /* on a stream */
    bool is_collective; /* likewise */
    bool is_memory;     /* likewise, unless an event says what it is */
    uint8_t operation;
} region_facts;

/* What is open on the location that is being read. */
typedef struct {
    uint32_t location;
    bool is_stream;
    bool has_events;
    uint64_t latest;
    size_t depth;

    uint64_t open_launch; /* the position of the innermost plus one, or 0 */

    bool has_work; /* the innermost call is work so far */
    rf_device_work work;
    size_t collective_depth; /* 0 if none is open */
    rf_group_call collective;

    size_t step_depth; /* 0 if none is open */
    rf_gpu_period step;
    uint64_t step_count;
    rf_gpu_period profiler_step; /* the latest; its end is 0 until one has ended */
} track;

struct rf_gpu_recording {
    region_facts *regions;
    bool has_launches;
    track now;
};

/* By region, for the caller to free. NULL if the option was not given. */
static bool *mark_option(const rf_metadata *options, const char *key, const rf_regions *regions)
{
    size_t count = options ? options->count : 0;
    rf_patterns patterns = {rf_allocate(count, sizeof(const char *))};

    for (size_t i = 0; i < count; i++) {
        if (strcmp(options->items[i].key, key) == 0) {
            patterns.items[patterns.count++] = options->items[i].value;
        }
    }
    bool *marks = rf_patterns_mark(patterns, regions, NULL);

    free(patterns.items);
    return marks;
}

static region_facts facts_of(const char *name)
{
    /* Score-P and TAU fill the time in which a stream has no work with these. */
    static const char *const fillers[] = {"COMPUTE IDLE", ".TAU application", NULL};
    bool is_profiler_step = strcmp(name, RF_PROFILER_STEP) == 0;
    bool is_library = rf_process_groups_is_kernel(rf_span_of(name));

    return (region_facts){
        .is_step = is_profiler_step,
        .is_profiler_step = is_profiler_step,
        .is_work = !rf_text_is_among(name, fillers),
        .is_collective = is_library,
        .is_memory =
            strstr(name, "Memcpy") || strstr(name, "Memset") || strstr(name, "Memory copy"),
        .operation =
            is_library ? rf_process_groups_operation(rf_span_of(name)) : RF_UNKNOWN_OPERATION,
    };
}

static bool has_streams(const rf_trace *trace)
{
    for (size_t i = 0; i < trace->location_count; i++) {
        if (trace->locations[i].kind == RF_LOCATION_GPU) {
            return true;
        }
    }
    return false;
}

rf_gpu_recording *rf_gpu_recording_create(const rf_trace *trace, const rf_metadata *options)
{
    rf_gpu_recording *self = rf_allocate_zeroed(1, sizeof *self);
    bool hides_waits = rf_gpu_regions_hide_waits(&trace->regions);
    bool is_needed = has_streams(trace);
    bool *steps = mark_option(options, RF_STEP_OPTION, &trace->regions);
    bool *collectives = mark_option(options, RF_COLLECTIVE_OPTION, &trace->regions);

    self->has_launches = is_needed && hides_waits;
    self->regions = rf_allocate(trace->regions.count, sizeof *self->regions);
    for (size_t i = 0; i < trace->regions.count; i++) {
        self->regions[i] = facts_of(trace->regions.items[i].name);
        self->regions[i].is_step = steps ? steps[i] : self->regions[i].is_step;
        self->regions[i].is_collective |= collectives && collectives[i];
        is_needed |= self->regions[i].is_step;
    }
    free(steps);
    free(collectives);
    if (!is_needed && !hides_waits) {
        rf_gpu_recording_destroy(self);
        return NULL;
    }
    return self;
}

void rf_gpu_recording_destroy(rf_gpu_recording *self)
{
    free(self->regions);
    free(self);
}

void rf_gpu_recording_begin(rf_gpu_recording *self, uint32_t location, rf_location_kind kind)
{
    self->now = (track){location, kind == RF_LOCATION_GPU};
}

/* Formats without events for work and collectives have only the names of a stream's calls. */
static void enter(track *now, region_facts region, uint64_t time)
{
    now->depth++;
    if (region.is_step && now->step_depth == 0) {
        now->step_depth = now->depth;
        now->step = (rf_gpu_period){.start = time, .number = now->step_count++};
    }
    if (!now->is_stream) {
        return;
    }
    now->has_work = region.is_work;
    now->work = (rf_device_work){
        .start = time,
        .end = UINT64_MAX,
        .correlation = RF_NO_CORRELATION,
        .work_class = region.is_collective ? RF_WORK_COMMUNICATION
                      : region.is_memory   ? RF_WORK_MEMORY
                                           : RF_WORK_COMPUTE,
    };
    if (region.is_collective) {
        now->collective_depth = now->depth;
        now->collective =
            (rf_group_call){.start = time, .communicator = RF_NONE, .operation = region.operation};
    }
}

static void leave(track *now, rf_gpu_place place, uint64_t time, rf_paged *lists)
{
    rf_launch *launch = now->open_launch > 0
                            ? rf_paged_change(&lists[RF_LIST_LAUNCHES], now->open_launch - 1)
                            : NULL;

    if (launch && launch->place.node == place.node) {
        launch->end = time;
        now->open_launch = launch->next;
    }
    if (now->has_work) {
        now->work.place = place;
        now->work.end = RF_MIN(now->work.end, time); /* A cut may have shortened the call. */
        *(rf_device_work *)rf_paged_append(&lists[RF_LIST_WORK]) = now->work;
        now->has_work = false;
    }
    if (now->collective_depth == now->depth) {
        now->collective.place = place;
        now->collective.end = time;
        *(rf_group_call *)rf_paged_append(&lists[RF_LIST_COLLECTIVES]) = now->collective;
        now->collective_depth = 0;
    }
    if (now->step_depth == now->depth) {
        now->step.place = place;
        now->step.end = time;
        *(rf_gpu_period *)rf_paged_append(&lists[RF_LIST_STEPS]) = now->step;
        now->step_depth = 0;
    }
    now->depth--;
}

static void describe_work(rf_device_work *work, const rf_event *event)
{
    work->start = event->time - RF_MIN(event->work.delay, event->time);
    work->end = work->start + event->work.duration;
    work->correlation = event->work.correlation;
    if (event->id != RF_GPU_KERNEL) {
        work->work_class = RF_WORK_MEMORY;
    } else if (work->work_class == RF_WORK_MEMORY) {
        work->work_class = RF_WORK_COMPUTE;
    }
}

static void number_step(track *now, const rf_event *event, rf_paged *lists)
{
    rf_gpu_period *before = &now->profiler_step;

    if (before->end > 0 && event->step != before->number + 1) {
        *(rf_gpu_period *)rf_paged_append(&lists[RF_LIST_PAUSES]) =
            (rf_gpu_period){{now->location, RF_NONE}, before->end, event->time};
    }
    before->number = event->step;
    if (now->step_depth == now->depth) {
        now->step.number = event->step;
    }
}

/* Takes the events that follow the enter of a call. */
static void describe(track *now, const rf_event *event, rf_gpu_place place, rf_paged *lists)
{
    if (event->kind == RF_EVENT_GPU_LAUNCH) {
        *(rf_launch *)rf_paged_append(&lists[RF_LIST_LAUNCHES]) =
            (rf_launch){place, 0, event->work.correlation, now->open_launch};
        now->open_launch = lists[RF_LIST_LAUNCHES].count;
    } else if (event->kind == RF_EVENT_GPU_START) {
        describe_work(&now->work, event);
    } else if (event->kind == RF_EVENT_STEP) {
        number_step(now, event, lists);
    } else if (event->kind == RF_EVENT_GROUP_COLLECTIVE) {
        now->work.work_class = RF_WORK_COMMUNICATION;
        now->collective_depth = now->depth;
        now->collective = (rf_group_call){place,     event->time,
                                          0,         event->collective.bytes_sent,
                                          event->id, event->collective.operation};
    }
}

void rf_gpu_recording_take(rf_gpu_recording *self, const rf_intervals *batch, rf_paged *lists)
{
    track *now = &self->now;
    bool keeps_intervals = self->has_launches && !now->is_stream;

    if (!now->has_events) {
        now->has_events = true;
        *(rf_gpu_period *)rf_paged_append(&lists[RF_LIST_STARTS]) =
            (rf_gpu_period){{now->location, RF_NONE}, batch->start, batch->start};
    }
    for (size_t i = 0; i < batch->count; i++) {
        const rf_event *event = &batch->events[i];
        rf_gpu_place place = {now->location, batch->items[i].node};
        uint64_t time = batch->items[i].until;

        if (keeps_intervals && time > now->latest) {
            *(rf_host_interval *)rf_paged_append(&lists[RF_LIST_INTERVALS]) =
                (rf_host_interval){place, time};
            now->latest = time;
        }
        if (event->kind == RF_EVENT_ENTER) {
            enter(now, self->regions[event->id], time);
        } else if (event->kind != RF_EVENT_LEAVE) {
            describe(now, event, place, lists);
        } else if (place.node != RF_NONE && now->depth > 0) {
            if (self->regions[event->id].is_profiler_step) {
                now->profiler_step.end = time;
            }
            leave(now, place, time, lists);
        }
    }
}
