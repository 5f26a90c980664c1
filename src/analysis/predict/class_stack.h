/* Follows the class of a location's time through its calls. Nothing here communicates. */
#ifndef RF_ANALYSIS_PREDICT_CLASS_STACK_H
#define RF_ANALYSIS_PREDICT_CLASS_STACK_H

#include "analysis/predict/lanes.h"
#include "analysis/replay/fork_paths.h"
#include "analysis/replay/tasks.h"

typedef struct {
    uint32_t region;
    uint16_t time_class;
    uint16_t visited; /* the balanced regions that are open */
    uint16_t allowed; /* the bits that a callee may set */
} rf_class_frame;

typedef struct {
    const rf_lanes *lanes;
    rf_class_frame *frames; /* frame 0 is what the outermost call continues */
    size_t depth;
    size_t capacity;
    size_t batch_count;
    rf_tasks tasks;
    rf_fork_paths *forks; /* NULL unless the location is a worker */
    uint16_t inherited;   /* the balanced regions that it was in by a fork */
} rf_class_stack;

rf_class_stack rf_class_stack_create(const rf_lanes *lanes, rf_fork_paths *forks);
void rf_class_stack_release(rf_class_stack *stack);

/* Before a batch. */
void rf_class_stack_reserve(rf_class_stack *stack, size_t events);

static inline rf_class_frame rf_class_stack_callee(const rf_lanes *lanes, rf_class_frame caller,
                                                   uint32_t region)
{
    rf_region_effect effect = lanes->effects[region];
    uint16_t allowed = caller.allowed & (uint16_t)~effect.bars;
    uint16_t time_class = ((caller.time_class & effect.keeps) | effect.sets) & allowed;

    return (rf_class_frame){region, time_class, caller.visited | (time_class & lanes->balanced),
                            time_class & RF_CLASS_UNTIMED ? RF_CLASS_UNTIMED : allowed};
}

/* For rf_class_stack_take() alone. */
void rf_class_stack_take_rare(rf_class_stack *stack, const rf_event *event);

/* Returns the innermost call after the event. */
static inline const rf_class_frame *rf_class_stack_take(rf_class_stack *stack,
                                                        const rf_event *event)
{
    rf_class_frame *top = stack->frames + stack->depth;

    if (event->kind == RF_EVENT_ENTER) {
        top[1] = rf_class_stack_callee(stack->lanes, *top, event->id);
        stack->depth++;
        return top + 1;
    }
    if (event->kind == RF_EVENT_LEAVE && event->id == top->region) {
        stack->depth--;
        return top - 1;
    }
    if (event->kind == RF_EVENT_LEAVE || rf_event_is(event->kind, RF_TRAIT_THREADS)) {
        rf_class_stack_take_rare(stack, event);
    }
    return stack->frames + stack->depth;
}

#endif
