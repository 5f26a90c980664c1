#include "base/git.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LEADING_WORDS = 3, BYTES_PER_READ = 65536 };

/* Returns the process's id, or 0. */
static pid_t start(const char *directory, const char *const *words, int output)
{
    posix_spawn_file_actions_t actions;
    size_t count = 0;
    pid_t child;

    while (words[count]) {
        count++;
    }
    const char **line = rf_allocate_zeroed(LEADING_WORDS + count + 1, sizeof *line);

    line[0] = "git";
    line[1] = "-C";
    line[2] = directory;
    memcpy(line + LEADING_WORDS, words, count * sizeof *words);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int failure = posix_spawnp(&child, "git", &actions, NULL, (char *const *)line, environ);

    posix_spawn_file_actions_destroy(&actions);
    free(line);
    return failure ? 0 : child;
}

static void read_all(int descriptor, rf_buffer *output)
{
    for (ssize_t got = 1; got > 0 || (got < 0 && errno == EINTR);) {
        got = read(descriptor, rf_buffer_extend(output, BYTES_PER_READ), BYTES_PER_READ);
        output->length -= BYTES_PER_READ - (size_t)RF_MAX(got, 0);
    }
}

bool rf_git(const char *directory, const char *const *words, rf_buffer *output)
{
    int ends[2];
    int status = -1;

    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    pid_t child = start(directory, words, ends[1]);

    close(ends[1]);
    read_all(ends[0], output);
    close(ends[0]);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
        /* A signal is no reason to leave the child behind. */
    }
    return status == 0;
}

char *rf_git_line(const char *directory, const char *const *words)
{
    rf_buffer output = {0};
    bool ok = rf_git(directory, words, &output);
    rf_span rest = rf_buffer_span(&output);
    rf_span line;
    char *first = ok && rf_span_next_line(&rest, &line) ? rf_span_copy(line) : NULL;

    rf_buffer_release(&output);
    return first;
}

char *rf_git_commit(const char *directory, const char *revision)
{
    if (revision[0] == '-') {
        return NULL; /* git would take it for an option */
    }
    char *commit = rf_text_format("%s^{commit}", revision);
    char *id = rf_git_line(directory,
                           (const char *const[]){"rev-parse", "--verify", "--quiet", commit, NULL});

    free(commit);
    return id;
}
