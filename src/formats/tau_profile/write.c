#include "formats/tau_profile/write.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/stop.h"
#include "formats/tau_profile/export.h"
#include "formats/tau_profile/rows.h"

#include <ctype.h>
#include <sys/stat.h>

enum { LONGEST_FOLDER_NAME = 200 };

typedef struct {
    rf_tau_export export;
    rf_strings folders; /* by metric */
    rf_buffer common_attributes;
    rf_tau_thread thread;
    rf_buffer text;
} writer;

/* A metric's name may hold anything, and two may differ only in what a folder's name cannot. */
static void add_folder(rf_strings *folders, const char *directory, const char *metric)
{
    rf_buffer path = {0};

    rf_buffer_print(&path, "%s/" RF_TAU_METRIC_FOLDER, directory);
    for (size_t i = 0; metric[i] && i < LONGEST_FOLDER_NAME; i++) {
        bool is_safe = isascii(metric[i]) && (isalnum(metric[i]) || strchr("-.", metric[i]));

        rf_buffer_append(&path, is_safe ? &metric[i] : "_", 1);
    }
    while (rf_strings_find(folders, rf_buffer_span(&path)) != RF_NONE) {
        rf_buffer_print(&path, "_%zu", folders->count);
    }
    rf_strings_add(folders, rf_buffer_span(&path));
    rf_buffer_release(&path);
}

/* Collective. */
static bool make_folders(const rf_comm *comm, writer *self, const char *directory, rf_error *error)
{
    size_t count = self->export.profile->metrics.count;
    bool ok = true;

    if (count == 1) {
        rf_strings_add(&self->folders, rf_span_of(directory));
        return true;
    }
    for (size_t metric = 0; metric < count; metric++) {
        add_folder(&self->folders, directory, self->export.metrics[metric]);
        const char *folder = self->folders.items[metric].start;

        if (ok && rf_comm_is_first(comm) && mkdir(folder, 0777) != 0) {
            ok = rf_fail_system(error, folder, "write");
        }
    }
    return rf_comm_agree(comm, ok, error);
}

static void print_header(writer *self, size_t metric)
{
    const char *name = self->export.metrics[metric];
    rf_buffer *out = &self->text;

    rf_buffer_print(out, "%zu templated_functions_MULTI_%s\n", self->thread.rows.count, name);
    rf_buffer_append_text(out, "# Name Calls Subrs Excl Incl ProfileCalls # <metadata>");
    rf_tau_print_attribute(out, (rf_setting){RF_TAU_METRIC_KEY, name});
    rf_buffer_append(out, self->common_attributes.data, self->common_attributes.length);
    for (size_t i = 0; i < self->thread.metadata.count; i++) {
        rf_tau_print_attribute(out, self->thread.metadata.items[i]);
    }
    rf_buffer_append_text(out, "</metadata>\n");
}

static void print_rows(writer *self, size_t metric)
{
    const rf_values *rows = &self->thread.rows;
    rf_buffer *out = &self->text;

    for (size_t entry = 0; entry < rows->count; entry++) {
        rf_tau_timer timer = self->export.timers[rows->index[entry]];
        const double *numbers = rf_values_cells(rows, entry);

        rf_buffer_append_text(out, "\"");
        rf_buffer_append_text(out, timer.name);
        rf_buffer_append_text(out, "\"");
        rf_tau_print_numbers(out, numbers, 2);
        rf_tau_print_numbers(out, numbers + RF_TAU_ROW_WIDTH(metric), 2);
        rf_buffer_append_text(out, " 0 GROUP=\"");
        rf_buffer_append_text(out, timer.groups);
        rf_buffer_append_text(out, "\" \n");
    }
    rf_buffer_append_text(out, "0 aggregates\n");
}

static void print_events(writer *self)
{
    const rf_tau_thread *thread = &self->thread;
    rf_buffer *out = &self->text;

    if (thread->event_count > 0) {
        rf_buffer_print(out, "%zu userevents\n# eventname numevents max min mean sumsqr\n",
                        thread->event_count);
    }
    for (size_t i = 0; i < thread->event_count; i++) {
        rf_buffer_print(out, "\"%s\"", self->export.events.items[thread->events[i].id].name);
        rf_tau_print_event(out, &thread->events[i]);
        rf_buffer_append_text(out, "\n");
    }
}

static bool write_file(writer *self, size_t metric, rf_error *error)
{
    const rf_tau_thread *thread = &self->thread;
    char *path = rf_text_format("%s/profile.%d.%d.%d", self->folders.items[metric].start,
                                thread->node, thread->context, thread->thread);
    rf_file file;

    self->text.length = 0;
    print_header(self, metric);
    print_rows(self, metric);
    print_events(self);
    bool ok = rf_file_open_for_writing(&file, path, error) &&
              rf_file_write(&file, 0, self->text.data, self->text.length, error) &&
              rf_file_finish(&file, error);

    rf_file_close(&file);
    free(path);
    return ok;
}

bool rf_tau_profile_write(const rf_context *context, const rf_summary *summary, const char *path,
                          rf_error *error)
{
    const rf_profile *profile = &summary->profile;
    writer self = {0};

    rf_tau_export_begin(&self.export, context->comm, profile);
    for (size_t i = 0; i < self.export.common.count; i++) {
        rf_tau_print_attribute(&self.common_attributes, self.export.common.items[i]);
    }
    bool ok = make_folders(context->comm, &self, path, error);

    for (size_t i = 0; ok && i < profile->location_count; i++) {
        rf_tau_thread_fill(&self.thread, &self.export, &profile->locations[i]);
        for (size_t metric = 0; ok && metric < profile->metrics.count; metric++) {
            ok = rf_may_continue(error) && write_file(&self, metric, error);
        }
        rf_progress(context->log, (double)(i + 1), (double)profile->location_count);
    }
    rf_tau_export_release(&self.export);
    rf_strings_release(&self.folders);
    rf_buffer_release(&self.common_attributes);
    rf_tau_thread_release(&self.thread);
    rf_buffer_release(&self.text);
    return ok;
}
