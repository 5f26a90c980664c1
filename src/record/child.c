#include "record/child.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "io/path.h"
#include "io/process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_SIGNAL_STATUS = 128 };

void rf_child_release(rf_child *child)
{
    rf_words_release(&child->words);
    rf_words_release(&child->environment);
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
            rf_number_parse_index(word, &parent);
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

        if (rf_number_parse_index(rf_span_of(processes.names[i]), &process) &&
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

bool rf_child_run(const rf_child *child, rf_ending *ending, rf_error *error)
{
    sigset_t awaited = awaited_signals();
    sigset_t own;
    rf_process_request request = {.words = (const char *const *)child->words.items,
                                  .environment = (const char *const *)child->environment.items,
                                  .output = child->out,
                                  .errors = child->errors,
                                  .blocked_signals = &own};

    *ending = (rf_ending){0};
    sigprocmask(SIG_BLOCK, &awaited, &own);
    double start = rf_clock_seconds();
    pid_t process = rf_process_start(&request, error);

    if (process > 0) {
        wait_for(child, process, ending);
    }
    ending->seconds = rf_clock_seconds() - start;
    sigprocmask(SIG_SETMASK, &own, NULL);
    return process > 0;
}
