#include "formats/counters/perf_stat/detect.h"

#include "formats/common/log_search.h"
#include "formats/common/perf_event.h"
#include "formats/counters/perf_stat/lines.h"

#include <math.h>

bool rf_stat_is_intervals_heading(rf_span line)
{
    return rf_span_starts_with(line, "#") && rf_span_find(line, " time ") &&
           rf_span_find(line, " counts ") && rf_span_ends_with(line, " events");
}

/* What speaks for and against a text being perf's. */
typedef struct {
    bool is_certain; /* it has words that only perf prints */
    size_t counts;   /* lines that have only the shape of its CSV */
    size_t others;   /* lines of as many fields as the first count, which are no counts */
} evidence;

/* Other tables of numbers look alike, but seldom have such units and running times as well. */
static bool is_plausible(const rf_stat_line *line)
{
    enum { SHORTEST_RUN_NS = 10000 };

    return (isnan(line->value) || line->running_time >= SHORTEST_RUN_NS) &&
           (line->unit.length == 0 || rf_span_is(line->unit, "msec") ||
            rf_span_is(line->unit, "ns") || rf_span_is(line->unit, "Joules"));
}

static bool has_perfs_words(const rf_stat_line *line)
{
    return isnan(line->value) || rf_perf_event_is_clock(line->event) ||
           rf_span_find(line->event, "cycles") || rf_span_find(line->event, "instructions") ||
           rf_span_find(line->event, "page-faults");
}

static size_t count_separators(rf_span line)
{
    size_t count = 0;

    for (size_t i = 0; i < line.length; i++) {
        count += strchr(",;|\t", line.start[i]) != NULL;
    }
    return count;
}

static evidence weigh(rf_span text)
{
    evidence found = {rf_span_find(text, RF_STAT_HEADING) ||
                      rf_span_find(text, "\"counter-value\" :")};
    size_t separators = 0;
    rf_stat_line count;

    for (rf_span rest = text, line; !found.is_certain && rf_span_next_line(&rest, &line);) {
        if (rf_perf_stat_lines_parse_csv(line, &count) && is_plausible(&count)) {
            separators = found.counts++ == 0 ? count_separators(line) : separators;
            found.is_certain = has_perfs_words(&count);
        } else {
            found.is_certain = rf_stat_is_intervals_heading(rf_span_trim(line));
        }
    }
    for (rf_span line; !found.is_certain && separators > 0 && rf_span_next_line(&text, &line);) {
        found.others += count_separators(line) == separators &&
                        !rf_perf_stat_lines_is_ratio(line) &&
                        !rf_perf_stat_lines_parse_csv(line, &count);
    }
    return found;
}

bool rf_stat_recognises(rf_span text)
{
    evidence found = weigh(text);

    return found.is_certain || (found.counts > 0 && found.counts >= found.others);
}

static bool is_another_table(rf_span text)
{
    evidence found = weigh(text);

    return found.others > found.counts;
}

bool rf_stat_is_refuted(const char *path, rf_span start)
{
    return start.length >= RF_SNIFF_BYTES / 2 && !weigh(start).is_certain &&
           rf_log_search_matches(path, is_another_table);
}
