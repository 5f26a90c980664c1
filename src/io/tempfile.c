#include "io/tempfile.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/stop.h"
#include "io/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS_IN_A_WEEK = 7 * 24 * 3600, MACHINE_DIGITS = 12 };

typedef struct entry {
    struct entry *next;
    pid_t creator; /* A forked child inherits the list, but must leave the files alone. */
    char *path;
} entry;

/* Signals are held while this changes. */
static entry *list;

/* Gives the start of a file in /proc, which has no size, or "". */
static void read_proc(const char *path, char *text, size_t room)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor >= 0 ? read(descriptor, text, room - 1) : 0;

    text[RF_MAX(length, 0)] = '\0';
    if (descriptor >= 0) {
        close(descriptor);
    }
}

/* A process id means the same only within one boot of one host, and within one container. */
static const char *machine_id(void)
{
    static char id[MACHINE_DIGITS + 1];
    char text[HOST_NAME_MAX + 1] = "";
    struct stat container = {0};

    if (!*id) {
        stat("/proc/self/ns/pid", &container);
        gethostname(text, sizeof text - 1);
        uint64_t hash = rf_hash(text, strlen(text), container.st_ino);

        read_proc("/proc/sys/kernel/random/boot_id", text, sizeof text);
        snprintf(id, sizeof id, "%0*" PRIx64, MACHINE_DIGITS,
                 rf_hash(text, strlen(text), hash) >> (64 - 4 * MACHINE_DIGITS));
    }
    return id;
}

static bool create_exclusively(const char *path, mode_t mode)
{
    if (S_ISDIR(mode)) {
        return mkdir(path, mode & ALLPERMS) == 0;
    }
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & ALLPERMS);

    return descriptor >= 0 && close(descriptor) == 0;
}

char *rf_tempfile_create(const char *prefix, mode_t mode)
{
    sigset_t held = rf_stop_hold_signals();
    char *path = NULL;
    int cause = EEXIST;

    for (unsigned attempt = 0; cause == EEXIST; attempt++) {
        free(path);
        path = rf_text_format("%s%s-%d-%u", prefix, machine_id(), (int)getpid(), attempt);
        cause = create_exclusively(path, mode) ? 0 : errno;
    }
    if (cause == 0) {
        list = rf_duplicate(&(entry){list, getpid(), rf_text_copy(path)}, 1, sizeof *list);
    } else {
        free(path);
        path = NULL;
    }
    rf_stop_allow_signals(&held);
    errno = cause;
    return path;
}

void rf_tempfile_keep(const char *path)
{
    sigset_t held = rf_stop_hold_signals();
    entry **place = &list;

    while (*place && strcmp((*place)->path, path) != 0) {
        place = &(*place)->next;
    }
    entry *found = *place;

    if (found) {
        *place = found->next;
        free(found->path);
        free(found);
    }
    rf_stop_allow_signals(&held);
}

/* Removes entries until one is a directory with content, whose name it then appends to `path`. */
static bool empty_or_descend(char path[PATH_MAX])
{
    _Alignas(struct dirent64) char block[8192];
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    bool descends = false;
    long filled;

    if (directory < 0) {
        return false;
    }
    /* An output may have been made read-only. */
    fchmod(directory, S_IRWXU);
    while (!descends && (filled = syscall(SYS_getdents64, directory, block, sizeof block)) > 0) {
        const struct dirent64 *next;

        for (long at = 0; !descends && at < filled; at += next->d_reclen) {
            next = (const struct dirent64 *)(block + at);
            descends = strcmp(next->d_name, ".") != 0 && strcmp(next->d_name, "..") != 0 &&
                       unlinkat(directory, next->d_name, 0) != 0 &&
                       unlinkat(directory, next->d_name, AT_REMOVEDIR) != 0 && errno == ENOTEMPTY &&
                       strlen(path) + strlen(next->d_name) + 1 < PATH_MAX;
            if (descends) {
                stpcpy(stpcpy(path + strlen(path), "/"), next->d_name);
            }
        }
    }
    close(directory);
    return descends;
}

/* Unlike rf_path_remove(), this allocates nothing, so that a signal handler may call it. */
static void remove_tree(const char *top)
{
    char path[PATH_MAX];
    size_t top_length = strlen(top);

    if (unlink(top) == 0 || top_length >= sizeof path) {
        return;
    }
    memcpy(path, top, top_length + 1);
    for (;;) {
        if (empty_or_descend(path)) {
            continue;
        }
        if (rmdir(path) != 0 || strlen(path) == top_length) {
            return;
        }
        path[rf_path_base(path) - path - 1] = '\0';
    }
}

void rf_tempfile_remove(const char *path)
{
    remove_tree(path);
    rf_tempfile_keep(path);
}

void rf_tempfile_remove_all(void)
{
    for (const entry *next = list; next; next = next->next) {
        if (next->creator == getpid()) {
            remove_tree(next->path);
        }
    }
}

/* A killed process stays a zombie where nothing collects orphans, as in many containers. */
static bool has_ended(pid_t process)
{
    char text[128];

    if (kill(process, 0) != 0) {
        return errno == ESRCH;
    }
    snprintf(text, sizeof text, "/proc/%d/stat", (int)process);
    read_proc(text, text, sizeof text);
    const char *state = strrchr(text, ')');

    return state && rf_span_starts_with(rf_span_of(state), ") Z");
}

/* `owner` is the part of the name after the prefix. */
static bool is_abandoned(const char *path, rf_span owner, time_t idle_seconds)
{
    struct stat status;
    int32_t process;

    if (lstat(path, &status) != 0 || status.st_uid != geteuid()) {
        return false;
    }
    if (rf_span_skip(&owner, machine_id()) && rf_span_skip(&owner, "-") &&
        rf_number_parse_index(rf_span_leading_digits(owner), &process)) {
        return has_ended(process);
    }
    return time(NULL) - status.st_mtime > idle_seconds;
}

rf_words rf_tempfile_find_abandoned(const char *prefix, time_t idle_seconds)
{
    char *directory = rf_path_directory(prefix);
    rf_words found = {0};
    rf_listing listing;
    rf_error ignored;

    rf_listing_read(&listing, directory, &ignored);
    for (size_t i = 0; i < listing.count; i++) {
        rf_span owner = rf_span_of(listing.names[i]);

        if (rf_span_skip(&owner, rf_path_base(prefix))) {
            char *path = rf_path_beside(prefix, listing.names[i]);

            if (is_abandoned(path, owner, idle_seconds)) {
                rf_words_add(&found, "%s", path);
            }
            free(path);
        }
    }
    rf_listing_release(&listing);
    free(directory);
    return found;
}

void rf_tempfile_clear_abandoned(const char *prefix)
{
    rf_words found = rf_tempfile_find_abandoned(prefix, SECONDS_IN_A_WEEK);

    for (size_t i = 0; i < found.count; i++) {
        remove_tree(found.items[i]);
    }
    rf_words_release(&found);
}
