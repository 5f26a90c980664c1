#include "cli/signals.h"

#include "base/stop.h"
#include "comm/launch.h"
#include "io/tempfile.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * The work gets some seconds to notice a request to stop, and then some to wind down. The other
 * tasks wait longer than the first, which has the temporaries: a launcher kills all once one exits.
 */
enum { SECONDS_TO_NOTICE = 3, SECONDS_TO_WIND_DOWN = 5, SECONDS_FOR_OTHER_TASKS = 10 };

static bool is_first_task;
static volatile sig_atomic_t has_deadline;
static volatile sig_atomic_t was_extended;
static volatile sig_atomic_t was_interrupted;

/* The signal is delivered when the handler returns. */
static void die_of(int number)
{
    rf_tempfile_remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void meet_deadline(void)
{
    static const char message[] = "rankfold: error: " RF_STOP_MESSAGE "\n";

    if (is_first_task && rf_stop_was_noticed() && !was_extended) {
        was_extended = 1;
        alarm(SECONDS_TO_WIND_DOWN);
        return;
    }
    rf_tempfile_remove_all();
    if (is_first_task) {
        ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);

        (void)ignored;
    }
    _exit(RF_STOPPED);
}

static void ask_to_stop(int number)
{
    rf_stop_request();
    was_interrupted |= number == SIGINT;
    /* SIGUSR1 is a batch system's early warning, and leaves the work all the time that it needs. */
    if (number != SIGUSR1 && !has_deadline) {
        has_deadline = 1;
        alarm(is_first_task ? SECONDS_TO_NOTICE : SECONDS_FOR_OTHER_TASKS);
    }
}

static void on_signal(int number)
{
    int cause = errno;

    /* MPI has threads of its own. The main one must stand still while its files are removed. */
    if (syscall(SYS_gettid) != getpid()) {
        syscall(SYS_tgkill, getpid(), getpid(), number);
    } else if (number == SIGALRM && has_deadline) {
        meet_deadline();
    } else if (number == SIGALRM || number == SIGPIPE || number == SIGXCPU ||
               (number == SIGINT && was_interrupted)) {
        die_of(number);
    } else {
        ask_to_stop(number);
    }
    errno = cause;
}

void rf_signals_catch(void)
{
    static const int always[] = {SIGUSR1, SIGTERM, SIGINT, SIGALRM};
    static const int unless_ignored[] = {SIGHUP, SIGPIPE, SIGXCPU}; /* as nohup does with one */
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    struct sigaction before;

    is_first_task = rf_launch_is_root();
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < RF_COUNT_OF(always); i++) {
        sigaction(always[i], &action, NULL);
    }
    for (size_t i = 0; i < RF_COUNT_OF(unless_ignored); i++) {
        if (sigaction(unless_ignored[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) {
            sigaction(unless_ignored[i], &action, NULL);
        }
    }
    /* A limit on file sizes should fail the write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
}
