/* A list of input files. */
#ifndef RF_INPUT_SOURCE_LIST_H
#define RF_INPUT_SOURCE_LIST_H

#include "formats/format.h"

/* All zeros is an empty list. */
typedef struct {
    rf_source *items;
    size_t count;
    size_t capacity;
} rf_source_list;

void rf_source_list_add(rf_source_list *list, rf_source source);

/* By format, rank, thread and path. */
void rf_source_list_sort(rf_source_list *list);

/*
 * Collective. Gives every process the root's list, with the sizes filled in. The paths are stored
 * in `paths`.
 */
void rf_source_list_partition(const rf_comm *comm, rf_source_list *list, rf_strings *paths);

/* Steps `files`, which starts as all zeros, to those of the next format. False after the last. */
bool rf_source_list_next_format(const rf_source_list *list, rf_sources *files);

/* Appends the names of the first few files. */
void rf_source_list_print_names(rf_sources files, rf_buffer *out);

bool rf_source_list_has_archive(rf_sources files);

#endif
