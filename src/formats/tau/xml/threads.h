/* What the blocks of one file say about its threads, collected until the file ends. */
#ifndef RF_FORMATS_TAU_XML_THREADS_H
#define RF_FORMATS_TAU_XML_THREADS_H

#include "formats/format.h"

/* The scope of the definitions that all threads share. Any other scope is a thread's number. */
#define RF_XML_SHARED_SCOPE (RF_NONE - 1)

typedef enum { RF_XML_METRIC, RF_XML_TIMER, RF_XML_USER_EVENT, RF_XML_KINDS } rf_xml_kind;

typedef struct rf_xml_threads rf_xml_threads;

/* Keeps the values of every `parts`-th thread, from the one numbered `part` on. */
rf_xml_threads *rf_tau_xml_threads_create(rf_profile *profile, const rf_source *source, size_t part,
                                          size_t parts);

/* Adds the locations to the profile, lists the file among its inputs, and destroys `threads`. */
void rf_tau_xml_threads_finish(rf_xml_threads *threads);

/* These return the thread's number; the second RF_NONE if there is none. */
uint32_t rf_tau_xml_threads_declare(rf_xml_threads *threads, const char *id, rf_claim location);
uint32_t rf_tau_xml_threads_find(const rf_xml_threads *threads, const char *id);

void rf_tau_xml_threads_describe(rf_xml_threads *threads, uint32_t thread, rf_span key,
                                 rf_span value);
void rf_tau_xml_threads_define(rf_xml_threads *threads, uint32_t scope, rf_xml_kind kind,
                               int32_t id, rf_span name, rf_span groups);

/* The texts of one <profile>. */
typedef struct {
    rf_span label;
    rf_span metrics;
    rf_span intervals;
    rf_span atomics;
    bool is_whole;
    size_t line;
} rf_xml_snapshot;

/* Snapshots are cumulative, so each replaces the one before it, unless it was cut. */
void rf_tau_xml_threads_measure(rf_xml_threads *threads, uint32_t number, rf_xml_snapshot snapshot);

/* Lists the file as damaged. */
void rf_tau_xml_threads_report(rf_xml_threads *threads, size_t line, const char *fault);

/* Notes how many threads the file says that it has; -1 if it does not say. */
void rf_tau_xml_threads_expect(rf_xml_threads *threads, int32_t count);

#endif
