#include "formats/summary/rank_tables.h"

#include "model/rank_schemas.h"

void rf_summary_write_rank_tables(const rf_comm *comm, rf_h5_writer *file,
                                  const rf_rank_tables *tables)
{
    for (rf_rank_table table = 0; (size_t)table < RF_RANK_TABLE_COUNT; table++) {
        rf_table rows = rf_rank_schemas_table(tables, table);

        if (rf_comm_any(comm, rows.cell_count > 0)) {
            rf_h5_write_table(file, &rows);
        }
        rf_table_release(&rows);
    }
}

static void read_table(const rf_summary_reader *self, rf_rank_table table)
{
    rf_records rows = rf_records_open_all(self->file, &rf_rank_schemas[table]);
    rf_rank_key *key = rf_allocate(1, rf_rank_schemas[table].record_bytes);
    bool has_nodes = table != RF_TABLE_GPU && table != RF_TABLE_STRAGGLERS;

    while (rf_records_next(&rows, key)) {
        bool has_node = has_nodes && key->node != RF_NONE;

        if (rf_records_require(&rows,
                               key->rank >= 0 && (!has_node || key->node < self->node_count))) {
            key->node = has_node ? self->nodes[key->node] : RF_NONE;
            rf_rank_tables_add(&self->profile->by_rank, table, key);
        }
    }
    free(key);
}

void rf_summary_reader_read_rank_tables(const rf_summary_reader *self)
{
    for (rf_rank_table table = 0; (size_t)table < RF_RANK_TABLE_COUNT; table++) {
        if (rf_h5_has_group(self->file, rf_rank_schemas[table].name)) {
            read_table(self, table);
        }
    }
}
