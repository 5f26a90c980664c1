/* Finds ranks in the names of files whose content does not state one. */
#ifndef RF_FORMATS_COMMON_RANK_NAMES_H
#define RF_FORMATS_COMMON_RANK_NAMES_H

#include "formats/format.h"

/* These parse digits that can be a rank. The second takes them off the front of `text`. */
bool rf_rank_names_parse(rf_span digits, int32_t *rank);
bool rf_rank_names_take(rf_span *text, int32_t *rank);

/* The rank in names such as perf.3.txt, rank_000003.json and rank.3/stderr, or -1. */
int32_t rf_rank_names_find(const char *path);

/*
 * Each file's claimed rank. Where none has one, but their names differ only in one number, as
 * out-0.txt and out-1.txt do, that is the rank. Otherwise -1. The caller frees them.
 */
int32_t *rf_rank_names_find_all(rf_sources sources);

#endif
