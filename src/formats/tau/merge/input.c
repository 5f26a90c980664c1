#include "formats/tau/merge/input.h"

/* What TAU writes before a process knows its rank. */
enum { UNSET_NODE = UINT16_MAX };

char *rf_tau_merge_name_copy(const char *directory, size_t file)
{
    return rf_text_format("%s/%zu", directory, file);
}

bool rf_tau_merge_read(const rf_tau_file *file, rf_file *opened, uint64_t first, size_t count,
                       rf_tau_record *records, rf_error *error)
{
    const char *path = file->copy_path ? file->copy_path : file->path;
    rf_tau_layout layout = file->copy_path ? RF_TAU_NATIVE_LAYOUT : file->layout;

    if ((!opened->path && !rf_file_open(opened, path, error)) ||
        !rf_tau_read_records(opened, layout, first, count, records, error)) {
        return false;
    }
    for (rf_tau_record *record = records; record < records + count; record++) {
        bool is_hole = record->time == 0 && record->id == 0;

        if (is_hole) {
            record->id = RF_MERGE_HOLE;
        }
        if ((is_hole || record->node == UNSET_NODE) && !file->is_merged) {
            record->node = (uint16_t)file->rank;
            record->thread = (uint16_t)file->thread;
        }
    }
    return true;
}
