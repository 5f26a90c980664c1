#include "batch/state_db.h"

#include "base/hash.h"
#include "base/stop.h"
#include "input/fingerprint.h"
#include "io/json.h"
#include "io/output.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define LOCK_FILE "locks"

static uint64_t key_of(const char *output)
{
    return rf_hash(output, strlen(output), 0);
}

char *rf_state_db_path(const rf_job *job, const char *output, const char *ending)
{
    return rf_text_format("%s/" RF_JOB_STATE_DB "/%016" PRIx64 "%s", job->output, key_of(output),
                          ending);
}

static char *entry_path(const rf_job *job, const char *output)
{
    return rf_state_db_path(job, output, "");
}

static rf_state_db_entry read_entry(const char *path)
{
    FILE *file = fopen(path, "re");
    const char *owner;
    const char *output;
    const char *state;
    const char *reason;
    json_int_t task_hash;
    json_int_t shape;
    rf_state_db_entry entry = {0};

    if (!file) {
        return entry;
    }
    json_t *root = json_loadf(file, 0, NULL);

    if (json_unpack(root, "{ss ss ss ss sI sI}", "job", &owner, "output", &output, "state", &state,
                    "reason", &reason, "recipe", &task_hash, "shape", &shape) == 0) {
        entry = (rf_state_db_entry){
            rf_text_copy(owner),  rf_text_copy(output), rf_step_state_from_name(state),
            rf_text_copy(reason), (uint64_t)task_hash,  (uint64_t)shape};
    } else {
        entry = (rf_state_db_entry){.job = rf_text_copy(""), .state = RF_STEP_PENDING};
    }
    json_decref(root);
    fclose(file);
    return entry;
}

rf_state_db_entry rf_state_db_read(const rf_job *job, const char *output)
{
    char *path = entry_path(job, output);
    rf_state_db_entry entry = read_entry(path);

    free(path);
    return entry;
}

void rf_state_db_entry_release(rf_state_db_entry *entry)
{
    free(entry->job);
    free(entry->output);
    free(entry->reason);
    *entry = (rf_state_db_entry){0};
}

/* Written in place: an entry that a kill cuts short reads as pending, which is the truth. */
bool rf_state_db_write(const rf_job *job, const char *output, const rf_outcome *outcome,
                       uint64_t task_hash, rf_error *error)
{
    char *path = entry_path(job, output);
    char *product = rf_path_join(job->output, output);
    uint64_t shape = outcome->has_output ? rf_fingerprint_of(product, NULL).shape : 0;
    json_t *root =
        json_pack("{ss so ss ss sI sI}", "job", job->name, "output", rf_json_repaired_text(output),
                  "state", rf_step_state_name(outcome->state), "reason", rf_outcome_reason(outcome),
                  "recipe", (json_int_t)task_hash, "shape", (json_int_t)shape);
    bool ok = json_dump_file(root, path, 0) == 0 || rf_fail_system(error, path, "write");

    json_decref(root);
    free(product);
    free(path);
    return ok;
}

void rf_state_db_forget(const rf_job *job, const char *output)
{
    char *path = entry_path(job, output);

    unlink(path);
    free(path);
}

/* Each output is one byte of an empty file. A length of 0 means all of them. */
static bool set_lock(const rf_locks *locks, int command, short type, uint64_t first, off_t length)
{
    struct flock range = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)(first >> 2), .l_len = length};

    return fcntl(locks->descriptor, command, &range) == 0;
}

static bool was_busy(void)
{
    return errno == EAGAIN || errno == EACCES || errno == EINTR;
}

bool rf_locks_open(rf_locks *locks, const rf_job *job, rf_error *error)
{
    char *path = rf_text_format("%s/" RF_JOB_STATE_DB "/" LOCK_FILE, job->output);
    bool ok = rf_path_make_parents(path, error);

    *locks = (rf_locks){.descriptor = ok ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1};
    locks->is_open = locks->descriptor >= 0;
    if (ok && !locks->is_open) {
        ok = rf_fail_system(error, job->output, "write");
    }
    locks->is_unsupported = ok && !set_lock(locks, F_SETLK, F_RDLCK, 0, 1) && !was_busy();
    rf_locks_drop(locks);
    free(path);
    return ok;
}

void rf_locks_close(rf_locks *locks)
{
    if (locks->is_open) {
        close(locks->descriptor);
    }
    *locks = (rf_locks){0};
}

bool rf_locks_try(const rf_locks *locks, const rf_words *outputs)
{
    for (size_t i = 0; !locks->is_unsupported && i < outputs->count; i++) {
        if (!set_lock(locks, F_SETLK, F_WRLCK, key_of(outputs->items[i]), 1)) {
            rf_locks_drop(locks);
            return false;
        }
    }
    return true;
}

void rf_locks_drop(const rf_locks *locks)
{
    set_lock(locks, F_SETLK, F_UNLCK, 0, 0);
}

void rf_locks_wait(const rf_locks *locks, const char *output)
{
    set_lock(locks, F_SETLKW, F_WRLCK, key_of(output), 1);
}

/* A damaged entry could name any path, even one outside the output directory. */
static bool is_entry_of(const rf_job *job, const char *entry_file, const char *output)
{
    char *path = entry_path(job, output);
    bool is_same = strcmp(rf_path_base(path), rf_path_base(entry_file)) == 0;

    free(path);
    return is_same;
}

static void sweep_entry(const rf_job *job, const rf_locks *locks, const char *entry_file)
{
    rf_state_db_entry entry = read_entry(entry_file);

    if (entry.output && entry.state == RF_STEP_PENDING &&
        is_entry_of(job, entry_file, entry.output) &&
        rf_locks_try(locks, &(rf_words){&entry.output, 1})) {
        char *path = rf_path_join(job->output, entry.output);

        rf_output_clear_leftovers(path);
        rf_locks_drop(locks);
        free(path);
    }
    rf_state_db_entry_release(&entry);
}

void rf_state_db_sweep(const rf_job *job, const rf_locks *locks)
{
    char *directory = rf_path_join(job->output, RF_JOB_STATE_DB);
    rf_listing listing;
    rf_error ignored;

    rf_listing_read(&listing, directory, &ignored);
    for (size_t i = 0; i < listing.count && rf_stop_may_continue(&ignored); i++) {
        char *path = rf_path_join(directory, listing.names[i]);

        /* Closing the file of locks would drop them all. A name with a dot is a manifest's. */
        if (strcmp(listing.names[i], LOCK_FILE) != 0 && !strchr(listing.names[i], '.')) {
            sweep_entry(job, locks, path);
        }
        free(path);
    }
    rf_listing_release(&listing);
    free(directory);
}
