#include "formats/common/spool.h"

#include "base/memory.h"
#include "base/stop.h"

#include <unistd.h>

enum { BYTES_PER_COPY = 1 << 18 };

bool rf_spool_open(rf_spool *spool, const rf_comm *comm, const char *path, rf_error *error)
{
    *spool = (rf_spool){comm, path};
    if (rf_comm_is_first(comm)) {
        return rf_file_open_for_writing(&spool->part, path, error);
    }
    char *name = rf_text_format("%s.part%zu", path, rf_comm_process(comm));
    bool ok = rf_file_open_for_writing(&spool->part, name, error);

    if (ok) {
        unlink(name);
    }
    free(name);
    return ok;
}

bool rf_spool_write(rf_spool *spool, rf_span data, rf_error *error)
{
    uint64_t offset = spool->bytes;

    spool->bytes += data.length;
    return rf_file_write(&spool->part, offset, data.start, data.length, error);
}

static bool copy_part(const rf_spool *spool, uint64_t offset, rf_error *error)
{
    char *piece = rf_allocate_pages(BYTES_PER_COPY);
    rf_file whole;
    bool ok = rf_file_open_for_writing(&whole, spool->path, error);

    for (uint64_t done = 0; ok && done < spool->bytes; done += BYTES_PER_COPY) {
        size_t bytes = RF_MIN(BYTES_PER_COPY, spool->bytes - done);

        ok = rf_may_continue(error) && rf_file_read(&spool->part, done, piece, bytes, error) &&
             rf_file_write(&whole, offset + done, piece, bytes, error);
    }
    ok = ok && rf_file_finish(&whole, error);
    rf_file_close(&whole);
    free(piece);
    return ok;
}

bool rf_spool_finish(rf_spool *spool, bool ok, rf_error *error)
{
    const rf_comm *comm = spool->comm;

    ok = rf_comm_agree(comm, ok, error);
    if (ok) {
        uint64_t *offsets = rf_comm_offsets(comm, spool->bytes);

        ok = (rf_comm_is_first(comm) || copy_part(spool, offsets[rf_comm_process(comm)], error)) &&
             rf_file_finish(&spool->part, error);
        free(offsets);
    }
    rf_file_close(&spool->part);
    return ok;
}
