/* The plan of an export: the files to write, each made from some of the run's files. */
#ifndef RF_PIPELINE_EXPORT_EXPORT_PLAN_H
#define RF_PIPELINE_EXPORT_EXPORT_PLAN_H

#include "input/discover.h"

typedef enum {
    RF_EXPORT_COPY, /* of one file */
    RF_EXPORT_GZIP, /* of one file */
    RF_EXPORT_TGZ,
    RF_EXPORT_PPK,
} rf_export_kind;

typedef struct {
    rf_source source;
    const char *name; /* in an archive; the end of the source's path */
    int64_t modified; /* seconds since 1970 */
} rf_member;

typedef struct {
    const char *name;
    rf_export_kind kind;
    rf_member *members;
    size_t member_count;
    size_t member_capacity;
} rf_export_file;

/* All zeros is an empty list. */
typedef struct {
    rf_export_file *items;
    size_t count;
    size_t capacity;
    rf_strings names; /* numbered like the export files */
    rf_strings paths;
} rf_export_plan;

/*
 * Collective. Assigns every discovered file, chosen or not, to a file of the export, and notes
 * those that it leaves out. The caller releases the plan even on failure.
 */
bool rf_export_plan_create(const rf_context *context, const rf_discovery *discovery,
                           rf_export_plan *export_plan, rf_error *error);

void rf_export_plan_release(rf_export_plan *export_plan);

/*
 * Collective. Writes one file of the export, of any kind but ppk. The bytes are the same at any
 * process count.
 */
bool rf_export_write(const rf_context *context, const rf_export_file *export_file, const char *path,
                     rf_error *error);

#endif
