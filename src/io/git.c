#include "io/git.h"

#include "base/memory.h"
#include "base/words.h"
#include "io/process.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BYTES_PER_READ = 65536 };

/* Returns the process's id, or 0. */
static pid_t start(const char *directory, const char *const *words, int output)
{
    rf_file nothing = {.descriptor = open("/dev/null", O_RDWR | O_CLOEXEC)};
    rf_words line = {0};
    rf_error ignored;

    rf_words_add_all(&line, (const char *const[]){"git", "-C", directory, NULL});
    rf_words_add_all(&line, words);
    rf_process_request request = {.words = (const char *const *)line.items,
                                  .input = &nothing,
                                  .output = &(rf_file){.descriptor = output},
                                  .errors = &nothing};
    pid_t child = rf_process_start(&request, &ignored);

    close(nothing.descriptor);
    rf_words_release(&line);
    return child;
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

    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    pid_t child = start(directory, words, ends[1]);

    close(ends[1]);
    read_all(ends[0], output);
    close(ends[0]);
    return child > 0 && rf_process_wait(child);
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
