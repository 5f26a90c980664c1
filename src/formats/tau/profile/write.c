#include "formats/tau/profile/write.h"

#include "base/memory.h"
#include "base/stop.h"
#include "formats/common/output_limits.h"
#include "formats/tau/profile/export.h"
#include "formats/tau/profile/rows.h"
#include "io/file.h"

#include <ctype.h>
#include <math.h>
#include <sys/stat.h>

enum { LONGEST_FOLDER_NAME = 200 };
enum { CALLS, SUBRS, EXCLUSIVE, INCLUSIVE, ROW_NUMBERS };

typedef struct {
    rf_tau_export export;
    rf_strings folders; /* by metric */
    rf_buffer common_attributes;
    bool adds_root; /* rows.h says why */
    rf_tau_thread thread;
    rf_values roots; /* of that thread */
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

        if (ok && rf_comm_is_root(comm) && mkdir(folder, 0777) != 0) {
            ok = rf_fail_system(error, folder, "write");
        }
    }
    return rf_comm_agree(comm, ok, error);
}

/* Collective. A flat profile stays flat, as TAU's own do. */
static bool needs_added_root(const rf_comm *comm, writer *self)
{
    const rf_profile *profile = self->export.profile;
    bool lacks_one_root = false;

    for (size_t i = 0; profile->tree_kind != RF_TREE_FLAT && i < profile->location_count; i++) {
        rf_tau_export_find_roots(&self->export, &profile->locations[i], &self->roots);
        lacks_one_root |= self->roots.count != 1;
    }
    return rf_comm_any(comm, lacks_one_root);
}

static void get_numbers(const rf_values *rows, size_t entry, size_t metric, double *numbers)
{
    const double *cells = rf_values_cells(rows, entry);

    memcpy(numbers, cells, 2 * sizeof *cells);
    memcpy(numbers + EXCLUSIVE, cells + RF_TAU_ROW_WIDTH(metric), 2 * sizeof *cells);
}

/* The place among the thread's rows of the one to write first. In a flat profile, that is the
 * longest. */
static size_t find_first_row(const writer *self)
{
    const rf_values *rows = &self->thread.rows;
    uint32_t root = RF_NONE;
    double longest = -INFINITY;

    for (size_t entry = 0; entry < self->roots.count; entry++) {
        double numbers[ROW_NUMBERS];

        get_numbers(&self->roots, entry, 0, numbers);
        if (numbers[INCLUSIVE] > longest) {
            longest = numbers[INCLUSIVE];
            root = self->roots.index[entry];
        }
    }
    for (size_t entry = 0; entry < rows->count; entry++) {
        if (rows->index[entry] == root) {
            return entry;
        }
    }
    return 0;
}

static void print_exact_numbers(const double *numbers, rf_buffer *out)
{
    rf_buffer text = {0};
    bool are_whole = true;

    for (size_t i = 0; i < ROW_NUMBERS; i++) {
        are_whole &= rint(numbers[i]) == numbers[i];
    }
    if (!are_whole) {
        rf_tau_print_numbers(&text, numbers, ROW_NUMBERS);
        rf_tau_print_attribute(out, (rf_setting){RF_TAU_FIRST_ROW_KEY, rf_buffer_text(&text) + 1});
    }
    rf_buffer_release(&text);
}

/* `first_numbers` are those that the first row has before it is rounded. */
static void print_header(writer *self, size_t metric, const double *first_numbers)
{
    const char *name = self->export.metrics[metric];
    size_t count = self->thread.rows.count + (self->adds_root ? 1 + self->roots.count : 0);
    rf_buffer *out = &self->text;

    rf_buffer_print(out, "%zu templated_functions_MULTI_%s\n", count, name);
    rf_buffer_append_text(out, "# Name Calls Subrs Excl Incl ProfileCalls # <metadata>");
    rf_tau_print_attribute(out, (rf_setting){RF_TAU_METRIC_KEY, name});
    print_exact_numbers(first_numbers, out);
    rf_buffer_append(out, self->common_attributes.data, self->common_attributes.length);
    for (size_t i = 0; i < self->thread.metadata.count; i++) {
        rf_tau_print_attribute(out, self->thread.metadata.items[i]);
    }
    rf_buffer_append_text(out, "</metadata>\n");
}

