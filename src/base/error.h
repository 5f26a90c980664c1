/* Library code neither prints nor exits: it returns false and fills an error record. */
#ifndef RF_BASE_ERROR_H
#define RF_BASE_ERROR_H

#include <stdbool.h>

#define RF_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

/* These values are also the program's exit statuses. */
typedef enum {
    RF_OK = 0,
    RF_FAILED = 1,
    RF_WRONG_USAGE = 2,
    RF_REGRESSION = 3,
    RF_STOPPED = 75,
} rf_status;

typedef struct {
    rf_status status;
    char message[1024]; /* one line: the file, the place in it, the cause and the remedy */
} rf_error;

void rf_error_set(rf_error *error, rf_status status, const char *format, ...) RF_PRINTF(3, 4);

/* Describes errno: "PATH: cannot ACTION: CAUSE; REMEDY". */
void rf_error_set_system(rf_error *error, const char *path, const char *action);

static inline bool rf_false(void)
{
    return false;
}

/*
 * Each of these sets the error and evaluates to false, so that a function can `return
 * rf_fail(...)`. They are macros so that static analysers see the false.
 */
#define rf_fail(error, ...) (rf_error_set(error, RF_FAILED, __VA_ARGS__), rf_false())
#define rf_fail_usage(error, ...) (rf_error_set(error, RF_WRONG_USAGE, __VA_ARGS__), rf_false())
#define rf_fail_system(error, path, action) (rf_error_set_system(error, path, action), rf_false())

#endif
