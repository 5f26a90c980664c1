/* Which runs a new index holds: the job's present ones, and those of the old index. */
#ifndef RF_BATCH_INDEX_RUNS_H
#define RF_BATCH_INDEX_RUNS_H

#include "base/words.h"
#include "command/command.h"

/* All zeros is an empty list. Each member has a word for each run. */
typedef struct {
    rf_words names;
    rf_words summaries; /* as seen from the index */
    rf_words paths;     /* of the same, as seen from the working directory */
} rf_index_runs;

/*
 * Collective. Takes the arguments of the index's step. Without `force` among them, a run of the old
 * index stays, and it is an error if its summary is gone. Release the list even on failure.
 */
bool rf_index_runs_list(const rf_context *context, const rf_arguments *arguments,
                        rf_index_runs *runs, rf_error *error);
void rf_index_runs_release(rf_index_runs *runs);

#endif
