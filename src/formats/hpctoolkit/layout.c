#include "formats/hpctoolkit/layout.h"

enum { MAJOR_VERSION = 4 };

bool rf_hpctoolkit_check_header(rf_span header, const char *tag, rf_error *damage)
{
    if (header.length < RF_HPCTOOLKIT_HEADER_BYTES || !rf_span_skip(&header, RF_HPCTOOLKIT_MAGIC) ||
        !rf_span_skip(&header, tag)) {
        return rf_fail(damage, "lacks the header of a database of format 4; run hpcprof again");
    }
    return header.start[0] == MAJOR_VERSION ||
           rf_fail(damage,
                   "has format %d, and only format 4 is read; use an hpcprof that writes it",
                   (unsigned char)header.start[0]);
}
