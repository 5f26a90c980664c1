/*
 * The common part of the readers of small text files with counters and timings. It divides the
 * files among the processes, cleans them, and builds locations from the values that a parser finds,
 * in whatever order.
 */
#ifndef RF_FORMATS_COUNTERS_COMMON_COUNTER_REPORT_H
#define RF_FORMATS_COUNTERS_COMMON_COUNTER_REPORT_H

#include "formats/format.h"

/* The region of what was measured from a program's start to its end. */
#define RF_WHOLE_PROGRAM "[program]"

/* What one file holds. Locations, entries and metrics are numbered within it. */
typedef struct rf_counter_report rf_counter_report;

/* What one rank wrote, or the whole of a file without labels. */
typedef struct {
    rf_span text;
    int32_t rank;
    bool has_rank; /* if not, `rank` is 0 and the text may hold several ranks' reports */
} rf_rank_text;

typedef struct {
    bool (*recognises)(rf_span text);
    void (*parse)(rf_counter_report *counter_report, rf_rank_text rank_text);
    const char *expected;   /* for the message about a file that has none of it */
    const char *tool;       /* a metric that an earlier format gave becomes TOOL:METRIC */
    bool numbers_its_files; /* they are parts of one whole, with or without ranks in their names */
} rf_counter_report_parser;

/*
 * Implements claim_content(). It also looks at the file's end, since a report follows the program's
 * output.
 */
rf_claim rf_counter_report_claim(const rf_counter_report_parser *parser, const char *path,
                                 rf_span start);

/*
 * Collective. Implements read_profile() by calling the parser on each rank's text in this process's
 * files.
 */
bool rf_counter_report_read(const rf_counter_report_parser *parser, const rf_context *context,
                            rf_sources sources, rf_profile *profile, rf_error *error);

rf_profile *rf_counter_report_profile(rf_counter_report *counter_report);

/*
 * Each of these adds an item if it is new, and returns its number. `parent` is an entry, or
 * RF_NONE.
 */
uint32_t rf_counter_report_location(rf_counter_report *counter_report, int32_t rank,
                                    int32_t thread);
uint32_t rf_counter_report_metric(rf_counter_report *counter_report, rf_span name,
                                  const char *unit);
uint32_t rf_counter_report_entry(rf_counter_report *counter_report, uint32_t location,
                                 uint32_t parent, uint32_t region);
uint32_t rf_counter_report_named_entry(rf_counter_report *counter_report, uint32_t location,
                                       uint32_t parent, rf_span name);

void rf_counter_report_add_calls(rf_counter_report *counter_report, uint32_t entry, double calls);

/*
 * Adds to an inclusive value, and takes as much from the parent's exclusive one. A metric that is
 * no sum is combined by its aggregation instead, and leaves the parent alone.
 */
void rf_counter_report_add(rf_counter_report *counter_report, uint32_t entry, uint32_t metric,
                           double value);

/* Takes from the exclusive value what was spent in callees that are not known. */
void rf_counter_report_exclude(rf_counter_report *counter_report, uint32_t entry, uint32_t metric,
                               double value);

/*
 * Records a level, such as peak memory. The metric becomes a maximum, and the highest value is
 * kept.
 */
void rf_counter_report_raise(rf_counter_report *counter_report, uint32_t entry, uint32_t metric,
                             double value);

bool rf_counter_report_have(const rf_counter_report *counter_report, uint32_t entry,
                            uint32_t metric);

/* Whether one of the location's entries has no calls, being known only as a parent. */
bool rf_counter_report_lack_a_parent(const rf_counter_report *counter_report, uint32_t location);

/* These ignore an empty value. */
void rf_counter_report_describe(rf_counter_report *counter_report, uint32_t location,
                                const char *key, rf_span value);
void rf_counter_report_set_name(rf_counter_report *counter_report, uint32_t location, rf_span name);
void rf_counter_report_set_host(rf_counter_report *counter_report, uint32_t location, rf_span host);

/*
 * Records damage; the first report of the worst state is kept. `at` points into the rank's text, or
 * is NULL.
 */
void rf_counter_report_damage(rf_counter_report *counter_report, rf_input_state state,
                              const char *at, const char *format, ...) RF_PRINTF(4, 5);

#endif
