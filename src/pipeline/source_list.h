/* A list of input files. */
#ifndef RF_PIPELINE_SOURCE_LIST_H
#define RF_PIPELINE_SOURCE_LIST_H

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

/* Collective. Gives all the first process's list, and fills in the sizes. `paths` keeps the paths.
 */
void rf_source_list_share(const rf_comm *comm, rf_source_list *list, rf_strings *paths);

/* Steps `files`, which starts as all zeros, to those of the next format. False after the last. */
bool rf_next_format(const rf_source_list *list, rf_sources *files);

/* Appends the names of the first few files. */
void rf_print_file_names(rf_sources files, rf_buffer *out);

#endif
