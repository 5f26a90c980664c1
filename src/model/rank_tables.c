#include "model/rank_tables.h"

#include "base/map.h"
#include "base/sort.h"

static const size_t row_bytes[RF_RANK_TABLE_COUNT] = {
    [RF_TABLE_GPU] = sizeof(rf_gpu_breakdown),     [RF_TABLE_LAUNCHES] = sizeof(rf_host_share),
    [RF_TABLE_STARVATION] = sizeof(rf_host_share), [RF_TABLE_STRAGGLERS] = sizeof(rf_straggler),
    [RF_TABLE_STEPS] = sizeof(rf_rank_step),
};

void rf_rank_tables_release(rf_rank_tables *tables)
{
    for (size_t table = 0; table < RF_RANK_TABLE_COUNT; table++) {
        rf_buffer_release(&tables->rows[table]);
    }
}

size_t rf_rank_tables_count(const rf_rank_tables *tables, rf_rank_table table)
{
    return tables->rows[table].length / row_bytes[table];
}

rf_rank_key *rf_rank_tables_key(const rf_rank_tables *tables, rf_rank_table table, size_t row)
{
    return (rf_rank_key *)(tables->rows[table].data + row * row_bytes[table]);
}

void rf_rank_tables_add(rf_rank_tables *tables, rf_rank_table table, const void *row)
{
    rf_buffer_append(&tables->rows[table], row, row_bytes[table]);
}

void rf_rank_tables_mark_nodes(const rf_rank_tables *tables, bool *marks)
{
    for (rf_rank_table table = 0; (size_t)table < RF_RANK_TABLE_COUNT; table++) {
        for (size_t row = rf_rank_tables_count(tables, table); row-- > 0;) {
            uint32_t node = rf_rank_tables_key(tables, table, row)->node;

            if (node != RF_NONE) {
                marks[node] = true;
            }
        }
    }
}

static uint64_t key_of_share(const void *share)
{
    rf_rank_key key = ((const rf_host_share *)share)->key;

    return rf_map_pair((uint32_t)key.rank, key.node);
}

static int compare_shares(const void *first, const void *second)
{
    const rf_host_share *a = first;
    const rf_host_share *b = second;

    return key_of_share(a) != key_of_share(b) ? RF_COMPARE(key_of_share(a), key_of_share(b))
                                              : RF_COMPARE(a->seconds, b->seconds);
}

static void join_shares(rf_buffer *rows)
{
    rf_host_share *shares = (rf_host_share *)rows->data;
    size_t count = rows->length / sizeof *shares;
    size_t kept = 0;

    rf_sort_by_key(shares, count, sizeof *shares, key_of_share, compare_shares);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && key_of_share(&shares[kept - 1]) == key_of_share(&shares[i])) {
            shares[kept - 1].count += shares[i].count;
            shares[kept - 1].seconds += shares[i].seconds;
        } else {
            shares[kept++] = shares[i];
        }
    }
    rows->length = kept * sizeof *shares;
}

void rf_rank_tables_renumber(rf_rank_tables *tables, const uint32_t *new_nodes)
{
    for (rf_rank_table table = 0; (size_t)table < RF_RANK_TABLE_COUNT; table++) {
        for (size_t row = rf_rank_tables_count(tables, table); row-- > 0;) {
            rf_rank_key *key = rf_rank_tables_key(tables, table, row);

            key->node = key->node == RF_NONE ? RF_NONE : new_nodes[key->node];
        }
    }
    join_shares(&tables->rows[RF_TABLE_LAUNCHES]);
    join_shares(&tables->rows[RF_TABLE_STARVATION]);
}

void rf_rank_tables_keep_ranks(rf_rank_tables *tables, const rf_ranges *ranks)
{
    rf_rank_tables kept = {0};

    for (rf_rank_table table = 0; (size_t)table < RF_RANK_TABLE_COUNT; table++) {
        for (size_t row = 0; row < rf_rank_tables_count(tables, table); row++) {
            const rf_rank_key *key = rf_rank_tables_key(tables, table, row);

            if (rf_ranges_contain(ranks, key->rank)) {
                rf_rank_tables_add(&kept, table, key);
            }
        }
    }
    rf_rank_tables_release(tables);
    *tables = kept;
}

bool rf_rank_tables_have_launches(const rf_rank_tables *tables)
{
    for (size_t row = 0; row < rf_rank_tables_count(tables, RF_TABLE_LAUNCHES); row++) {
        if (rf_rank_tables_key(tables, RF_TABLE_LAUNCHES, row)->node != RF_NONE) {
            return true;
        }
    }
    return false;
}

double *rf_rank_tables_sum_inclusive(const rf_rank_tables *tables, rf_rank_table table,
                                     const rf_tree *tree)
{
    const rf_host_share *rows = rf_rank_tables_rows(tables, table);
    double *seconds = rf_allocate_zeroed(tree->count, sizeof *seconds);

    for (size_t i = 0; i < rf_rank_tables_count(tables, table); i++) {
        if (rows[i].key.node != RF_NONE) {
            seconds[rows[i].key.node] += rows[i].seconds;
        }
    }
    for (size_t node = tree->count; node-- > 0;) {
        if (tree->nodes[node].parent != RF_NONE) {
            seconds[tree->nodes[node].parent] += seconds[node];
        }
    }
    return seconds;
}

rf_gpu_breakdown rf_rank_tables_mean_breakdown(const rf_rank_tables *tables)
{
    const rf_gpu_breakdown *rows = rf_rank_tables_rows(tables, RF_TABLE_GPU);
    size_t count = rf_rank_tables_count(tables, RF_TABLE_GPU);
    rf_gpu_breakdown mean = {0};

    for (size_t i = 0; i < count; i++) {
        mean.span += rows[i].span / (double)count;
        mean.idle += rows[i].idle / (double)count;
        mean.compute += rows[i].compute / (double)count;
        mean.non_compute += rows[i].non_compute / (double)count;
        mean.communication += rows[i].communication / (double)count;
        mean.overlap += rows[i].overlap / (double)count;
        mean.starved += rows[i].starved / (double)count;
        mean.paused += rows[i].paused / (double)count;
    }
    return mean;
}
