#include "batch/manifest.h"

#include "base/hash.h"
#include "batch/scan.h"
#include "batch/state_db.h"
#include "input/fingerprint.h"
#include "io/path.h"

#include <unistd.h>

#define VALID ".inputs"
#define PROPOSED ".inputs-next"

/* A manifest's labels: hashes of the options, of the outputs, and of the output to be replaced. */
enum { OPTIONS, SHAPE, REPLACED };

/* A file that was not read is listed too, so that it does not pass for a new one later. */
enum { WAS_READ = 1, IS_RUN = 2 };

static bool load(const rf_job *job, const rf_task *task, const char *ending, rf_file_list *list)
{
    char *path = rf_state_db_path(job, task->outputs.items[0], ending);
    bool ok = rf_file_list_load(list, path);

    free(path);
    return ok;
}

static uint64_t group_of(const char *label)
{
    return rf_hash(label, strlen(label), 0);
}

/* The path of a run changes with the working directory, so its name stands in for it. */
static char *name_file(const char *root, const char *label, const char *path)
{
    rf_span rest = rf_span_of(path);
    size_t directory = (size_t)(rf_path_base(root) - root);

    if (rf_span_skip(&rest, root)) {
        return rf_text_format("%s%s", label, rest.start);
    }
    return rf_path_beside(label, strncmp(path, root, directory) == 0 ? path + directory : path);
}

/* Adds the files of `path`, which is `root` or belongs to it. */
static void add_files(const rf_job *job, const char *path, const char *root, const char *label,
                      uint64_t flags, rf_file_list *manifest)
{
    rf_file_list files = {0};

    rf_fingerprint_list(path, job->output, &files);
    for (size_t i = 0; i < files.names.count; i++) {
        char *name = name_file(root, label, files.names.items[i].start);

        rf_file_list_add(manifest, name, (rf_listed_file){files.items[i].stamp, group_of(label)})
            ->flags |= flags;
        free(name);
    }
    rf_file_list_release(&files);
}

static void add_files_to_read(const rf_job *job, const rf_task *task, const char *path,
                              const char *root, const char *label, rf_file_list *manifest)
{
    /* Export packs all that a run holds. */
    if (!rf_path_is_directory(path) || strcmp(task->step->command->name, "export") == 0) {
        add_files(job, path, root, label, WAS_READ, manifest);
        return;
    }
    const rf_step_value *from = rf_step_find(task->step, "from");
    rf_comm *alone = rf_comm_create_single();
    rf_discovery found;
    rf_error ignored;
    bool ok = rf_discover(&(rf_context){alone, NULL},
                          (rf_input_request){&path, 1, from ? from->text : NULL}, &found, &ignored);

    for (size_t i = 0; ok && i < found.archives.count; i++) {
        add_files(job, found.archives.items[i].path, root, label, WAS_READ, manifest);
    }
    for (size_t i = 0; ok && found.archives.count == 0 && i < found.chosen.count; i++) {
        add_files(job, found.chosen.items[i].path, root, label, WAS_READ, manifest);
    }
    rf_discovery_release(&found);
    rf_comm_destroy(alone);
}

static void add_input(const rf_plan *plan, const rf_task *task, const rf_task_value *value,
                      rf_file_list *manifest)
{
    const rf_run *run = value->run != RF_NONE ? &plan->runs.items[value->run] : NULL;
    bool is_in_run = run && rf_span_starts_with(rf_span_of(value->source->text), RF_PLACE_OF_PATH);
    const char *root = is_in_run ? run->path : value->text;
    char *label = run ? rf_job_fill_placeholders(is_in_run ? RF_PLACE_OF_NAME : value->source->text,
                                                 run->name, run->name)
                      : rf_text_copy(value->source->text);

    add_files(plan->job, root, root, label, 0, manifest);
    add_files_to_read(plan->job, task, value->text, root, label, manifest);
    /* This says that the group is among the inputs, even if it has no file left. */
    rf_file_list_add(manifest, label, (rf_listed_file){.group = group_of(label)});
    free(label);
}

/* An earlier step's output stands for the files that it was made from, even those that are gone. */
static void inherit(const rf_job *job, const rf_task *writer, rf_file_list *manifest)
{
    rf_file_list earlier = {0};

    load(job, writer, VALID, &earlier);
    for (size_t i = 0; i < earlier.names.count; i++) {
        rf_file_list_add(manifest, earlier.names.items[i].start, earlier.items[i])->flags |=
            earlier.items[i].flags;
    }
    rf_file_list_release(&earlier);
}

/* A final step may read thousands of runs, so of their outputs it notes only that they are there.
 */
static void add_run(const rf_plan *plan, const rf_task_value *value, rf_file_list *manifest)
{
    char *name = rf_text_format("the run %s", plan->runs.items[value->run].name);
    rf_listed_file *run = rf_file_list_add(manifest, name, (rf_listed_file){0});

    run->flags = WAS_READ | IS_RUN;
    if (value->writer != RF_NONE) {
        run->stamp.modified += rf_fingerprint_of(value->text, NULL).stamp;
    }
    free(name);
}

