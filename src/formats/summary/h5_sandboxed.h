/* The HDF5 calls behind h5_reader.h. They run in a sandbox: libhdf5 crashes on damaged files. */
#ifndef RF_FORMATS_SUMMARY_H5_SANDBOXED_H
#define RF_FORMATS_SUMMARY_H5_SANDBOXED_H

#include "io/sandbox.h"
#include "model/table.h"

/* The comment on each operation says what its reply holds before the byte RF_H5_FOUND. */
typedef enum {
    RF_H5_OPEN,             /* nothing; the name is the file's */
    RF_H5_TEXT_ATTRIBUTE,   /* the text and a NUL */
    RF_H5_NUMBER_ATTRIBUTE, /* a double */
    RF_H5_LINK,             /* nothing */
    RF_H5_NAMES,            /* those of all objects and attributes, with NULs */
    RF_H5_LENGTH,           /* the dataset's number of values, as a uint64_t */
    RF_H5_CELLS,            /* the first rows, up to a chunk's end: cells, or texts with NULs */
} rf_h5_operation;

/* A request is one of these, then the name of the object with a NUL. */
typedef struct {
    rf_h5_operation operation;
    rf_column_type type; /* this and the rest are for RF_H5_CELLS */
    uint64_t plane;
    uint64_t first_row;
    uint64_t end_row;
} rf_h5_request;

/* The last byte of a reply. */
typedef enum { RF_H5_FOUND, RF_H5_ABSENT, RF_H5_DAMAGED, RF_H5_WRONG_CHECKSUM } rf_h5_outcome;

rf_sandbox_handler rf_h5_sandboxed_answer;

#endif
