#include "batch/capture.h"

#include "base/utf8.h"
#include "io/path.h"

#include <stdlib.h>
#include <unistd.h>

static void take_message(rf_log *log, rf_log_kind kind, const char *text)
{
    rf_capture *capture = (rf_capture *)log;
    rf_buffer safe = {0};

    if (kind == RF_LOG_PHASE) {
        return;
    }
    if (kind == RF_LOG_WARNING) {
        rf_warn(capture->shared, "%s: %s", capture->label, text);
    }
    rf_utf8_append_printable(&safe, rf_span_of(text));
    fprintf(capture->log_file, "%s: %s\n", kind == RF_LOG_WARNING ? "warning" : "note",
            rf_buffer_text(&safe));
    rf_buffer_release(&safe);
}

static void take_salvage(rf_log *log, const char *text)
{
    rf_capture *capture = (rf_capture *)log;

    if (!capture->salvage) {
        capture->salvage = rf_text_copy(text);
    }
}

static bool begin_printed(rf_capture *capture, const char *path, rf_error *error)
{
    if (!rf_output_begin_for_user(&capture->printed, path, RF_OUTPUT_FILE, true, error)) {
        return false;
    }
    capture->out = fopen(capture->printed.temporary, "we");
    return capture->out || rf_fail_system(error, path, "write");
}

bool rf_capture_begin(rf_capture *capture, const rf_plan *plan, const rf_task *task, rf_log *shared,
                      rf_error *error)
{
    const rf_job *job = plan->job;

    *capture = (rf_capture){
        .log = {.message = take_message, .salvaged = take_salvage},
        .shared = shared,
        .label =
            task->run != RF_NONE ? plan->runs.items[task->run].name : task->step->command->name,
        .log_path = rf_text_format("%s/%s" RF_JOB_LOGS "/%s.log", job->output, job->name,
                                   task->outputs.items[0]),
    };
    if (!rf_path_make_parents(capture->log_path, error)) {
        return false;
    }
    capture->log_file = fopen(capture->log_path, "we");
    if (!capture->log_file) {
        return rf_fail_system(error, capture->log_path, "write");
    }
    if (!task->step->printed) {
        capture->out = capture->log_file;
        return true;
    }
    char *path = rf_path_join(job->output, task->outputs.items[task->outputs.count - 1]);
    bool ok = begin_printed(capture, path, error);

    free(path);
    return ok;
}

bool rf_capture_commit(rf_capture *capture, rf_error *error)
{
    if (capture->out == capture->log_file) {
        return true;
    }
    bool has_failed = ferror(capture->out);

    has_failed |= fclose(capture->out) != 0;
    capture->out = NULL;
    return has_failed ? rf_fail_system(error, capture->printed.path, "write")
                      : rf_output_commit(&capture->printed, error);
}

void rf_capture_release(rf_capture *capture)
{
    if (capture->out && capture->out != capture->log_file) {
        fclose(capture->out);
    }
    if (capture->log_file) {
        if (ftell(capture->log_file) == 0) {
            unlink(capture->log_path);
        }
        fclose(capture->log_file);
    }
    rf_output_release(&capture->printed);
    free(capture->log_path);
    free(capture->salvage);
    *capture = (rf_capture){0};
}
