/* A unified profile in TAU's terms, for the writers of all its containers. */
#ifndef RF_FORMATS_TAU_PROFILE_EXPORT_H
#define RF_FORMATS_TAU_PROFILE_EXPORT_H

#include "comm/comm.h"
#include "formats/tau/profile/columns.h"

/* Neither has a control character. */
typedef struct {
    const char *name;
    const char *groups; /* joined by | */
} rf_tau_timer;

/* The same on every process. */
typedef struct {
    const rf_profile *profile;
    rf_tau_timer *timers; /* a flat row for each region, then a path for each node below a root */
    size_t timer_count;
    uint32_t *timer_of_node; /* RF_NONE for a root */
    const char **metrics;
    rf_metrics events;  /* the names of all user events */
    rf_metadata common; /* with the marks that keep the kind of tree and the correction */
    rf_strings strings;
} rf_tau_export;

/*
 * Collective. Prepares the timers, metrics and user events, which are the same on every process.
 * The caller releases the export.
 */
void rf_tau_export_begin(rf_tau_export *export, const rf_comm *comm, const rf_profile *profile);
void rf_tau_export_release(rf_tau_export *export);

typedef struct {
    uint32_t id; /* among the export's events */
    double count;
    double min;
    double max;
    double mean;
    double sum_of_squares;
} rf_tau_event;

/* One location. All zeros is ready for use, and it is worth reusing. */
typedef struct {
    int32_t node;
    int32_t context;
    int32_t thread;
    rf_metadata metadata; /* beyond the common ones */
    rf_values rows;       /* by timer, with cells as columns.h has them; times in microseconds */
    rf_tau_event *events;
    size_t event_count;
    size_t event_capacity;
} rf_tau_thread;

/* The first fills in only the ids and the metadata. */
void rf_tau_thread_describe(rf_tau_thread *thread, const rf_tau_export *export,
                            const rf_location *location);
void rf_tau_thread_fill(rf_tau_thread *thread, rf_tau_export *export, const rf_location *location);
void rf_tau_thread_release(rf_tau_thread *thread);

/* Replaces `roots` by the values of the location's roots, as rows of their regions' timers. */
void rf_tau_export_find_roots(const rf_tau_export *export, const rf_location *location,
                              rf_values *roots);

/* For the text formats. Each number is preceded by a blank. */
void rf_tau_print_numbers(rf_buffer *out, const double *numbers, size_t count);
void rf_tau_print_event(rf_buffer *out, const rf_tau_event *event);
void rf_tau_print_attribute(rf_buffer *out, rf_setting setting);

#endif
