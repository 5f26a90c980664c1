/* The table of events of a merged trace, and the mapping to it from each input's own ids. */
#ifndef RF_FORMATS_TAU_MERGE_CATALOG_H
#define RF_FORMATS_TAU_MERGE_CATALOG_H

#include "comm/comm.h"
#include "formats/tau/trace/edf.h"

/* All zeros is an empty catalog. */
typedef struct {
    rf_strings events; /* TAG "NAME" KIND */
    rf_span *groups;   /* of each event, as its first input has it */
    size_t capacity;
    rf_strings group_names;
} rf_catalog;

typedef struct {
    uint32_t from;
    uint32_t to;
} rf_id_pair;

/* The ids of one .edf file. Most are small and dense, but TAU's own start at 60000. */
typedef struct {
    uint32_t *dense;
    size_t dense_count;
    rf_id_pair *sparse; /* sorted */
    size_t sparse_count;
} rf_id_table;

void rf_catalog_release(rf_catalog *catalog);

/* Adds the file's events. The table gives their positions in the catalog. */
rf_id_table rf_catalog_add(rf_catalog *catalog, const rf_edf *edf, bool is_merged, bool is_whole);

/*
 * Collective. Gives all processes the same catalog, sorted by name, and makes `tables` give the
 * ids of the merged trace.
 */
void rf_catalog_unify(const rf_comm *comm, rf_catalog *catalog, rf_id_table *tables, size_t count);

/* The id for records that their .edf file does not define. */
int32_t rf_catalog_undefined_id(const rf_catalog *catalog);

void rf_catalog_print(const rf_catalog *catalog, bool has_undefined, rf_buffer *out);

void rf_id_table_release(rf_id_table *table);
void rf_id_table_pack(const rf_id_table *table, rf_buffer *out);
rf_id_table rf_id_table_unpack(rf_span *packed);

uint32_t rf_id_table_search(const rf_id_table *table, uint32_t id);

/* RF_NONE if the id is not defined. */
static inline uint32_t rf_id_table_get(const rf_id_table *table, int32_t id)
{
    return (uint32_t)id < table->dense_count ? table->dense[id]
                                             : rf_id_table_search(table, (uint32_t)id);
}

#endif
