/* How library code tells its caller what is going on. A NULL log discards everything. */
#ifndef RF_BASE_LOG_H
#define RF_BASE_LOG_H

#include "base/error.h"

typedef enum {
    RF_LOG_WARNING,
    RF_LOG_NOTE,
    RF_LOG_PHASE, /* names the work that starts now; an empty text ends the last phase */
} rf_log_kind;

typedef struct rf_log {
    void (*message)(struct rf_log *log, rf_log_kind kind, const char *text);
    void (*progress)(struct rf_log *log, double share_done); /* may be NULL */
    void (*salvaged)(struct rf_log *log, const char *text);  /* may be NULL */
} rf_log;

void rf_warn(rf_log *log, const char *format, ...) RF_PRINTF(2, 3);
void rf_note(rf_log *log, const char *format, ...) RF_PRINTF(2, 3);

/* Says that the result will lack what was damaged. Unlike a warning, this is not shown. */
void rf_salvaged(rf_log *log, const char *format, ...) RF_PRINTF(2, 3);

void rf_phase(rf_log *log, const char *name);
void rf_progress(rf_log *log, double done, double total);

#endif
