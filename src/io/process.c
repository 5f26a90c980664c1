#include "io/process.h"

#include "base/memory.h"
#include "base/text.h"
#include "io/path.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !rf_path_is_directory(path);
}

static char *search_path(const char *name)
{
    const char *path = getenv("PATH");
    rf_span rest = rf_span_of(path ? path : "/usr/bin:/bin");

    for (rf_span folder; rf_span_next_field(&rest, ":", &folder);) {
        char *candidate = rf_text_format("%.*s%s/%s", (int)folder.length, folder.start,
                                         folder.length > 0 ? "" : ".", name);

        if (is_program(candidate)) {
            return candidate;
        }
        free(candidate);
    }
    return NULL;
}

/* Returns the file that a shell would run, which the caller frees, or NULL. */
static char *find_program(const char *name, rf_error *error)
{
    bool is_path = strchr(name, '/') != NULL;
    char *path = !is_path ? search_path(name) : is_program(name) ? rf_text_copy(name) : NULL;

    if (!path && is_path && rf_path_exists(name)) {
        rf_error_set(error, (rf_status)CANNOT_RUN, "%s: is not executable", name);
    } else if (!path) {
        rf_error_set(error, (rf_status)NOT_FOUND, "%s: no such program; check its path, or PATH",
                     name);
    }
    return path;
}

bool rf_process_check_program(const char *name, rf_error *error)
{
    char *path = find_program(name, error);
    bool is_found = path != NULL;

    free(path);
    return is_found;
}

/* The caller frees the list, but not its strings. */
static const char **extend_environment(const char *const *settings)
{
    const char **all = NULL;
    size_t capacity = 0;
    size_t count = 0;

    for (; environ[count]; count++) {
        RF_RESERVE(all, capacity, count + 1);
        all[count] = environ[count];
    }
    for (; settings && *settings; settings++) {
        size_t name_length = strcspn(*settings, "=") + 1;
        size_t at = 0;

        while (at < count && strncmp(all[at], *settings, name_length) != 0) {
            at++;
        }
        count += at == count;
        RF_RESERVE(all, capacity, count);
        all[at] = *settings;
    }
    RF_RESERVE(all, capacity, count + 1);
    all[count] = NULL;
    return all;
}

static bool redirect(const rf_file *file, int stream)
{
    return !file || dup2(file->descriptor, stream) >= 0;
}

/* Runs in the parent's memory, so it makes only system calls. It returns errno if it fails. */
static int become(const rf_process_request *request, const char *path, const char **environment,
                  const sigset_t *blocked)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;

        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            signal(number, SIG_DFL);
        }
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, blocked, NULL);
    if (redirect(request->input, STDIN_FILENO) && redirect(request->output, STDOUT_FILENO) &&
        redirect(request->errors, STDERR_FILENO)) {
        execve(path, (char *const *)request->words, (char *const *)environment);
    }
    return errno;
}

/*
 * fork() would copy the page tables of a large analysis and disturb MPI's pinned memory, and
 * posix_spawn() cannot tie the child's life to ours.
 */
static pid_t spawn(const rf_process_request *request, const char *path, const char **environment,
                   const sigset_t *blocked, volatile int *cause)
{
    pid_t process = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

    if (process == 0) {
        *cause = become(request, path, environment, blocked); /* NOLINT(*unix.Vfork) */
        _exit(CANNOT_RUN);
    }
    if (process < 0) {
        *cause = errno;
    }
    return process;
}

pid_t rf_process_start(const rf_process_request *request, rf_error *error)
{
    char *path = find_program(request->words[0], error);

    if (!path) {
        return 0;
    }
    const char **environment = extend_environment(request->environment);
    volatile int cause = 0;
    sigset_t all;
    sigset_t own;

    /* None of our handlers may run in the child. */
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &own);
    pid_t process = spawn(request, path, environment,
                          request->blocked_signals ? request->blocked_signals : &own, &cause);

    sigprocmask(SIG_SETMASK, &own, NULL);
    free(environment);
    free(path);
    if (cause == 0) {
        return process;
    }
    if (process > 0) {
        rf_process_wait(process);
    }
    rf_error_set(error, (rf_status)CANNOT_RUN, "%s: cannot start: %s%s", request->words[0],
                 strerror(cause), cause == ENOEXEC ? "; a script needs a #! line" : "");
    return 0;
}

bool rf_process_wait(pid_t process)
{
    int status = -1;

    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
        /* A signal is no reason to leave the child behind. */
    }
    return status == 0;
}
