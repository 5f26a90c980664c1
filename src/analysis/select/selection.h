/* What a user asked to see of a run. docs/selections.md gives the meanings. */
#ifndef RF_ANALYSIS_SELECT_SELECTION_H
#define RF_ANALYSIS_SELECT_SELECTION_H

#include "analysis/select/patterns.h"
#include "analysis/select/renaming.h"
#include "base/ranges.h"
#include "model/location_kind.h"
#include "model/metadata.h"

/* In seconds since the start of the trace. Either may be infinite. */
typedef struct {
    double start;
    double end; /* the first time that is left out */
} rf_window;

/* All zeros selects everything. */
typedef struct {
    bool has_window;
    rf_window window;

    bool has_threads;
    bool kinds[RF_LOCATION_KIND_COUNT]; /* that are kept whatever their numbers */
    rf_ranges threads;

    rf_renaming renaming;
    rf_patterns under;
    rf_patterns fold;
    rf_patterns include;
    rf_patterns exclude;
} rf_selection;

/* Whether an option of this name belongs to a selection. */
bool rf_selection_has_option(const char *name);

/* Whether any of a command's options does. `options` may be NULL, here and below. */
bool rf_selection_is_among(const rf_metadata *options);

/* Borrows the options' texts. The caller releases `selection` in any case. */
bool rf_selection_parse(const rf_metadata *options, rf_selection *selection, rf_error *error);
void rf_selection_release(rf_selection *selection);

/* Appends the options in the order in which they apply, quoted for a shell. `ranks` may be NULL. */
void rf_selection_print(const rf_metadata *options, const rf_ranges *ranks, rf_buffer *out);

bool rf_selection_keeps_thread(const rf_selection *selection, rf_location_kind kind,
                               int32_t thread);

/* Whether only some times, threads or call paths are kept. */
static inline bool rf_selection_is_part(const rf_selection *selection)
{
    return selection->has_window || selection->has_threads || selection->under.count > 0;
}

/* Whether some calls become a part of their callers. */
static inline bool rf_selection_merges_calls(const rf_selection *selection)
{
    return selection->fold.count + selection->include.count + selection->exclude.count > 0;
}

#endif
