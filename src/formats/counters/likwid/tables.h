/* The cells of likwid's tables, whatever their layout. */
#ifndef RF_FORMATS_COUNTERS_LIKWID_TABLES_H
#define RF_FORMATS_COUNTERS_LIKWID_TABLES_H

#include "base/text.h"

#include <stdint.h>

/* The heading of a column, which is "HWThread 2", "Core 2" or "HOST:RANK:CPU". */
typedef struct {
    rf_span host;
    int32_t rank; /* -1 if it has none */
    int32_t cpu;
} rf_likwid_column;

typedef struct {
    rf_span region; /* empty without markers */
    rf_span group;  /* its name, or for a set of events "Group N" */
    rf_span name;
    rf_span counter; /* empty for all but events */
    rf_likwid_column column;
    double value;
} rf_likwid_cell;

/* All the texts point into the file. */
typedef struct {
    rf_likwid_cell *cells; /* without those that are not numbers, and the STAT tables */
    size_t count;
    size_t capacity;
    rf_span cpu_name;
    rf_span cpu_type;
    rf_span cpu_clock;
    const char *damage; /* the first problem, or NULL */
    const char *damage_at;
} rf_likwid_tables;

bool rf_likwid_tables_are_in(rf_span text);

/* The caller frees the cells. */
rf_likwid_tables rf_likwid_tables_parse(rf_span text);

#endif
