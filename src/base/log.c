#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_MESSAGE = 2048 };

RF_PRINTF(3, 0)
static void deliver(rf_log *log, rf_log_kind kind, const char *format, va_list arguments)
{
    char text[LONGEST_MESSAGE];

    if (log) {
        vsnprintf(text, sizeof text, format, arguments);
        log->message(log, kind, text);
    }
}

void rf_warn(rf_log *log, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    deliver(log, RF_LOG_WARNING, format, arguments);
    va_end(arguments);
}

void rf_note(rf_log *log, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    deliver(log, RF_LOG_NOTE, format, arguments);
    va_end(arguments);
}

void rf_salvaged(rf_log *log, const char *format, ...)
{
    char text[LONGEST_MESSAGE];
    va_list arguments;

    if (log && log->salvaged) {
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        log->salvaged(log, text);
    }
}

void rf_phase(rf_log *log, const char *name)
{
    if (log) {
        log->message(log, RF_LOG_PHASE, name);
    }
}

void rf_progress(rf_log *log, double done, double total)
{
    if (log && log->progress && total > 0) {
        log->progress(log, done / total);
    }
}
