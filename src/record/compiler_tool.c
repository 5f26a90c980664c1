/* Wraps a compiler. Asking for statistics must never be what breaks a build. */
#include "record/tool.h"

#include <stdio.h>
#include <unistd.h>

static bool replay(const rf_file *held, int descriptor, rf_error *error)
{
    char block[8192];
    ssize_t length;

    for (off_t at = 0; (length = pread(held->descriptor, block, sizeof block, at)) > 0;) {
        ssize_t written = write(descriptor, block, (size_t)length);

        if (written <= 0) {
            return rf_fail_system(error, "the compiler's output", "pass on");
        }
        at += written;
    }
    return true;
}

/* What it prints is held back, so that a second attempt does not say everything twice. */
static bool try_with_statistics(const rf_take *take, rf_child *child, rf_ending *ending,
                                rf_error *error)
{
    rf_file out = {0};
    rf_file errors = {0};

    rf_words_add_all(&child->words, take->command);
    rf_words_add_all(&child->words, (const char *const[]){"-Qunused-arguments", "-Xclang", NULL});
    rf_words_add(&child->words, "-stats-file=%s", take->product);
    child->out = &out;
    child->errors = &errors;
    bool ok = rf_file_open_scratch(&out, error) && rf_file_open_scratch(&errors, error) &&
              rf_child_run(child, ending, error) &&
              (ending->exit_status != 0 ||
               (replay(&out, STDOUT_FILENO, error) && replay(&errors, STDERR_FILENO, error)));

    child->out = NULL;
    child->errors = NULL;
    rf_words_release(&child->words);
    rf_file_close(&out);
    rf_file_close(&errors);
    return ok;
}

static bool run(const rf_take *take, rf_child *child, rf_ending *ending, rf_error *error)
{
    /* A source on standard input can be read only once. */
    if (!rf_text_is_among("-", take->command)) {
        if (!try_with_statistics(take, child, ending, error)) {
            return false;
        }
        if (ending->exit_status == 0 || ending->was_asked_to_stop) {
            return true;
        }
        remove(take->product);
    }
    rf_words_add_all(&child->words, take->command);
    return rf_child_run(child, ending, error);
}

const rf_tool rf_tool_llvm_stats = {
    .name = "llvm-stats",
    .description = "the statistics of one call of clang",
    .output_format = "stats",
    .options = (const char *const[]){NULL},
    .run = run,
    .is_called_many_times = true,
};
