/*
 * The frame around the readers of small text files of counters and timings. It shares out the
 * files, cleans them, and makes locations of the values that a parser finds, in whatever order.
 */
#ifndef RF_FORMATS_COMMON_READINGS_H
#define RF_FORMATS_COMMON_READINGS_H

#include "formats/format.h"

/* The region of what was measured from a program's start to its end. */
#define RF_WHOLE_PROGRAM "[program]"

/* What one file holds. Locations, entries and metrics are numbered within it. */
typedef struct rf_readings rf_readings;

/* What one rank wrote, or the whole of a file without labels. */
typedef struct {
    rf_span text;
    int32_t rank;
    bool has_rank; /* if not, `rank` is 0 and the text may hold several ranks' reports */
} rf_passage;

typedef struct {
    bool (*recognises)(rf_span text);
    void (*parse)(rf_readings *readings, rf_passage passage);
    const char *expected;   /* for the message about a file that has none of it */
    const char *tool;       /* a metric that an earlier format gave becomes TOOL:METRIC */
    bool numbers_its_files; /* they are parts of one whole, with or without ranks in their names */
} rf_readings_parser;

/* For claim_content(). Also looks at the file's end, as a report follows the program's output. */
rf_claim rf_claim_readings(const rf_readings_parser *parser, const char *path, rf_span start);

/* Collective. For read_profile(). */
bool rf_read_readings(const rf_readings_parser *parser, const rf_context *context,
                      rf_sources sources, rf_profile *profile, rf_error *error);

rf_profile *rf_readings_profile(rf_readings *readings);

/* Each gives the same number for the same arguments. `parent` is an entry, or RF_NONE. */
uint32_t rf_readings_location(rf_readings *readings, int32_t rank, int32_t thread);
uint32_t rf_readings_metric(rf_readings *readings, rf_span name, const char *unit);
uint32_t rf_readings_entry(rf_readings *readings, uint32_t location, uint32_t parent,
                           uint32_t region);
uint32_t rf_readings_named_entry(rf_readings *readings, uint32_t location, uint32_t parent,
                                 rf_span name);

void rf_readings_add_calls(rf_readings *readings, uint32_t entry, double calls);

/* Adds to an inclusive value, and takes as much from the parent's exclusive one. */
void rf_readings_add(rf_readings *readings, uint32_t entry, uint32_t metric, double value);

/* Takes from the exclusive value what was spent in callees that are not known. */
void rf_readings_exclude(rf_readings *readings, uint32_t entry, uint32_t metric, double value);

/* For levels, such as peak memory: keeps the highest. */
void rf_readings_raise(rf_readings *readings, uint32_t entry, uint32_t metric, double value);

bool rf_readings_have(const rf_readings *readings, uint32_t entry, uint32_t metric);

/* Whether one of the location's entries has no calls, being known only as a parent. */
bool rf_readings_lack_a_parent(const rf_readings *readings, uint32_t location);

/* These ignore an empty value. */
void rf_readings_describe(rf_readings *readings, uint32_t location, const char *key, rf_span value);
void rf_readings_set_host(rf_readings *readings, uint32_t location, rf_span host);

/* The first report of the worst state is kept. `at` points into the passage, or is NULL. */
void rf_readings_report(rf_readings *readings, rf_input_state state, const char *at,
                        const char *format, ...) RF_PRINTF(4, 5);

#endif
