/* The figures of GNU time are the kernel's, so they are taken directly: nothing to install. */
#include "record/tool.h"

#include <stdio.h>

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

static void print_report(const rf_ending *ending, FILE *out)
{
    const struct rusage *usage = &ending->usage;
    long minutes = (long)(ending->seconds / 60);

    fprintf(out, "\tUser time (seconds): %.6f\n", seconds_of(usage->ru_utime));
    fprintf(out, "\tSystem time (seconds): %.6f\n", seconds_of(usage->ru_stime));
    fprintf(out, "\tElapsed (wall clock) time (h:mm:ss or m:ss): %ld:%09.6f\n", minutes,
            ending->seconds - 60 * (double)minutes);
    fprintf(out, "\tMaximum resident set size (kbytes): %ld\n", usage->ru_maxrss);
    fprintf(out, "\tMajor (requiring I/O) page faults: %ld\n", usage->ru_majflt);
    fprintf(out, "\tMinor (reclaiming a frame) page faults: %ld\n", usage->ru_minflt);
    fprintf(out, "\tVoluntary context switches: %ld\n", usage->ru_nvcsw);
    fprintf(out, "\tInvoluntary context switches: %ld\n", usage->ru_nivcsw);
    fprintf(out, "\tFile system inputs: %ld\n", usage->ru_inblock);
    fprintf(out, "\tFile system outputs: %ld\n", usage->ru_oublock);
    fprintf(out, "\tExit status: %d\n", ending->exit_status);
}

static bool write_report(const char *path, const rf_ending *ending, rf_error *error)
{
    FILE *out = fopen(path, "we");

    if (!out) {
        return rf_fail_system(error, path, "create");
    }
    if (ending->signal) {
        fprintf(out, "Command terminated by signal %d\n", ending->signal);
    } else if (ending->exit_status != 0) {
        fprintf(out, "Command exited with non-zero status %d\n", ending->exit_status);
    }
    print_report(ending, out);
    return fclose(out) == 0 || rf_fail_system(error, path, "write");
}

static bool run(const rf_take *take, rf_child *child, rf_ending *ending, rf_error *error)
{
    rf_words_add_all(&child->words, take->command);
    return rf_child_run(child, ending, error) && write_report(take->product, ending, error);
}

const rf_tool rf_tool_time = {
    .name = "time",
    .description = "elapsed and CPU time, peak memory, page faults",
    .output_format = "txt",
    .options = (const char *const[]){NULL},
    .remedy = "check the free space of the output directory",
    .run = run,
};
