#include "formats/tau/merge/write.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/stop.h"
#include "comm/shared_file.h"
#include "formats/tau/merge/interleave.h"

/* A whole number of pages. */
enum { CHUNK_RECORDS = 16384 };

#define RECORD_BYTES sizeof(rf_tau_record)

/* Chunks end at multiples of their size, as file systems like it. */
static size_t chunk_at(const rf_merge_plan *plan, uint64_t position)
{
    return RF_MIN(CHUNK_RECORDS - position % CHUNK_RECORDS,
                  plan->first_record + plan->own_records - position);
}

static bool write_chunks(rf_log *log, const rf_merge_plan *plan, rf_shared_file *file,
                         uint64_t *checksum, rf_error *error)
{
    rf_interleaver *interleaver = rf_interleaver_create(plan, error);
    rf_tau_record *records = rf_allocate_pages(CHUNK_RECORDS * RECORD_BYTES);
    uint64_t position = plan->first_record;
    bool ok = interleaver != NULL;

    for (size_t count; ok && (count = chunk_at(plan, position)) > 0; position += count) {
        ok = rf_stop_may_continue(error) && rf_interleave(interleaver, records, count, error) &&
             rf_shared_file_write_at(file, position * RECORD_BYTES, records, count * RECORD_BYTES,
                                     error);
        if (ok && checksum) {
            *checksum = rf_hash(records, count * RECORD_BYTES, *checksum);
        }
        rf_progress(log, (double)(position - plan->first_record), (double)plan->own_records);
    }
    free(records);
    rf_interleaver_destroy(interleaver);
    return ok;
}

bool rf_tau_merge_write_records(const rf_context *context, const rf_merge_plan *plan,
                                const char *path, uint64_t *checksum, rf_error *error)
{
    rf_shared_file *file = rf_shared_file_create(context->comm, path, RF_SHARED_FILE_PLAIN);
    bool ok = rf_shared_file_reserve(file, plan->first_record * RECORD_BYTES,
                                     plan->own_records * RECORD_BYTES, error) &&
              write_chunks(context->log, plan, file, checksum, error);

    return rf_shared_file_close(file, ok, error);
}

static bool fail_changed(const char *path, rf_error *error)
{
    return rf_fail(error, "%s: does not read back as it was written; check the file system", path);
}

bool rf_tau_merge_check_records(const rf_merge_plan *plan, const char *path, uint64_t checksum,
                                rf_error *error)
{
    rf_tau_record *records = rf_allocate_pages(CHUNK_RECORDS * RECORD_BYTES);
    uint64_t position = plan->first_record;
    uint64_t found = 0;
    rf_file file;
    bool ok = rf_file_open(&file, path, error);

    for (size_t count; ok && (count = chunk_at(plan, position)) > 0; position += count) {
        ok = rf_stop_may_continue(error) &&
             rf_tau_read_records(&file, RF_TAU_NATIVE_LAYOUT, position, count, records, error);
        found = ok ? rf_hash(records, count * RECORD_BYTES, found) : 0;
    }
    if (ok && (found != checksum || file.bytes != plan->record_count * RECORD_BYTES)) {
        ok = fail_changed(path, error);
    }
    rf_file_close(&file);
    free(records);
    return ok;
}

static rf_buffer print_edf(const rf_merge_plan *plan)
{
    rf_buffer text = {0};

    rf_catalog_print(&plan->catalog, plan->undefined_records > 0, &text);
    return text;
}

bool rf_tau_merge_write_edf(const rf_merge_plan *plan, const char *path, rf_error *error)
{
    rf_buffer text = print_edf(plan);
    bool ok = rf_file_save(path, text.data, text.length, error);

    rf_buffer_release(&text);
    return ok;
}

bool rf_tau_merge_check_edf(const rf_merge_plan *plan, const char *path, rf_error *error)
{
    rf_buffer text = print_edf(plan);
    rf_file_buffer found = {0};
    bool ok = rf_file_buffer_load(&found, path, error);

    if (ok && (found.bytes.length != text.length ||
               memcmp(found.bytes.start, text.data, text.length) != 0)) {
        ok = fail_changed(path, error);
    }
    rf_file_buffer_release(&found);
    rf_buffer_release(&text);
    return ok;
}
