/* peak-memory LOG COMMAND...: runs the command and appends its peak resident memory, in KiB, to
 * LOG. Placed between a launcher and its program, it measures each process without the launcher. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Statuses as a shell gives them. */
enum { EXIT_CANNOT_RUN = 127, EXIT_SIGNAL_BASE = 128 };

static void append_peak(const char *path, long kibibytes)
{
    /* One short write in append mode, so that the lines of several processes do not mix. */
    FILE *log = fopen(path, "a");
    if (log == NULL || fprintf(log, "%ld\n", kibibytes) < 0 || fclose(log) != 0) {
        err(EXIT_FAILURE, "cannot write %s", path);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: peak-memory LOG COMMAND [ARGUMENT]...\n", stderr);
        return 2;
    }
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
    }
    if (child <= 0) {
        err(EXIT_CANNOT_RUN, "cannot run %s", argv[2]);
    }

    int status = 0;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0) {
        err(EXIT_FAILURE, "cannot wait for %s", argv[2]);
    }
    append_peak(argv[1], usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL_BASE + WTERMSIG(status);
}
