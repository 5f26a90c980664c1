/* The log on standard error: a progress bar on a terminal, timed phases in a batch log. */
#ifndef RF_CLI_CONSOLE_H
#define RF_CLI_CONSOLE_H

#include "base/log.h"

typedef struct {
    rf_log log;
    bool is_quiet;
    bool is_terminal;
    double patience; /* seconds of work before progress is worth showing */
    double started;
    double phase_started;
    double bar_drawn;
    bool has_bar;
    char phase[64];
} rf_console;

/* RANKFOLD_PROGRESS_AFTER sets the patience, in seconds. */
void rf_console_start(rf_console *console, bool is_quiet);

/* Erases the progress bar. */
void rf_console_finish(rf_console *console);

void rf_console_print_error(const char *message);

#endif
