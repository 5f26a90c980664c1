#include "model/inputs.h"

#include "base/memory.h"
#include "base/sort.h"

static const char *const state_names[] = {
    [RF_INPUT_OK] = "ok",
    [RF_INPUT_FAILED] = "failed",
    [RF_INPUT_CUT] = "cut",
    [RF_INPUT_EMPTY] = "empty",
    [RF_INPUT_UNREADABLE] = "unreadable",
    [RF_INPUT_MISSING] = "missing",
    [RF_INPUT_STALE] = "stale",
};

void rf_inputs_release(rf_inputs *inputs)
{
    free(inputs->items);
    rf_strings_release(&inputs->strings);
    *inputs = (rf_inputs){0};
}

void rf_inputs_add(rf_inputs *inputs, rf_input input)
{
    rf_span message = rf_span_of(input.message ? input.message : "");
    rf_span without_path = message;

    if (rf_span_skip(&without_path, input.path) && rf_span_skip(&without_path, ":")) {
        message = without_path;
    }
    /* Not as a name, which is trimmed and repaired: --remove-inputs goes by this path. */
    input.path = rf_strings_store(&inputs->strings, rf_span_of(input.path)).start;
    input.format = rf_strings_keep_text(&inputs->strings, input.format);
    input.message = rf_strings_keep(&inputs->strings, message);
    RF_RESERVE(inputs->items, inputs->capacity, inputs->count + 1);
    inputs->items[inputs->count++] = input;
}

static int compare_inputs(const void *first, const void *second)
{
    const rf_input *a = first;
    const rf_input *b = second;
    int order = strverscmp(a->path, b->path);

    if (order == 0) {
        order = RF_COMPARE(b->state, a->state);
    }
    return order != 0 ? order : strcmp(a->message, b->message);
}

void rf_inputs_sort(rf_inputs *inputs)
{
    rf_input *items = inputs->items;
    size_t kept = 0;

    rf_sort(items, inputs->count, sizeof *items, compare_inputs);
    for (size_t i = 0; i < inputs->count; i++) {
        if (kept > 0 && strcmp(items[kept - 1].path, items[i].path) == 0) {
            items[kept - 1].bytes = RF_MAX(items[kept - 1].bytes, items[i].bytes);
        } else {
            items[kept++] = items[i];
        }
    }
    inputs->count = kept;
}

size_t rf_inputs_count_in_state(const rf_inputs *inputs, rf_input_state state)
{
    size_t count = 0;

    for (size_t i = 0; i < inputs->count; i++) {
        count += inputs->items[i].state == state;
    }
    return count;
}

size_t rf_inputs_count_damaged(const rf_inputs *inputs)
{
    return inputs->count - rf_inputs_count_in_state(inputs, RF_INPUT_OK);
}

bool rf_inputs_fail_same_metric(rf_error *error, const char *first, const char *second,
                                const char *metric)
{
    return rf_fail(error,
                   "%s and %s both give '%s' for one rank and thread; all inputs form one run, so "
                   "use 'rankfold run' for many runs, or 'rankfold diff' to compare two",
                   first, second, metric);
}

const char *rf_input_state_name(rf_input_state state)
{
    return state_names[state];
}

rf_input_state rf_input_state_from_name(const char *name)
{
    for (size_t state = 0; state < RF_COUNT_OF(state_names); state++) {
        if (strcmp(name, state_names[state]) == 0) {
            return (rf_input_state)state;
        }
    }
    return RF_INPUT_UNREADABLE;
}

void rf_inputs_pack(const rf_inputs *inputs, rf_buffer *out)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const rf_input *input = &inputs->items[i];

        rf_pack_text(out, input->path);
        rf_pack_text(out, input->format);
        rf_pack_integer(out, input->bytes);
        rf_pack_integer(out, input->state);
        rf_pack_text(out, input->message);
    }
}

void rf_inputs_merge(rf_inputs *inputs, rf_span packed)
{
    while (packed.length > 0) {
        rf_input input;

        input.path = rf_unpack_text(&packed);
        input.format = rf_unpack_text(&packed);
        input.bytes = rf_unpack_integer(&packed);
        input.state = (rf_input_state)rf_unpack_integer(&packed);
        input.message = rf_unpack_text(&packed);
        rf_inputs_add(inputs, input);
    }
}
