/* The record of which files were read, and in what state they were found. */
#ifndef RF_MODEL_INPUTS_H
#define RF_MODEL_INPUTS_H

#include "base/buffer.h"
#include "base/strings.h"

/* The states are ordered from good to bad. */
typedef enum {
    RF_INPUT_OK,
    RF_INPUT_FAILED, /* it is whole, but the command that it measures failed */
    RF_INPUT_CUT,    /* part of it was salvaged */
    RF_INPUT_EMPTY,
    RF_INPUT_UNREADABLE,
    RF_INPUT_MISSING,
    RF_INPUT_STALE, /* all or part of it is of an earlier run, and was set aside */
} rf_input_state;

typedef struct {
    const char *path;
    const char *format;
    int64_t bytes; /* -1 if unknown */
    rf_input_state state;
    const char *message;
} rf_input;

/* All zeros is an empty list. It owns all the strings. */
typedef struct {
    rf_input *items;
    size_t count;
    size_t capacity;
    rf_strings strings;
} rf_inputs;

void rf_inputs_release(rf_inputs *inputs);

/* Copies the strings. `message` may be NULL; if it starts with the path, that is left out. */
void rf_inputs_add(rf_inputs *inputs, rf_input input);

/* Sorts by path. A file that was listed several times keeps its worst state. */
void rf_inputs_sort(rf_inputs *inputs);

/* These count inputs. Every state but RF_INPUT_OK counts as damaged. */
size_t rf_inputs_count_damaged(const rf_inputs *inputs);
size_t rf_inputs_count_in_state(const rf_inputs *inputs, rf_input_state state);

/* Whether any damage cost data. Files of an earlier run that were set aside are no loss. */
static inline bool rf_inputs_have_losses(const rf_inputs *inputs)
{
    return rf_inputs_count_damaged(inputs) > rf_inputs_count_in_state(inputs, RF_INPUT_STALE);
}

/* The error for two files that give one location the same metric. Returns false. */
bool rf_inputs_fail_same_metric(rf_error *error, const char *first, const char *second,
                                const char *metric);

const char *rf_input_state_name(rf_input_state state);
rf_input_state rf_input_state_from_name(const char *name);

void rf_inputs_pack(const rf_inputs *inputs, rf_buffer *out);
void rf_inputs_merge(rf_inputs *inputs, rf_span packed);

#endif