rf_file_list rf_manifest_make(const rf_attempt *attempt, const rf_task *task, const bool *left_out)
{
    const rf_plan *plan = &attempt->plan;
    rf_file_list manifest = {.labels[OPTIONS] = rf_scan_options_hash(task->step)};

    for (const rf_task_value *value = task->values; value < task->values + task->value_count;
         value++) {
        bool has_run = value->run != RF_NONE;

        /* The store's tags are meant to shift. */
        if (value->source->role != RF_VALUE_INPUT_PATH ||
            (has_run && left_out && left_out[value->run]) ||
            rf_job_stand_in_at(plan->job,
                               has_run ? plan->runs.items[value->run].path : value->text)) {
            continue;
        }
        if (has_run && task->run == RF_NONE) {
            add_run(plan, value, &manifest);
        }
        if (value->writer == RF_NONE) {
            add_input(plan, task, value, &manifest);
        } else if (!has_run || task->run != RF_NONE) {
            inherit(plan->job, &plan->tasks[value->writer], &manifest);
        }
    }
    return manifest;
}

static uint64_t shape_of_outputs(const rf_job *job, const rf_task *task)
{
    uint64_t shape = 0;

    for (size_t i = 0; i < task->outputs.count; i++) {
        char *path = rf_path_join(job->output, task->outputs.items[i]);

        shape += rf_fingerprint_of(path, NULL).shape;
        free(path);
    }
    return shape;
}

static bool is_read(const rf_listed_file *file)
{
    return file && file->flags & WAS_READ;
}

/* Counts the files that would no longer be read: all of them, and those that cannot be. */
static size_t count_dropped(const rf_file_list *before, const rf_file_list *now,
                            rf_input_change *change)
{
    rf_map groups = {0};
    size_t dropped = 0;

    for (size_t i = 0; i < now->names.count; i++) {
        rf_map_put(&groups, now->items[i].group >> 1, 0);
    }
    for (size_t i = 0; i < before->names.count; i++) {
        const rf_listed_file *old = &before->items[i];
        const rf_listed_file *file = rf_file_list_find(now, before->names.items[i].start);
        bool is_gone = !file || (file->stamp.bytes == 0 && old->stamp.bytes > 0);
        bool is_wanted = old->flags & IS_RUN || rf_map_get(&groups, old->group >> 1) != RF_NONE;
        bool has_shrunk = !is_gone && file->stamp.bytes < old->stamp.bytes;

        if (!is_read(old)) {
            continue;
        }
        if (change->lost == 0 && (is_gone || !is_read(file) || (has_shrunk && dropped == 0))) {
            snprintf(change->example, sizeof change->example, "%s", before->names.items[i].start);
        }
        change->lost += is_gone && is_wanted;
        change->has_shrunk_file |= has_shrunk;
        dropped += is_gone || !is_read(file);
    }
    rf_map_release(&groups);
    return dropped;
}

rf_input_change rf_manifest_compare(const rf_job *job, const rf_task *task, const rf_file_list *now)
{
    rf_file_list before = {0};
    rf_input_change change = {.is_known = load(job, task, VALID, &before)};
    bool reads_others = false;
    bool has_news = false;

    for (size_t i = 0; i < now->names.count; i++) {
        const rf_listed_file *file = &now->items[i];
        const rf_listed_file *old = rf_file_list_find(&before, now->names.items[i].start);

        if (is_read(file)) {
            change.read_now++;
            reads_others |= !is_read(old);
            has_news |= !old || old->stamp.bytes != file->stamp.bytes ||
                        old->stamp.modified != file->stamp.modified;
        }
    }
    size_t dropped = count_dropped(&before, now, &change);

    change.lost = reads_others ? change.lost : dropped;
    change.holds_all = change.is_known && !has_news &&
                       before.labels[OPTIONS] == now->labels[OPTIONS] &&
                       before.labels[SHAPE] == shape_of_outputs(job, task);
    rf_file_list_release(&before);
    return change;
}

bool rf_manifest_exists(const rf_job *job, const rf_task *task)
{
    char *path = rf_state_db_path(job, task->outputs.items[0], VALID);
    bool exists = rf_path_exists(path);

    free(path);
    return exists;
}

/* A new output is renamed into place, so it has another inode. It is 0 if there is none. */
static uint64_t identity_of_output(const rf_job *job, const rf_task *task)
{
    char *path = rf_path_join(job->output, task->outputs.items[0]);
    rf_file_stamp stamp;
    bool exists = rf_file_stamp_take(path, &stamp);

    free(path);
    return exists ? rf_hash(&stamp.inode, sizeof stamp.inode, stamp.modified) : 0;
}

static bool save(const rf_job *job, const rf_task *task, const char *ending,
                 const rf_file_list *manifest, rf_error *error)
{
    char *path = rf_state_db_path(job, task->outputs.items[0], ending);
    bool ok = rf_file_list_save(manifest, path, error);

    free(path);
    return ok;
}

bool rf_manifest_propose(const rf_job *job, const rf_task *task, rf_file_list *manifest,
                         rf_error *error)
{
    manifest->labels[REPLACED] = identity_of_output(job, task);
    return save(job, task, PROPOSED, manifest, error);
}

bool rf_manifest_settle(const rf_job *job, const rf_task *task, bool is_written, rf_error *error)
{
    char *path = rf_state_db_path(job, task->outputs.items[0], PROPOSED);
    rf_file_list manifest = {0};
    bool ok = true;

    if (rf_file_list_load(&manifest, path)) {
        uint64_t identity = identity_of_output(job, task);

        if (is_written || (identity != 0 && identity != manifest.labels[REPLACED])) {
            manifest.labels[SHAPE] = shape_of_outputs(job, task);
            ok = save(job, task, VALID, &manifest, error);
        }
    }
    if (ok) {
        unlink(path);
    }
    rf_file_list_release(&manifest);
    free(path);
    return ok;
}
