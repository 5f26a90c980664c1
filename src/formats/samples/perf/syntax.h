/* The two kinds of line in `perf script` text. Results point into the line. */
#ifndef RF_FORMATS_SAMPLES_PERF_SYNTAX_H
#define RF_FORMATS_SAMPLES_PERF_SYNTAX_H

#include "base/text.h"

#include <stdint.h>

/* COMMAND [PID/]TID [[CPU]] [SECONDS:] [PERIOD] [EVENT:] [REST] */
typedef struct {
    rf_span command;
    int64_t pid; /* -1 if absent, as is the tid */
    int64_t tid;
    double time;    /* NaN if absent */
    int64_t period; /* 0 if absent */
    rf_span event;
    rf_span rest; /* the frame of a sample without a stack, or the fields of a tracepoint */
} rf_perf_heading;

/* ADDRESS [SYMBOL[+0xOFFSET]] [(OBJECT)] */
typedef struct {
    uint64_t address;
    rf_span symbol; /* empty if unknown, as is the object */
    rf_span object;
    bool names_object; /* the parentheses are there */
    bool is_inlined;
} rf_perf_frame;

bool rf_perf_syntax_parse_heading(rf_span line, rf_perf_heading *heading);
bool rf_perf_syntax_parse_frame(rf_span line, rf_perf_frame *frame);

#endif
