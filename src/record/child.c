#include "record/child.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 126, NOT_FOUND = 127, FIRST_SIGNAL_STATUS = 128 };

void rf_child_release(rf_child *child)
{
    rf_words_release(&child->words);
    rf_words_release(&child->environment);
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !rf_path_is_directory(path);
}

/* Where a shell would find it, or NULL. The caller frees it. */
static char *find_program(const char *name)
{
    const char *path = getenv("PATH");
    rf_span rest = rf_span_of(path ? path : "/usr/bin:/bin");

    if (strchr(name, '/')) {
        return is_program(name) ? rf_text_copy(name) : NULL;
    }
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

bool rf_check_program(const char *name, rf_error *error)
{
    char *path = find_program(name);

    if (path) {
        free(path);
        return true;
    }
    if (strchr(name, '/') && rf_path_exists(name)) {
        rf_error_set(error, (rf_status)CANNOT_RUN, "%s: is not executable", name);
    } else {
        rf_error_set(error, (rf_status)NOT_FOUND, "%s: no such program; check its path, or PATH",
                     name);
    }
    return false;
}

static pid_t parent_of(pid_t process)
{
    char text[512];
    int32_t parent = -1;

    snprintf(text, sizeof text, "/proc/%d/stat", process);
    int file = open(text, O_RDONLY | O_CLOEXEC);

    if (file < 0) {
        return -1;
    }
    ssize_t length = read(file, text, sizeof text);
    rf_span rest = {text, length > 0 ? (size_t)length : 0};
    const char *name_end = rf_span_find_last(rest, ")");
    rf_span word;

    close(file);
    /* "PID (NAME) STATE PARENT ..." */
    if (name_end) {
        rest = rf_span_between(name_end + 1, rf_span_end(rest));
        rf_span_next_word(&rest, &word);
        if (rf_span_next_word(&rest, &word)) {
            rf_parse_index(word, &parent);
        }
    }
    return parent;
}

static bool signal_children(pid_t parent, int number)
{
    rf_listing processes = {0};
    bool has_any = false;
    rf_error ignored;

    rf_listing_read(&processes, "/proc", &ignored);
    for (size_t i = 0; i < processes.count; i++) {
        int32_t process;

        if (rf_parse_index(rf_span_of(processes.names[i]), &process) &&
            parent_of(process) == parent) {
            has_any |= kill(process, number) == 0;
        }
    }
    rf_listing_release(&processes);
    return has_any;
}

static sigset_t awaited_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < RF_COUNT_OF(numbers); i++) {
        sigaddset(&set, numbers[i]);
    }
    return set;
}

static void wait_for(const rf_child *child, pid_t process, rf_ending *ending)
{
    sigset_t awaited = awaited_signals();
    int status = 0;

    while (wait4(process, &status, WNOHANG, &ending->usage) == 0) {
        siginfo_t cause;
        int number = sigwaitinfo(&awaited, &cause);

        if (number < 0 || number == SIGCHLD) {
            continue;
        }
        ending->was_asked_to_stop |= number == SIGINT || number == SIGTERM;
        /* A terminal sends its keys' signals to the child as well. */
        if ((cause.si_code != SI_KERNEL || number == SIGHUP) &&
            !(child->is_wrapper && signal_children(process, number))) {
            kill(process, number);
        }
    }
    ending->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending->exit_status =
        ending->signal ? FIRST_SIGNAL_STATUS + ending->signal : WEXITSTATUS(status);
}

/* If the program cannot start, errno goes to `channel`. */
static _Noreturn void become(const rf_child *child, const char *path, const sigset_t *mask,
                             int channel)
{
    /* SIGKILL is the one signal that cannot be passed on. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    for (size_t i = 0; i < child->environment.count; i++) {
        putenv(child->environment.items[i]);
    }
    if ((!child->out || dup2(child->out->descriptor, STDOUT_FILENO) >= 0) &&
        (!child->errors || dup2(child->errors->descriptor, STDERR_FILENO) >= 0)) {
        execv(path, child->words.items);
    }
    int cause = errno;

    _exit(write(channel, &cause, sizeof cause) < 0 ? NOT_FOUND : CANNOT_RUN);
}

/* Returns errno, or 0. */
static int run_and_wait(const rf_child *child, const char *path, rf_ending *ending)
{
    sigset_t awaited = awaited_signals();
    sigset_t mask;
    int channel[2];

    if (pipe2(channel, O_CLOEXEC) != 0) {
        return errno;
    }
    sigprocmask(SIG_BLOCK, &awaited, &mask);
    double start = rf_clock_seconds();
    pid_t process = fork();
    int cause = process < 0 ? errno : 0;

    if (process == 0) {
        become(child, path, &mask, channel[1]);
    }
    close(channel[1]);
    if (process > 0) {
        cause = read(channel[0], &cause, sizeof cause) > 0 ? cause : 0;
        wait_for(child, process, ending);
    }
    ending->seconds = rf_clock_seconds() - start;
    close(channel[0]);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return cause;
}

bool rf_child_run(const rf_child *child, rf_ending *ending, rf_error *error)
{
    const char *name = child->words.items[0];
    char *path = find_program(name);

    *ending = (rf_ending){0};
    if (!path) {
        rf_check_program(name, error);
        return false;
    }
    int cause = run_and_wait(child, path, ending);

    free(path);
    if (cause != 0) {
        rf_error_set(error, (rf_status)CANNOT_RUN, "%s: cannot start: %s%s", name, strerror(cause),
                     cause == ENOEXEC ? "; a script needs a #! line" : "");
    }
    return cause == 0;
}
