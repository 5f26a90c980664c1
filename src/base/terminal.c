#include "base/terminal.h"

#include <string.h>

/* Under screen and tmux, `tput sgr0` ends in this. */
#define SHIFT_IN '\x0F'

static const char *skip_between(const char *at, const char *end, char lowest, char highest)
{
    while (at < end && *at >= lowest && *at <= highest) {
        at++;
    }
    return at;
}

/* A window's title or a link ends in a bell, or where the next sequence starts. */
static const char *skip_string(const char *at, const char *end)
{
    while (at < end && *at != '\a' && *at != RF_ESCAPE && *at != '\n' && *at != '\r') {
        at++;
    }
    return at + (at < end && *at == '\a');
}

/* The forms are those of ECMA-48. `at` follows the escape character. */
static const char *skip_sequence(const char *at, const char *end)
{
    if (at < end && *at == ']') {
        return skip_string(at, end);
    }
    if (at < end && *at == '[') {
        at = skip_between(at + 1, end, '0', '?');
    }
    at = skip_between(at, end, ' ', '/');
    at += at < end && *at >= '0' && *at <= '~';
    return at + (at < end && *at == SHIFT_IN);
}

size_t rf_terminal_drop_escapes(char *text, size_t length)
{
    const char *end = text + length;
    char *kept_end = memchr(text, RF_ESCAPE, length);

    if (!kept_end) {
        return length;
    }
    for (const char *at = kept_end; at < end;) {
        if (*at == RF_ESCAPE) {
            at = skip_sequence(at + 1, end);
        } else {
            *kept_end++ = *at++;
        }
    }
    return (size_t)(kept_end - text);
}
