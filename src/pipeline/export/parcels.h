/* What an export consists of: each parcel is one file to write, made from some of the run's. */
#ifndef RF_PIPELINE_EXPORT_PARCELS_H
#define RF_PIPELINE_EXPORT_PARCELS_H

#include "pipeline/discover.h"

typedef enum {
    RF_PARCEL_COPY, /* of one file */
    RF_PARCEL_GZIP, /* of one file */
    RF_PARCEL_TGZ,
    RF_PARCEL_PPK,
} rf_parcel_kind;

typedef struct {
    rf_source source;
    const char *name; /* in an archive; the end of the source's path */
    int64_t modified; /* seconds since 1970 */
} rf_member;

typedef struct {
    const char *name;
    rf_parcel_kind kind;
    rf_member *members;
    size_t member_count;
    size_t member_capacity;
} rf_parcel;

/* All zeros is an empty list. */
typedef struct {
    rf_parcel *items;
    size_t count;
    size_t capacity;
    rf_strings names; /* numbered like the parcels */
    rf_strings paths;
} rf_parcels;

/*
 * Collective. Sorts all files that were discovered, chosen or not, and notes those it leaves out.
 * The caller releases the list even on failure.
 */
bool rf_parcels_plan(const rf_context *context, const rf_discovery *discovery, rf_parcels *parcels,
                     rf_error *error);

void rf_parcels_release(rf_parcels *parcels);

/* Collective. Writes any parcel but a ppk, with the same bytes on any number of processes. */
bool rf_parcel_write(const rf_context *context, const rf_parcel *parcel, const char *path,
                     rf_error *error);

#endif
