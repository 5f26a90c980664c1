/* The options that concern only one format. The loader passes them on without knowing them. */
#ifndef RF_FORMATS_OPTIONS_H
#define RF_FORMATS_OPTIONS_H

#include "comm/comm.h"
#include "model/profile.h"

/* A format that has options defines one of these, and options.c lists it. */
typedef struct {
    const char *const *names; /* The list ends in NULL. */

    /*
     * Collective. Changes a profile that is read but not yet unified. It is called only if one of
     * the options was given. `run` is the path that an error should name.
     */
    bool (*apply)(const rf_comm *comm, const rf_metadata *options, const char *run,
                  rf_profile *profile, rf_error *error);
} rf_format_options;

/* Whether `options`, which may be NULL, holds an option of any format. */
bool rf_format_options_are_given(const rf_metadata *options);

/* Collective. Calls apply() of each format that has an option among `options`. */
bool rf_format_options_apply(const rf_comm *comm, const rf_metadata *options, const char *run,
                             rf_profile *profile, rf_error *error);

#endif
