/*
 * Writes an HDF5 file whose rows are spread over the processes: all compress, the first writes.
 * Every function is collective. After a failure they go on in step but write nothing, and
 * rf_h5_finish() reports it. Names and attributes are taken from the first process.
 */
#ifndef RF_FORMATS_SUMMARY_H5_WRITER_H
#define RF_FORMATS_SUMMARY_H5_WRITER_H

#include "comm/partition.h"
#include "model/table.h"

typedef struct rf_h5_writer rf_h5_writer;

rf_h5_writer *rf_h5_create(const rf_comm *comm, const char *path);

/* Closes the file and frees the writer. */
bool rf_h5_finish(rf_h5_writer *writer, rf_error *error);

/* Attributes of the root. */
void rf_h5_set_text(rf_h5_writer *writer, const char *name, const char *value);
void rf_h5_set_integer(rf_h5_writer *writer, const char *name, int64_t value);
void rf_h5_set_real(rf_h5_writer *writer, const char *name, double value);

/* Makes a group, whose parent must exist, the place for all that follows. */
void rf_h5_begin_group(rf_h5_writer *writer, const char *path);

/* An axis is a dimension scale of the present group. Each process has `own` of its positions. */
typedef size_t rf_h5_axis;

/* Labelled 0, 1, 2 and so on. */
rf_h5_axis rf_h5_add_axis(rf_h5_writer *writer, const char *name, size_t own);

/*
 * Adds an axis that is named after the table's first column and labelled by its values. The other
 * columns become datasets along it.
 */
rf_h5_axis rf_h5_add_labelled_axis(rf_h5_writer *writer, const rf_table *labels);

/*
 * Writes a group with the table's name, an axis "row" and a dataset for each column. It returns
 * that axis.
 */
rf_h5_axis rf_h5_write_table(rf_h5_writer *writer, const rf_table *table);

typedef enum {
    RF_H5_INT32,
    RF_H5_INT64,
    RF_H5_UINT64,
    RF_H5_REAL,
} rf_h5_type;

/*
 * An array of numbers with up to three axes. The last axis is divided among the processes, and the
 * others number the planes.
 */
typedef struct {
    const char *name;
    rf_h5_type type;
    const char *unit; /* may be NULL */
    rf_h5_axis axes[3];
    size_t axis_count;

    /* Gives `part` of this process's values in one plane. NULL leaves zeros, which take no space.
     */
    void (*fill)(const void *source, size_t plane, rf_partition part, void *values);
    const void *source;
} rf_h5_array;

void rf_h5_write_array(rf_h5_writer *writer, const rf_h5_array *array);

#endif
