/* The state behind threads.h, which the joining of a divided file's shares needs too. */
#ifndef RF_FORMATS_TAU_XML_THREADS_STATE_H
#define RF_FORMATS_TAU_XML_THREADS_STATE_H

#include "formats/tau/profile/columns.h"
#include "formats/tau/profile/rows.h"
#include "formats/tau/xml/threads.h"

typedef struct {
    rf_claim claim;
    bool was_declared_again;
    rf_tau_columns columns;
    rf_values rows;       /* by the row's id */
    rf_location gathered; /* holds the metadata and the user events */
    const char *label;    /* of its last snapshot; NULL before the first */
    bool is_whole;
    size_t line;
} rf_xml_thread;

struct rf_xml_threads {
    rf_profile *profile;
    const rf_source *source;
    size_t part;
    size_t parts;
    rf_tau_rows *rows;
    rf_strings ids; /* numbered like the threads */
    rf_xml_thread *items;
    size_t capacity;
    rf_map definitions[RF_XML_KINDS]; /* by scope and id: a row, or a string of the profile */
    bool is_merged;
    bool is_divided;
    bool is_in_share; /* of a divided file, after the first block */
    bool has_fault;
    int32_t expected_count;
    rf_metadata common;
};

/* Returns whether these threads prove that a merged file was written to its end. */
bool rf_tau_xml_threads_show_last_block(const rf_xml_threads *threads, bool has_first_thread);

/* Frees `threads`, and if asked to, first adds each own thread to the profile. */
void rf_tau_xml_threads_destroy(rf_xml_threads *threads, bool adds_locations);

#endif
