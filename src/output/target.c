#include "output/target.h"

#include "io/path.h"
#include "output/protect.h"

bool rf_target_begin(const rf_comm *comm, rf_output_request request, rf_output_kind kind,
                     const rf_discovery *inputs, rf_target *target, rf_error *error)
{
    rf_buffer name = {0};
    bool ok = true;

    *target = (rf_target){0};
    if (!request.path) {
        return rf_fail_usage(error, "no output was given; name it with -o");
    }
    if (rf_comm_is_root(comm)) {
        bool is_mistaken = kind == RF_OUTPUT_FILE && rf_path_is_directory(request.path);

        ok = (is_mistaken || !inputs || rf_protect_inputs(request.path, inputs, error)) &&
             rf_output_begin_for_user(&target->output, request.path, kind, request.force, error);
        rf_buffer_append_text(&name, ok ? target->output.temporary : "");
    }
    if (!rf_comm_agree(comm, ok, error)) {
        rf_buffer_release(&name);
        rf_output_release(&target->output);
        return false;
    }
    rf_comm_broadcast_buffer(comm, 0, &name);
    target->temporary = rf_buffer_take_text(&name);
    return true;
}

static bool is_written_by(const rf_format *format, const char *name)
{
    if (format->writes_file) {
        return format->writes_file(name);
    }
    char *folder = rf_path_directory(name);
    bool is_in_place = rf_path_base(name) == name ||
                       (format->claims_subdirectory && format->claims_subdirectory(folder));

    free(folder);
    return is_in_place && format->claim_name && format->claim_name(name).preference != RF_UNCLAIMED;
}

/* Looks at one folder of `output`, "" being the top. Only the top may have folders of its own. */
static bool check_folder(const rf_format *format, const char *output, const char *folder,
                         rf_strings *folders, rf_error *error)
{
    char *directory = rf_path_join(output, folder);
    rf_listing listing;
    bool ok = rf_listing_read(&listing, directory, error);

    for (size_t i = 0; ok && i < listing.count; i++) {
        char *name = rf_text_format("%s%s%s", folder, *folder ? "/" : "", listing.names[i]);
        char *path = rf_path_join(output, name);
        bool is_folder = rf_path_is_directory(path);

        if (is_folder && !*folder) {
            rf_strings_add(folders, rf_span_of(name));
        } else if (is_folder || !is_written_by(format, name)) {
            ok = rf_fail(error,
                         "%s: holds %s, which is no part of %s output, so not even --force "
                         "replaces it; name a new directory",
                         output, name, format->name);
        }
        free(name);
        free(path);
    }
    rf_listing_release(&listing);
    free(directory);
    return ok;
}

static bool check_is_earlier_output(const rf_format *format, const char *output, rf_error *error)
{
    rf_strings folders = {0};
    bool ok = true;

    rf_strings_add(&folders, rf_span_of(""));
    for (size_t i = 0; ok && i < folders.count; i++) {
        ok = check_folder(format, output, folders.items[i].start, &folders, error);
    }
    rf_strings_release(&folders);
    return ok;
}

bool rf_target_begin_format(const rf_comm *comm, rf_output_request request, const rf_format *format,
                            const rf_discovery *inputs, rf_target *target, rf_error *error)
{
    bool would_replace = rf_comm_is_root(comm) && format->output_kind == RF_OUTPUT_DIRECTORY &&
                         request.path && rf_path_is_directory(request.path);
    bool ok = !would_replace || check_is_earlier_output(format, request.path, error);

    ok = ok && (!request.path || rf_output_check_name(request.path, format->writes_gzip, error));
    *target = (rf_target){0};
    return rf_comm_agree(comm, ok, error) &&
           rf_target_begin(comm, request, format->output_kind, inputs, target, error);
}

/* The user knows the output by its own name. */
static void hide_temporary(const rf_target *target, rf_error *error)
{
    rf_span rest = rf_span_of(error->message);

    if (target->output.temporary && rf_span_skip(&rest, target->output.temporary)) {
        rf_error_set(error, error->status, "%s%s", target->output.path, rest.start);
    }
}

bool rf_target_finish_all(const rf_comm *comm, rf_target *targets, size_t count, bool ok,
                          rf_error *error)
{
    rf_output **outputs = rf_allocate(count, sizeof(rf_output *));

    for (size_t i = 0; i < count; i++) {
        outputs[i] = &targets[i].output;
    }
    ok = rf_comm_agree(comm, ok, error) &&
         (!rf_comm_is_root(comm) || rf_output_commit_all(outputs, count, error));
    for (size_t i = 0; i < count; i++) {
        if (!ok) {
            hide_temporary(&targets[i], error);
        }
        rf_output_release(&targets[i].output);
        free(targets[i].temporary);
        targets[i] = (rf_target){0};
    }
    free(outputs);
    /* Not an agreement: a signal that comes now is too late to undo anything. */
    return rf_comm_follow_root(comm, ok, error);
}

bool rf_target_finish(const rf_comm *comm, rf_target *target, bool ok, rf_error *error)
{
    return rf_target_finish_all(comm, target, 1, ok, error);
}
