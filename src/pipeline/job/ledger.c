#include "pipeline/job/ledger.h"

#include "base/hash.h"
#include "pipeline/job/footprint.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <unistd.h>

static uint64_t key_of(const char *output)
{
    return rf_hash(output, strlen(output), 0);
}

static char *entry_path(const rf_job *job, const char *output)
{
    return rf_text_format("%s/" RF_JOB_LEDGER "/%016" PRIx64, job->output, key_of(output));
}

rf_entry rf_ledger_read(const rf_job *job, const char *output)
{
    char *path = entry_path(job, output);
    FILE *file = fopen(path, "re");
    const char *owner;
    const char *state;
    const char *reason;
    json_int_t recipe;
    json_int_t shape;
    rf_entry entry = {0};

    free(path);
    if (!file) {
        return entry;
    }
    json_t *root = json_loadf(file, 0, NULL);

    if (json_unpack(root, "{ss ss ss sI sI}", "job", &owner, "state", &state, "reason", &reason,
                    "recipe", &recipe, "shape", &shape) == 0) {
        entry = (rf_entry){rf_text_copy(owner), rf_step_state_from_name(state),
                           rf_text_copy(reason), (uint64_t)recipe, (uint64_t)shape};
    } else {
        entry = (rf_entry){rf_text_copy(""), RF_STEP_PENDING};
    }
    json_decref(root);
    fclose(file);
    return entry;
}

void rf_entry_release(rf_entry *entry)
{
    free(entry->job);
    free(entry->reason);
    *entry = (rf_entry){0};
}

/* Written in place: an entry that a kill cuts short reads as pending, which is the truth. */
bool rf_ledger_write(const rf_job *job, const char *output, const rf_outcome *outcome,
                     uint64_t recipe, rf_error *error)
{
    char *path = entry_path(job, output);
    char *product = rf_path_from(job->output, output);
    uint64_t shape = outcome->has_output ? rf_footprint_of(product, NULL).shape : 0;
    json_t *root = json_pack(
        "{ss ss ss sI sI}", "job", job->name, "state", rf_step_state_name(outcome->state), "reason",
        rf_outcome_reason(outcome), "recipe", (json_int_t)recipe, "shape", (json_int_t)shape);
    bool ok = json_dump_file(root, path, 0) == 0 || rf_fail_system(error, path, "write");

    json_decref(root);
    free(product);
    free(path);
    return ok;
}

void rf_ledger_forget(const rf_job *job, const char *output)
{
    char *path = entry_path(job, output);

    unlink(path);
    free(path);
}

/* Each output is one byte of an empty file. A length of 0 means all of them. */
static bool set_lock(const rf_locks *locks, short type, uint64_t first, off_t length)
{
    struct flock range = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)(first >> 2), .l_len = length};

    return fcntl(locks->descriptor, F_SETLK, &range) == 0;
}

static bool was_busy(void)
{
    return errno == EAGAIN || errno == EACCES || errno == EINTR;
}

bool rf_locks_open(rf_locks *locks, const rf_job *job, rf_error *error)
{
    char *path = rf_text_format("%s/" RF_JOB_LEDGER "/locks", job->output);
    bool ok = rf_path_prepare(path, error);

    *locks = (rf_locks){ok ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1};
    if (ok && locks->descriptor < 0) {
        ok = rf_fail_system(error, job->output, "write");
    }
    locks->is_unsupported = ok && !set_lock(locks, F_RDLCK, 0, 1) && !was_busy();
    rf_locks_drop(locks);
    free(path);
    return ok;
}

void rf_locks_close(rf_locks *locks)
{
    if (locks->descriptor >= 0) {
        close(locks->descriptor);
    }
    locks->descriptor = -1;
}

bool rf_locks_try(const rf_locks *locks, const rf_names *outputs)
{
    for (size_t i = 0; !locks->is_unsupported && i < outputs->count; i++) {
        if (!set_lock(locks, F_WRLCK, key_of(outputs->items[i]), 1)) {
            rf_locks_drop(locks);
            return false;
        }
    }
    return true;
}

void rf_locks_drop(const rf_locks *locks)
{
    set_lock(locks, F_UNLCK, 0, 0);
}
