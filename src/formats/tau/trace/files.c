#include "formats/tau/trace/files.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/read_ahead.h"
#include "formats/common/sources.h"
#include "formats/tau/common/tau_location.h"
#include "formats/tau/trace/edf.h"
#include "formats/tau/trace/stale_files.h"
#include "formats/tau/trace/tau_trace.h"
#include "io/path.h"

enum { EXTENSION_LENGTH = sizeof ".trc" - 1 };

rf_claim rf_tau_claim_name(const char *path)
{
    rf_span name = rf_span_of(rf_path_base(path));
    rf_claim claim = rf_claim_without_rank(RF_PREFER_RANK_TRACES);

    claim.is_companion = rf_span_ends_with(name, ".edf");
    if (!claim.is_companion && !rf_span_ends_with(name, ".trc")) {
        return (rf_claim){0};
    }
    name.length -= EXTENSION_LENGTH;
    bool has_rank = claim.is_companion
                        ? rf_span_skip(&name, "events.") && rf_number_parse_index(name, &claim.rank)
                        : rf_span_skip(&name, "tautrace.") && rf_tau_location_parse(name, &claim);

    claim.preference = has_rank ? RF_PREFER_RANK_TRACES : RF_PREFER_MERGED_TRACES;
    return claim;
}

void rf_tau_file_release(rf_tau_file *file)
{
    free(file->path);
    free(file->edf_path);
    free(file->copy_path);
}

void rf_tau_files_release(rf_tau_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        rf_tau_file_release(&files->items[i]);
    }
    free(files->items);
    *files = (rf_tau_files){0};
}

void rf_tau_file_report(const rf_tau_file *file, rf_input_state state, const char *message,
                        rf_inputs *inputs)
{
    rf_inputs_add(inputs,
                  (rf_input){file->path, rf_format_tau_trace.name, file->bytes, state, message});
}

/* NAME.edf for NAME.trc; else the one .edf file among the inputs; else tau.edf. */
static char *find_merged_edf(rf_sources sources, const char *path)
{
    const char *dot = strrchr(rf_path_base(path), '.');
    char *twin = rf_text_format("%.*s.edf", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);

    if (rf_path_exists(twin)) {
        return twin;
    }
    free(twin);
    for (size_t i = 0; i < sources.count; i++) {
        if (sources.items[i].claim.is_companion && sources.items[i].claim.rank < 0) {
            return rf_text_copy(sources.items[i].path);
        }
    }
    return rf_path_beside(path, "tau.edf");
}

static char *numbered_beside(const char *path, const char *prefix, int32_t rank, const char *suffix)
{
    return rf_text_format("%.*s%s%d%s", (int)(rf_path_base(path) - path), path, prefix, rank,
                          suffix);
}

static rf_tau_file describe(rf_sources sources, const rf_source *source)
{
    rf_tau_file file = {
        .is_merged = source->claim.rank < 0,
        .rank = source->claim.rank,
        .thread = source->claim.thread,
    };

    if (source->claim.is_companion) {
        file.path = numbered_beside(source->path, "tautrace.", file.rank, ".0.0.trc");
        file.bytes = -1;
    } else {
        file.path = rf_text_copy(source->path);
        file.bytes = (int64_t)source->bytes;
    }
    file.edf_path = file.is_merged ? find_merged_edf(sources, source->path)
                                   : numbered_beside(source->path, "events.", file.rank, ".edf");
    return file;
}

/* An events.N.edf with no trace for the rank's first thread shows that one is missing. */
static bool lacks_trace(rf_sources sources, size_t position)
{
    const rf_source *edf = &sources.items[position];

    return edf->was_listed && edf->claim.rank >= 0 &&
           rf_sources_location_end(sources, position) == position + 1 &&
           (position == 0 || edf[-1].claim.rank != edf->claim.rank);
}

static bool probe_open(rf_tau_file *file, const rf_file *opened, rf_error *damage)
{
    rf_tau_record first[2];
    rf_tau_record last[2];
    size_t head = RF_MIN(opened->bytes, RF_TAU_LONGEST_RECORD);

    if (!rf_file_read(opened, 0, first, head, damage)) {
        return false;
    }
    if (!rf_tau_detect_layout(first, head, &file->layout)) {
        return rf_fail(damage, "byte 0: not the record that starts a TAU trace");
    }
    uint64_t count = opened->bytes / file->layout.record_bytes;

    if (!rf_tau_read_records(opened, file->layout, 0, 1, first, damage) ||
        !rf_tau_read_records(opened, file->layout, count - 1, 1, last, damage)) {
        return false;
    }
    file->record_count = count;
    file->first_time = first->time;
    file->last_time = last->time;
    file->is_closed = count > 2 && last->id == RF_TAU_ID_WALL_CLOCK;
    /* The records are the truth, but they have only 16 bits of the rank. */
    if (first->node == last->node && first->node != (uint16_t)file->rank &&
        first->node != UINT16_MAX) {
        file->rank = first->node;
    }
    return true;
}

