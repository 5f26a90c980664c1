#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void rf_error_set(rf_error *error, rf_status status, const char *format, ...)
{
    /* The arguments may include the old message. */
    char message[sizeof error->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->status = status;
}

static const char *remedy(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR:
        return "; check the path";
    case EACCES:
    case EPERM:
    case EROFS:
        return "; check the permissions";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return "; free some space or write elsewhere";
    default:
        return "";
    }
}

void rf_error_set_system(rf_error *error, const char *path, const char *action)
{
    int number = errno;

    rf_error_set(error, RF_FAILED, "%s: cannot %s: %s%s", path, action, strerror(number),
                 remedy(number));
}
