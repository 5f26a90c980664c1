/* Valgrind's call-graph format. Its readers add up the blocks of one function, one for each path.
 */
#ifndef RF_FORMATS_VIEWERS_CALLGRIND_CALLGRIND_H
#define RF_FORMATS_VIEWERS_CALLGRIND_CALLGRIND_H

#include "formats/format.h"

extern const rf_format rf_format_callgrind;

#endif
