/*
 * The one libFuzzer target: it saves the fuzzer's bytes as FILE, then runs a command of rankfold.
 * Usage: rankfold-fuzz [LIBFUZZER ARGUMENT]... -ignore_remaining_args=1 FILE COMMAND [WORD]...
 */
#include "cli/commands.h"
#include "io/file.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { MAX_SECONDS_PER_INPUT = 10 };

/* NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* NOLINTEND(readability-identifier-naming, readability-non-const-parameter) */

static struct {
    const char *file;
    const rf_command *command;
    rf_arguments arguments;
    rf_comm *comm;
    FILE *out;
} target;

static void require(bool ok, const char *message)
{
    if (!ok) {
        fprintf(stderr, "rankfold-fuzz: %s\n", message);
        abort();
    }
}

static void ignore(rf_log *log, rf_log_kind kind, const char *text)
{
    (void)log;
    (void)kind;
    (void)text;
}

/* libFuzzer's own limits are in wall time, which says little on a busy machine. */
static void on_processor_time(int number)
{
    static const char message[] = "rankfold-fuzz: the input takes too long\n";

    if (number == SIGXCPU) {
        raise(SIGUSR1); /* on which libFuzzer ends after this input */
    } else {
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
        abort();
    }
}

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    const char *const *words = (const char *const *)*argv;
    const char *const *end = words + *argc;
    rf_error error = {0};

    while (words < end && strcmp(*words, "-ignore_remaining_args=1") != 0) {
        words++;
    }
    require(end - words >= 3, "no file and command were given; use tests/fuzz/run");
    target.file = words[1];
    target.command = rf_command_find(rf_commands, words[2], &error);
    words += 3;
    require(target.command && rf_arguments_parse(&target.arguments, target.command, words,
                                                 (size_t)(end - words), &error),
            error.message);
    target.comm = rf_comm_create_single();
    target.out = fopen("/dev/null", "we");
    signal(SIGXCPU, on_processor_time);
    signal(SIGPROF, on_processor_time);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rf_error error = {0};
    rf_log log = {ignore};
    rf_call call = {{target.comm, &log}, &target.arguments, target.out, rf_commands};

    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {MAX_SECONDS_PER_INPUT}}, NULL);
    unlink(target.file);
    require(rf_file_save(target.file, data, size, &error), error.message);
    if (!target.command->run(&call, &error)) {
        require(*error.message != '\0', "the command failed and did not say why");
    }
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    return 0;
}