static void print_first_row(rf_tau_timer timer, const double *numbers, rf_buffer *out)
{
    rf_buffer_print(out, "\"%s\" %.0f %.0f %.0f %.0f 0 GROUP=\"%s\" \n", timer.name,
                    rint(numbers[CALLS]), rint(numbers[SUBRS]), rint(numbers[EXCLUSIVE]),
                    rint(numbers[INCLUSIVE]), timer.groups);
}

static void print_row(rf_tau_timer timer, bool is_below_added_root, const double *numbers,
                      rf_buffer *out)
{
    rf_buffer_append_text(out, is_below_added_root ? "\"" RF_TAU_ADDED_ROOT " => " : "\"");
    rf_buffer_append_text(out, timer.name);
    rf_buffer_append_text(out, "\"");
    rf_tau_print_numbers(out, numbers, ROW_NUMBERS);
    rf_buffer_append_text(out, " 0 GROUP=\"");
    rf_buffer_append_text(out, timer.groups);
    rf_buffer_append_text(out, "\" \n");
}

static void print_added_root(writer *self, size_t metric)
{
    const rf_values *roots = &self->roots;
    double total[ROW_NUMBERS] = {[CALLS] = 1};
    double numbers[ROW_NUMBERS];

    for (size_t entry = 0; entry < roots->count; entry++) {
        if (self->export.profile->regions.items[roots->index[entry]].additive) {
            get_numbers(roots, entry, metric, numbers);
            total[SUBRS] += numbers[CALLS];
            total[INCLUSIVE] += numbers[INCLUSIVE];
        }
    }
    print_first_row((rf_tau_timer){RF_TAU_ADDED_ROOT, RF_TAU_ADDED_ROOT_GROUP}, total, &self->text);
    for (size_t entry = 0; entry < roots->count; entry++) {
        rf_tau_timer timer = {self->export.timers[roots->index[entry]].name,
                              "TAU_CALLPATH|" RF_TAU_ADDED_ROOT_GROUP};

        get_numbers(roots, entry, metric, numbers);
        print_row(timer, true, numbers, &self->text);
    }
}

static void print_timers(writer *self, size_t metric)
{
    const rf_values *rows = &self->thread.rows;
    size_t first = self->adds_root ? rows->count : find_first_row(self);
    double numbers[ROW_NUMBERS] = {0};

    if (first < rows->count) {
        get_numbers(rows, first, metric, numbers);
    }
    print_header(self, metric, numbers);
    if (first < rows->count) {
        print_first_row(self->export.timers[rows->index[first]], numbers, &self->text);
    } else if (self->adds_root) {
        print_added_root(self, metric);
    }
    for (size_t entry = 0; entry < rows->count; entry++) {
        bool is_path = rows->index[entry] >= self->export.profile->regions.count;

        if (entry != first) {
            get_numbers(rows, entry, metric, numbers);
            print_row(self->export.timers[rows->index[entry]], is_path && self->adds_root, numbers,
                      &self->text);
        }
    }
    rf_buffer_append_text(&self->text, "0 aggregates\n");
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
    print_timers(self, metric);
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

    if (!rf_output_limits_check_paths(context->comm, summary, "tau-profile", true, error)) {
        return false;
    }
    rf_tau_export_begin(&self.export, context->comm, profile);
    for (size_t i = 0; i < self.export.common.count; i++) {
        rf_tau_print_attribute(&self.common_attributes, self.export.common.items[i]);
    }
    self.adds_root = needs_added_root(context->comm, &self);
    bool ok = make_folders(context->comm, &self, path, error);

    for (size_t i = 0; ok && i < profile->location_count; i++) {
        rf_tau_thread_fill(&self.thread, &self.export, &profile->locations[i]);
        rf_tau_export_find_roots(&self.export, &profile->locations[i], &self.roots);
        for (size_t metric = 0; ok && metric < profile->metrics.count; metric++) {
            ok = rf_stop_may_continue(error) && write_file(&self, metric, error);
        }
        rf_progress(context->log, (double)(i + 1), (double)profile->location_count);
    }
    rf_tau_export_release(&self.export);
    rf_strings_release(&self.folders);
    rf_buffer_release(&self.common_attributes);
    rf_tau_thread_release(&self.thread);
    rf_values_release(&self.roots);
    rf_buffer_release(&self.text);
    return ok;
}
