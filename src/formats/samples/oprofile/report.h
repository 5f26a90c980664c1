/* `opreport --xml`. Its symbols are defined after their uses, so it is first read, then counted. */
#ifndef RF_FORMATS_SAMPLES_OPROFILE_REPORT_H
#define RF_FORMATS_SAMPLES_OPROFILE_REPORT_H

#include "formats/samples/common/sample_tally.h"
#include "io/lines.h"

/* Samples of one thread or application. Threads and events are the tally's. */
typedef struct {
    uint32_t thread;
    uint32_t event;
    const char *module;
    uint32_t symbol; /* RF_NONE for the total of the module */
    uint32_t caller; /* unless it is RF_NONE, these are the samples of one arc of the call graph */
    int64_t samples;
} rf_opreport_entry;

typedef struct {
    const char *name; /* NULL if the file ends before the table of symbols */
    const char *module;
    const char *file;
    int32_t line;
} rf_opreport_symbol;

/* The samples of one instruction. */
typedef struct {
    uint32_t symbol;
    uint32_t event;
    uint64_t address;
    const char *file; /* NULL if it is the symbol's */
    int32_t line;
    int64_t samples;
} rf_opreport_detail;

/* All zeros is an empty report. Its strings belong to the tally. */
typedef struct {
    rf_opreport_entry *entries;
    size_t entry_count;
    size_t entry_capacity;
    rf_strings symbol_ids; /* one for each of `symbols` */
    rf_opreport_symbol *symbols;
    size_t symbol_capacity;
    rf_opreport_detail *details;
    size_t detail_count;
    size_t detail_capacity;
} rf_opreport;

void rf_oprofile_report_release(rf_opreport *report);

bool rf_oprofile_report_is_one(rf_span start);

/* Reads the XML into `report`, and gives the tally its threads, events, metadata and faults. */
void rf_oprofile_report_parse(rf_lines *lines, rf_opreport *report, rf_sample_tally *tally);

/* Adds the report's samples to the tally. */
void rf_oprofile_report_count(const rf_opreport *report, rf_sample_tally *tally);

#endif
