/* Finds which files make up the run, and their formats. */
#ifndef RF_INPUT_DISCOVER_H
#define RF_INPUT_DISCOVER_H

#include "input/archives.h"
#include "input/source_list.h"

typedef struct {
    const char *const *paths; /* directories and files, which together are one run */
    size_t path_count;
    const char *from; /* the name of the only format to read, or NULL */
    bool strict;      /* damage is an error */

    /* These are the command's options, in which a format may find its own. This may be NULL. */
    const rf_metadata *options;
} rf_input_request;

/* All zeros is an empty discovery. Every process has the lists. */
typedef struct {
    rf_input_request request;
    rf_source_list chosen;         /* sorted */
    rf_source_list skipped;        /* sorted; the format is NULL for a file that none claims */
    rf_source_list configurations; /* those of `record`, with no format */
    rf_inputs unreadable;          /* skipped although preferred; only on the first process */
    rf_strings paths;
    rf_archives archives; /* the paths of their members are temporary ones */
} rf_discovery;

/*
 * Collective. The first process lists the directories, unpacks archives, and notes what it skips
 * in the log. Releasing removes what was unpacked: do so even on failure, after an agreement.
 */
bool rf_discover(const rf_context *context, rf_input_request request, rf_discovery *discovery,
                 rf_error *error);
void rf_discovery_release(rf_discovery *discovery);

/* Adds the unreadable files to what a reader has listed, and names archives as the user did. */
void rf_discovery_finish_inputs(const rf_discovery *discovery, rf_inputs *inputs);

#endif
