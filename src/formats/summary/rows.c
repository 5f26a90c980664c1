#include "formats/summary/rows.h"

#include "base/memory.h"
#include "formats/summary/chunks.h"

static rf_partition rows_of(const rf_comm *comm, size_t process, size_t row_count)
{
    size_t length = RF_MAX(rf_chunk_length(row_count), 1);
    size_t chunks = (row_count + length - 1) / length;
    size_t rows = (chunks + rf_comm_size(comm) - 1) / rf_comm_size(comm) * length;

    return (rf_partition){RF_MIN(process * rows, row_count),
                          RF_MIN((process + 1) * rows, row_count)};
}

rf_partition rf_summary_own_rows(const rf_comm *comm, size_t row_count)
{
    return rows_of(comm, rf_comm_process(comm), row_count);
}

void *rf_summary_scatter_rows(const rf_comm *comm, void *rows, size_t row_count, size_t row_bytes,
                              rf_buffer *received)
{
    for (size_t process = 1; process < rf_comm_size(comm); process++) {
        rf_partition share = rows_of(comm, process, row_count);
        size_t bytes = (share.end - share.first) * row_bytes;

        if (bytes > 0 && rf_comm_is_root(comm)) {
            rf_comm_send(comm, process, (rf_span){(char *)rows + share.first * row_bytes, bytes});
        } else if (bytes > 0 && process == rf_comm_process(comm)) {
            rf_comm_receive(comm, 0, received);
        }
    }
    return rf_comm_is_root(comm) ? rows : received->data;
}
