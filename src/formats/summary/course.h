/* The groups of a summary file that say why a run was slow, and how it went. */
#ifndef RF_FORMATS_SUMMARY_COURSE_H
#define RF_FORMATS_SUMMARY_COURSE_H

#include "formats/summary/h5_reader.h"
#include "formats/summary/h5_writer.h"
#include "model/summary.h"

/* As in tables.h: this process's rows, which the caller releases. */
rf_table rf_message_sizes_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_efficiency_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_clocks_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_findings_table(const rf_comm *comm, const rf_summary *summary);

/* Collective. */
void rf_write_course(const rf_comm *comm, rf_h5_writer *file, const rf_summary *summary);

/* What the rest of the file has been read into. */
typedef struct {
    rf_h5_reader *file;
    rf_profile *profile;
    const uint32_t *regions; /* the profile's id for each row */
    size_t region_count;
    const uint32_t *nodes;
    size_t node_count;
    rf_share own;       /* of the file's locations */
    size_t first_added; /* where they start in the profile */
} rf_course_source;

/* Faults are left in the reader. `wait_rows` are those of the own locations, if it has any. */
void rf_read_course(const rf_course_source *source, rf_share wait_rows);

#endif
