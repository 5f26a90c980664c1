#include "model/trace.h"

#include "base/memory.h"
#include "base/sort.h"

#include <assert.h>
#include <float.h>
#include <math.h>

static void unwrap(rf_trace *trace)
{
    rf_trace *source = trace->source;

    trace->close(trace->reader);
    if (trace->locations != source->locations) {
        free(trace->locations);
    }
    rf_strings_release(&trace->strings);
    *trace = *source;
    free(source);
}

void rf_trace_release(rf_trace *trace)
{
    while (trace->source) {
        unwrap(trace);
    }
    if (trace->close) {
        trace->close(trace->reader);
    }
    for (size_t i = 0; i < trace->location_count; i++) {
        rf_metadata_release(&trace->locations[i].metadata);
    }
    for (size_t i = 0; i < trace->communicator_count; i++) {
        if (trace->communicators[i].original == i) {
            free(trace->communicators[i].members);
            free(trace->communicators[i].threads);
        }
    }
    for (size_t i = 0; i < trace->group_count; i++) {
        free(trace->groups[i].members);
    }
    free(trace->groups);
    free(trace->windows);
    free(trace->locations);
    free(trace->communicators);
    rf_regions_release(&trace->regions);
    rf_metrics_release(&trace->counters);
    rf_inputs_release(&trace->inputs);
    rf_strings_release(&trace->strings);
    *trace = (rf_trace){0};
}

void rf_trace_wrap(rf_trace *trace, void *reader,
                   bool (*read)(rf_trace *trace, size_t location, rf_event_sink sink,
                                rf_error *error),
                   void (*close)(void *reader))
{
    trace->source = rf_duplicate(trace, 1, sizeof *trace);
    trace->inputs = (rf_inputs){0};
    trace->strings = (rf_strings){0};
    trace->reader = reader;
    trace->read = read;
    trace->close = close;
}

rf_trace *rf_trace_innermost(rf_trace *trace)
{
    while (trace->source) {
        trace = trace->source;
    }
    return trace;
}

bool rf_trace_read(rf_trace *trace, size_t location, rf_event_sink sink, rf_error *error)
{
    assert(location >= trace->own_first && location < trace->own_end);
    trace->locations[location].complete = true;
    trace->locations[location].unknown_records = 0;
    return trace->read(trace, location, sink, error);
}

rf_communicator *rf_trace_add_communicator(rf_trace *trace, const char *name,
                                           rf_communicator_kind kind, size_t member_count)
{
    trace->communicators = rf_reallocate(trace->communicators, trace->communicator_count + 1,
                                         sizeof *trace->communicators);
    rf_communicator *communicator = &trace->communicators[trace->communicator_count++];

    *communicator = (rf_communicator){
        .name = rf_strings_keep_text(&trace->strings, name),
        .kind = kind,
        .members = rf_allocate_zeroed(member_count, sizeof(int32_t)),
        .member_count = member_count,
        .first_group_size = member_count,
        .original = (uint32_t)trace->communicator_count - 1,
    };
    return communicator;
}

void rf_trace_add_duplicate(rf_trace *trace, const char *name, uint32_t original)
{
    rf_communicator *duplicate = rf_trace_add_communicator(trace, name, RF_COMMUNICATOR_INTRA, 0);
    const char *kept_name = duplicate->name;

    free(duplicate->members);
    *duplicate = trace->communicators[original];
    duplicate->name = kept_name;
}

static int compare_locations(const void *first, const void *second)
{
    const rf_trace_location *a = first;
    const rf_trace_location *b = second;

    return a->rank != b->rank ? RF_COMPARE(a->rank, b->rank) : RF_COMPARE(a->thread, b->thread);
}

uint32_t rf_trace_find_location(const rf_trace *trace, int32_t rank, int32_t thread)
{
    rf_trace_location wanted = {rank, thread};

    if (trace->location_count == 0) {
        return RF_NONE;
    }
    const rf_trace_location *found =
        bsearch(&wanted, trace->locations, trace->location_count, sizeof wanted, compare_locations);

    return found ? (uint32_t)(found - trace->locations) : RF_NONE;
}

double rf_trace_seconds(const rf_trace *trace, uint64_t time)
{
    return (double)(int64_t)(time - trace->start_time) / (double)trace->ticks_per_second;
}

uint64_t rf_trace_ticks(const rf_trace *trace, double seconds)
{
    /* A decimal time must not gain a tick from being rounded up in binary. */
    double ticks = ceil(seconds * (double)trace->ticks_per_second * (1 - 4 * DBL_EPSILON));

    return ticks < 0x1p64 ? (uint64_t)ticks : UINT64_MAX;
}
