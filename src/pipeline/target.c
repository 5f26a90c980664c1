#include "pipeline/target.h"

#include "base/path.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool check_spares_inputs(const char *path, const rf_discovery *inputs, rf_error *error)
{
    struct stat status;

    if (!inputs || stat(path, &status) != 0) {
        return true;
    }
    for (size_t i = 0; i < inputs->chosen.count; i++) {
        const rf_source *source = &inputs->chosen.items[i];
        bool may_hold_it = S_ISDIR(status.st_mode) || source->bytes == (uint64_t)status.st_size;

        if (may_hold_it && rf_path_is_within(source->path, path)) {
            return rf_fail(error,
                           "%s: writing it would destroy the input %s; choose another output", path,
                           source->path);
        }
    }
    return true;
}

bool rf_target_begin(const rf_comm *comm, rf_output_request request, rf_output_kind kind,
                     const rf_discovery *inputs, rf_target *target, rf_error *error)
{
    rf_buffer name = {0};
    bool ok = true;

    *target = (rf_target){0};
    if (!request.path) {
        return rf_fail_usage(error, "no output was given; name it with -o");
    }
    if (rf_comm_is_first(comm)) {
        bool is_mistaken = kind == RF_OUTPUT_FILE && rf_path_is_directory(request.path);

        ok = (is_mistaken || check_spares_inputs(request.path, inputs, error)) &&
             rf_output_begin(&target->output, request.path, kind, request.force, error);
        rf_buffer_append_text(&name, ok ? target->output.temporary : "");
    }
    if (!rf_comm_agree(comm, ok, error)) {
        rf_buffer_release(&name);
        rf_output_release(&target->output);
        return false;
    }
    rf_comm_broadcast_buffer(comm, 0, &name);
    target->temporary = rf_text_copy(rf_buffer_text(&name));
    rf_buffer_release(&name);
    return true;
}

/* The user knows the output by its own name. */
static void hide_temporary(const rf_target *target, rf_error *error)
{
    rf_span rest = rf_span_of(error->message);

    if (target->output.temporary && rf_span_skip(&rest, target->output.temporary)) {
        rf_error_set(error, error->status, "%s%s", target->output.path, rest.start);
    }
}

bool rf_target_finish(const rf_comm *comm, rf_target *target, bool ok, rf_error *error)
{
    ok = rf_comm_agree(comm, ok, error);
    if (!ok) {
        hide_temporary(target, error);
    } else if (rf_comm_is_first(comm)) {
        ok = rf_output_commit(&target->output, error);
    }
    /* Not an agreement: a signal that comes now is too late to undo anything. */
    rf_comm_broadcast(comm, 0, &ok, sizeof ok);
    if (!ok) {
        rf_comm_broadcast(comm, 0, error, sizeof *error);
    }
    rf_output_release(&target->output);
    free(target->temporary);
    *target = (rf_target){0};
    return ok;
}
