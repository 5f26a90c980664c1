#include "formats/common/read_ahead.h"

#include "base/memory.h"
#include "io/file.h"

#include <fcntl.h>
#include <sys/resource.h>

enum { FILES_AT_ONCE = 32, BYTES_OF_EACH = 1 << 20 };

rf_partition rf_read_ahead_due(rf_read_ahead *state, rf_partition unread)
{
    struct rusage usage;

    if (unread.first + FILES_AT_ONCE <= state->end || getrusage(RUSAGE_SELF, &usage) != 0) {
        return (rf_partition){0};
    }
    rf_partition due = {RF_MAX(state->end, unread.first), 0};
    bool has_used_disk = usage.ru_inblock > state->disk_blocks;

    *state = (rf_read_ahead){due.first + FILES_AT_ONCE, usage.ru_inblock};
    due.end = RF_MIN(state->end, unread.end);
    return has_used_disk && due.first < due.end ? due : (rf_partition){0};
}

void rf_read_ahead_announce(const char *path)
{
    rf_file file;
    rf_error ignored;

    if (rf_file_open(&file, path, &ignored)) {
        posix_fadvise(file.descriptor, 0, BYTES_OF_EACH, POSIX_FADV_WILLNEED);
        rf_file_close(&file);
    }
}
