/* One line of perf stat, in each of its forms. */
#ifndef RF_FORMATS_COUNTERS_PERF_STAT_LINES_H
#define RF_FORMATS_COUNTERS_PERF_STAT_LINES_H

#include "base/buffer.h"

typedef struct {
    double interval_end; /* with -I; otherwise NaN */
    rf_span place;       /* a CPU, socket or thread, if counts are not added up */
    double value;        /* NaN if the event was not counted */
    rf_span unit;
    rf_span event;
    rf_span cgroup;         /* with -G; otherwise empty */
    double running_time;    /* in ns; 0 in the text form */
    double running_percent; /* of the time for which the event was enabled */
    bool has_decimals;      /* as printed; false in JSON, which always prints some */
} rf_stat_line;

/* Parses a line of CSV with any separator. It tells a decimal comma from a separating one. */
bool rf_perf_stat_lines_parse_csv(rf_span text, rf_stat_line *line);

/* The line's texts are kept in `storage`. */
bool rf_perf_stat_lines_parse_json(rf_span text, rf_buffer *storage, rf_stat_line *line);

/*
 * Parses a line of the text form. Use it only below a heading, because it accepts many other lines
 * too.
 */
bool rf_perf_stat_lines_parse_text(rf_span text, char decimal_mark, bool has_intervals,
                                   rf_stat_line *line);

/* Whether this line of CSV or JSON holds only one of perf's own ratios, or names a group of them.
 */
bool rf_perf_stat_lines_is_ratio(rf_span text);

/*
 * Finds the decimal mark of a whole report in the text form, whose digits may be grouped by points
 * or commas.
 */
char rf_perf_stat_lines_find_decimal_mark(rf_span text);

#endif
