#include "pipeline/merge/clocks.h"

#include "analysis/clocks/retiming.h"
#include "base/memory.h"
#include "base/stop.h"
#include "formats/tau/merge/input.h"
#include "formats/tau/trace/meanings.h"
#include "input/load.h"

enum { RECORDS_PER_COPY = 4096 };

/* Whether each id of the file is that of a send or a receive. */
static rf_map find_message_ids(const rf_tau_file *file)
{
    rf_edf edf = {0};
    rf_trace unused = {0};
    rf_error damage; /* the merge will report it */
    rf_map is_message = {0};

    rf_edf_load(&edf, file->edf_path, &damage);
    rf_tau_meanings meanings = rf_tau_meanings_define(&edf, false, &unused);

    for (size_t i = 0; i < meanings.count; i++) {
        rf_tau_meaning_kind kind = meanings.items[i].meaning.kind;

        rf_map_put(&is_message, (uint32_t)meanings.items[i].record_id,
                   kind == RF_TAU_SEND || kind == RF_TAU_RECEIVE);
    }
    rf_tau_meanings_release(&meanings);
    rf_trace_release(&unused);
    rf_edf_release(&edf);
    return is_message;
}

static void retime_records(const rf_tau_file *file, const rf_map *is_message, rf_clock *clock,
                           rf_tau_record *records, size_t count)
{
    for (rf_tau_record *record = records; record < records + count; record++) {
        bool is_own = record->node == (uint16_t)file->rank || record->node == UINT16_MAX;
        bool is_hole = record->id == 0 && record->time == 0;

        if (!is_hole) {
            record->time = rf_retiming_correct(
                clock, record->time, is_own && rf_map_get(is_message, (uint32_t)record->id) == 1);
        }
    }
}

static bool copy_file(const rf_tau_file *file, const char *path, rf_clock clock, rf_error *error)
{
    rf_tau_record *records = rf_allocate(RECORDS_PER_COPY, RF_TAU_LONGEST_RECORD);
    rf_map is_message = find_message_ids(file);
    rf_file original = {0};
    rf_file copy = {0};
    bool ok =
        rf_file_open(&original, file->path, error) && rf_file_open_for_writing(&copy, path, error);

    for (uint64_t first = 0; ok && first < file->record_count; first += RECORDS_PER_COPY) {
        size_t count = RF_MIN(RECORDS_PER_COPY, file->record_count - first);

        ok = rf_stop_may_continue(error) &&
             rf_tau_read_records(&original, file->layout, first, count, records, error);
        retime_records(file, &is_message, &clock, records, ok ? count : 0);
        ok = ok &&
             rf_file_write(&copy, first * sizeof *records, records, count * sizeof *records, error);
    }
    ok = ok && rf_file_finish(&copy, error) && rf_paged_check(&clock.retiming->knots, error);
    rf_file_close(&copy);
    rf_file_close(&original);
    rf_map_release(&is_message);
    free(records);
    return ok;
}

static bool copy_own_files(const rf_trace *trace, const rf_tau_files *files, const char *directory,
                           rf_error *error)
{
    rf_map own = {0};
    bool ok = true;

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        rf_map_put(&own, rf_location_key(trace->locations[i].rank, trace->locations[i].thread),
                   (uint32_t)i);
    }
    for (size_t i = 0; ok && i < files->count; i++) {
        const rf_tau_file *file = &files->items[i];
        uint32_t location = rf_map_get(&own, rf_location_key(file->rank, file->thread));

        if (file->is_merged) {
            ok = rf_fail(error,
                         "%s: is merged already, and new times would change its order; use "
                         "'rankfold convert --to tau-trace --clocks' first",
                         file->path);
        } else if (location != RF_NONE && file->record_count > 0) {
            char *path = rf_tau_merge_name_copy(directory, i);

            ok = copy_file(file, path, rf_retiming_start_clock(rf_retiming_of(trace), location),
                           error);
            free(path);
        }
    }
    rf_map_release(&own);
    return ok;
}

/* Collective. */
static bool write_copies(const rf_comm *comm, const rf_discovery *discovery, const rf_trace *trace,
                         const char *output, rf_target *copies, rf_error *error)
{
    rf_context silent = {comm, NULL};
    rf_inputs unused = {0};
    rf_tau_files files = rf_tau_files_scan(
        &silent, (rf_sources){discovery->chosen.items, discovery->chosen.count}, &unused);
    char *path = rf_text_format("%s.retimed", output);
    bool ok = rf_target_begin(comm, (rf_output_request){path, true}, RF_OUTPUT_DIRECTORY, NULL,
                              copies, error) &&
              rf_comm_agree(comm, copy_own_files(trace, &files, copies->temporary, error), error);

    free(path);
    rf_tau_files_release(&files);
    rf_inputs_release(&unused);
    return ok;
}

bool rf_merge_clocks_retime(const rf_context *context, const rf_discovery *discovery,
                            rf_clock_mode mode, const char *output, rf_target *copies,
                            rf_error *error)
{
    rf_trace trace;

    if (mode == RF_CLOCKS_KEEP) {
        return true;
    }
    bool ok = rf_load_trace(context, discovery, &trace, error) &&
              rf_trace_analysis_retime(context, &trace, mode, error);

    if (ok && rf_retiming_of(&trace)) {
        rf_phase(context->log, "correct clocks");
        ok = write_copies(context->comm, discovery, &trace, output, copies, error);
    }
    rf_trace_release(&trace);
    return ok;
}

void rf_merge_clocks_drop_copies(const rf_comm *comm, rf_target *copies)
{
    rf_error never_kept = {RF_FAILED};

    if (copies->temporary) {
        rf_target_finish(comm, copies, false, &never_kept);
    }
}
