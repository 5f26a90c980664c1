#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

RF_PRINTF(3, 0)
static void deliver(rf_log *log, rf_log_kind kind, const char *format, va_list arguments)
{
    char text[2048];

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
