/* The one rule for the ends of lines: LF, CRLF and CR each end one. */
#ifndef RF_IO_LINE_ENDS_H
#define RF_IO_LINE_ENDS_H

#include <stddef.h>

/*
 * Turns each CR that no LF follows into LF, so that offsets stay and parsers need only look for LF.
 * The last byte is only looked at, since what follows it is not known.
 */
void rf_line_ends_normalize(char *text, size_t length);

#endif
