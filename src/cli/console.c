#include "cli/console.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/utf8.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_PATIENCE 1.0
#define SECONDS_BETWEEN_BARS 0.1

enum { BAR_LENGTH = 30 };

static void print_line(const char *label, const char *text)
{
    rf_buffer safe = {0};

    rf_utf8_append_printable(&safe, rf_span_of(text));
    fprintf(stderr, "rankfold: %s%s\n", label, rf_buffer_text(&safe));
    rf_buffer_release(&safe);
}

void rf_console_print_error(const char *message)
{
    print_line("error: ", message);
}

void rf_console_finish(rf_console *console)
{
    if (console->has_bar) {
        fputs("\r\033[K", stderr);
        console->has_bar = false;
    }
}

static bool shows_progress(const rf_console *console)
{
    return !console->is_quiet && *console->phase &&
           rf_clock_seconds() - console->started >= console->patience;
}

static void draw_bar(rf_log *log, double share_done)
{
    static const char bar[BAR_LENGTH + 1] = "##############################";
    rf_console *console = (rf_console *)log;

    if (!console->is_terminal || !shows_progress(console) ||
        (console->has_bar && rf_clock_seconds() - console->bar_drawn < SECONDS_BETWEEN_BARS)) {
        return;
    }
    fprintf(stderr, "\r%-12s [%-*.*s] %3.0f%%\033[K", console->phase, BAR_LENGTH,
            (int)(share_done * BAR_LENGTH), bar, 100 * share_done);
    console->has_bar = true;
    console->bar_drawn = rf_clock_seconds();
}

static void change_phase(rf_console *console, const char *name)
{
    if (!console->is_terminal && shows_progress(console)) {
        fprintf(stderr, "rankfold: [%7.2f s] %s took %.2f s\n",
                rf_clock_seconds() - console->started, console->phase,
                rf_clock_seconds() - console->phase_started);
    }
    snprintf(console->phase, sizeof console->phase, "%s", name);
    console->phase_started = rf_clock_seconds();
    draw_bar(&console->log, 0);
}

static void take_message(rf_log *log, rf_log_kind kind, const char *text)
{
    rf_console *console = (rf_console *)log;

    rf_console_finish(console);
    if (kind == RF_LOG_PHASE) {
        change_phase(console, text);
    } else if (kind == RF_LOG_WARNING) {
        print_line("warning: ", text);
    } else if (!console->is_quiet) {
        print_line("", text);
    }
}

void rf_console_start(rf_console *console, bool is_quiet)
{
    const char *patience = getenv("RANKFOLD_PROGRESS_AFTER");

    *console = (rf_console){
        .log = {take_message, draw_bar},
        .is_quiet = is_quiet,
        .is_terminal = isatty(STDERR_FILENO),
        .started = rf_clock_seconds(),
    };
    if (!patience || !rf_number_parse_real(rf_span_of(patience), &console->patience)) {
        console->patience = getenv("SLURM_JOB_ID") ? 0 : DEFAULT_PATIENCE;
    }
}