bool rf_tau_probe(rf_sources files, const rf_source *source, rf_error *cause)
{
    rf_tau_file file = describe(files, source);
    rf_file opened = {0};
    rf_edf edf = {0};
    rf_error ignored;
    bool ok = rf_file_open(&opened, file.path, cause) && probe_open(&file, &opened, cause);

    if (ok && rf_edf_load(&edf, file.edf_path, &ignored) > RF_INPUT_CUT) {
        ok = rf_fail(cause, "its events have no names, as %s is %s", rf_path_base(file.edf_path),
                     rf_path_exists(file.edf_path) ? "unreadable" : "missing");
    }
    rf_edf_release(&edf);
    rf_file_close(&opened);
    rf_tau_file_release(&file);
    return ok;
}

static void probe(rf_tau_file *file, rf_inputs *inputs)
{
    rf_file opened = {0};
    rf_error damage;

    if (file->bytes < 0) {
        rf_tau_file_report(file, RF_INPUT_MISSING, "its .edf file is there", inputs);
    } else if (!rf_file_open(&opened, file->path, &damage) ||
               (opened.bytes > 0 && !probe_open(file, &opened, &damage))) {
        rf_tau_file_report(file, RF_INPUT_UNREADABLE, damage.message, inputs);
    } else if (opened.bytes == 0) {
        rf_tau_file_report(file, RF_INPUT_EMPTY, "the run may have been killed", inputs);
    } else if (opened.bytes % file->layout.record_bytes != 0) {
        rf_error_set(&damage, RF_FAILED, "byte %llu: ends inside a record; kept the %llu before it",
                     (unsigned long long)opened.bytes, (unsigned long long)file->record_count);
        rf_tau_file_report(file, RF_INPUT_CUT, damage.message, inputs);
    } else {
        rf_tau_file_report(file, RF_INPUT_OK, NULL, inputs);
    }
    rf_file_close(&opened);
}

static void probe_own(rf_tau_files *files, rf_partition share, rf_inputs *inputs)
{
    rf_read_ahead ahead = {0};

    for (; share.first < share.end; share.first++) {
        rf_partition due = rf_read_ahead_due(&ahead, share);

        for (size_t i = due.first; i < due.end; i++) {
            rf_read_ahead_announce(files->items[i].path);
            rf_read_ahead_announce(files->items[i].edf_path);
        }
        probe(&files->items[share.first], inputs);
    }
}

static void share_findings(const rf_comm *comm, rf_partition share, rf_tau_files *files)
{
    rf_buffer packed = {0};

    rf_buffer_append(&packed, files->items + share.first,
                     (share.end - share.first) * sizeof *files->items);
    rf_comm_allgather(comm, &packed);
    rf_span rest = rf_buffer_span(&packed);

    for (size_t i = 0; i < files->count; i++) {
        rf_tau_file found;

        rf_unpack(&rest, &found, sizeof found);
        found.path = files->items[i].path;
        found.edf_path = files->items[i].edf_path;
        files->items[i] = found;
    }
    rf_buffer_release(&packed);
}

rf_tau_files rf_tau_files_scan(const rf_context *context, rf_sources sources, rf_inputs *inputs)
{
    rf_tau_files files = {rf_allocate_zeroed(sources.count, sizeof *files.items), 0};

    for (size_t i = 0; i < sources.count; i++) {
        if (!sources.items[i].claim.is_companion || lacks_trace(sources, i)) {
            files.items[files.count++] = describe(sources, &sources.items[i]);
        }
    }
    rf_partition share = rf_partition_evenly(context->comm, files.count);

    probe_own(&files, share, inputs);
    share_findings(context->comm, share, &files);
    rf_tau_stale_files_drop(context, &files, inputs);
    rf_sources_report_gaps(context, sources, "tautrace.", ".0.0.trc", inputs);
    return files;
}
