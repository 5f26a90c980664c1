/* Cleans text that was written for a terminal. */
#ifndef RF_BASE_TERMINAL_H
#define RF_BASE_TERMINAL_H

#include <stddef.h>

#define RF_ESCAPE '\x1B'

/* Drops colour codes and other escape sequences, but never a line's end. Returns the new length. */
size_t rf_terminal_drop_escapes(char *text, size_t length);

#endif
