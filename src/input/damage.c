#include "input/damage.h"

#include "formats/common/marks.h"

enum { MAX_WARNINGS = 20 };

static const rf_input *first_damaged(const rf_inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        if (inputs->items[i].state != RF_INPUT_OK) {
            return &inputs->items[i];
        }
    }
    return NULL;
}

/* A rerun may leave thousands of files, and one message serves them all. */
static void warn_about_stale(rf_log *log, const rf_inputs *inputs)
{
    size_t count = rf_inputs_count_in_state(inputs, RF_INPUT_STALE);
    const rf_input *first = inputs->items;

    if (count == 0) {
        return;
    }
    while (first->state != RF_INPUT_STALE) {
        first++;
    }
    if (count == 1) {
        rf_warn(log, "%s: stale: %s; set aside", first->path, first->message);
    } else {
        rf_warn(log, "%s and %zu more: stale: %s; set aside", first->path, count - 1,
                first->message);
    }
}

static void warn_about_each(rf_log *log, const rf_inputs *inputs)
{
    size_t damaged = 0;

    for (size_t i = 0; i < inputs->count; i++) {
        const rf_input *input = &inputs->items[i];

        if (input->state != RF_INPUT_OK && input->state != RF_INPUT_STALE &&
            ++damaged <= MAX_WARNINGS) {
            rf_warn(log, "%s: %s: %s", input->path, rf_input_state_name(input->state),
                    input->message);
        }
    }
    if (damaged > MAX_WARNINGS) {
        rf_warn(log, "%zu more files are damaged; 'rankfold show --view inputs' lists all",
                damaged - MAX_WARNINGS);
    }
}

bool rf_damage_review(const rf_context *context, const rf_inputs *inputs, bool strict,
                      bool has_data, bool *complete, rf_error *error)
{
    const rf_input *first = first_damaged(inputs);
    bool ok = true;

    has_data = rf_comm_any(context->comm, has_data);
    *complete = !rf_comm_any(context->comm, first != NULL);
    if (first && (strict || !has_data)) {
        ok = rf_fail(error, "%s: %s: %s; %s", first->path, rf_input_state_name(first->state),
                     first->message,
                     has_data ? "leave out --strict to use the rest" : "nothing readable is left");
    } else if (first) {
        size_t damaged = rf_inputs_count_damaged(inputs);

        warn_about_stale(context->log, inputs);
        warn_about_each(context->log, inputs);
        rf_salvaged(context->log, "%zu damaged file%s; %s: %s: %s", damaged, rf_plural(damaged),
                    first->path, rf_input_state_name(first->state), first->message);
    }
    return rf_comm_agree(context->comm, ok, error);
}

void rf_damage_mark(const rf_comm *comm, rf_summary *summary)
{
    if (rf_comm_any(comm, rf_inputs_have_losses(&summary->profile.inputs))) {
        rf_profile_set_metadata(&summary->profile, rf_span_of(RF_SALVAGED_MARK), rf_span_of("yes"));
    }
}

void rf_damage_inherit(const rf_comm *comm, rf_profile *profile)
{
    rf_inputs *inputs = &profile->inputs;
    bool is_marked = *rf_metadata_get(&profile->metadata, RF_SALVAGED_MARK);

    for (size_t i = 0; !is_marked && i < profile->location_count; i++) {
        is_marked = !profile->locations[i].facts.complete ||
                    *rf_location_setting(&profile->locations[i], RF_SALVAGED_MARK);
    }
    if (rf_comm_any(comm, is_marked) && inputs->count > 0 && !first_damaged(inputs)) {
        inputs->items->state = RF_INPUT_CUT;
        inputs->items->message = "was converted from a damaged run, and lacks what that had lost";
    }
}
