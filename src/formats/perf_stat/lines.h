/* One line of perf stat, in each of its forms. */
#ifndef RF_FORMATS_PERF_STAT_LINES_H
#define RF_FORMATS_PERF_STAT_LINES_H

#include "base/buffer.h"

typedef struct {
    double interval_end; /* with -I; otherwise NaN */
    rf_span place;       /* a CPU, socket or thread, if counts are not added up */
    double value;        /* NaN if the event was not counted */
    rf_span unit;
    rf_span event;
    double running_time; /* in ns; of CSV only */
} rf_stat_line;

/* With any separator. A decimal comma is told from a separating one. */
bool rf_parse_stat_csv(rf_span text, rf_stat_line *line);

/* The line's texts are kept in `storage`. */
bool rf_parse_stat_json(rf_span text, rf_buffer *storage, rf_stat_line *line);

/* Only for lines below a heading, as this accepts much. */
bool rf_parse_stat_text(rf_span text, char decimal_mark, bool has_intervals, rf_stat_line *line);

/* Of a whole report in the text form, whose digits may be grouped by points or commas. */
char rf_find_stat_decimal_mark(rf_span text);

#endif
