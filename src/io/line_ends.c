#include "io/line_ends.h"

#include <string.h>

void rf_line_ends_normalize(char *text, size_t length)
{
    char *last = text + length - (length > 0);

    for (char *at = text; at < last && (at = memchr(at, '\r', (size_t)(last - at))); at++) {
        *at = at[1] == '\n' ? '\r' : '\n';
    }
}
