#include "formats/tau/trace/stale_files.h"

#include "base/memory.h"
#include "base/sort.h"
#include "comm/partition.h"
#include "formats/common/stale.h"
#include "formats/tau/trace/edf.h"

/* Returns 0 unless the file names just one host. */
static uint64_t find_host(const rf_edf *edf)
{
    uint64_t id = 0;
    size_t count = 0;

    for (size_t i = 0; i < edf->count; i++) {
        rf_span name = edf->lines[i].name;

        if (rf_span_skip(&name, "Hostname" RF_EDF_METADATA_MARK)) {
            char *host = rf_span_copy(rf_span_trim(name));

            id = rf_stale_host_id(host);
            count++;
            free(host);
        }
    }
    return count == 1 ? id : 0;
}

/*
 * Collective. Fills in the hosts. False if the trace is a converted one, which was written in one
 * go, and whose locations may begin late and end early because calls were filtered out.
 */
static bool consult_edf_files(const rf_comm *comm, const rf_tau_files *files, const uint32_t *order,
                              rf_lifetime *lives)
{
    uint64_t *hosts = rf_allocate_zeroed(files->count, sizeof *hosts);
    rf_partition own = rf_partition_evenly(comm, files->count);
    bool is_measured = false;
    rf_edf edf = {0};
    rf_error ignored; /* reading the trace will report it */

    for (size_t i = own.first; i < own.end; i++) {
        if (lives[i].thread == 0 && lives[i].start > 0) {
            bool is_read =
                rf_edf_load(&edf, files->items[order[i]].edf_path, &ignored) <= RF_INPUT_CUT;

            hosts[i] = find_host(&edf);
            is_measured |= !is_read || !rf_span_find(edf.content.bytes, RF_EDF_CONVERTED);
        }
    }
    rf_comm_sum(comm, hosts, files->count);
    for (size_t i = 0; i < files->count; i++) {
        lives[i].host = hosts[i];
    }
    rf_edf_release(&edf);
    free(hosts);
    return rf_comm_any(comm, is_measured);
}

/* A file's records may give it another rank than its name does. The caller frees the order. */
static uint32_t *order_by_location(const rf_tau_files *files)
{
    uint64_t *keys = rf_allocate(files->count, sizeof *keys);

    for (size_t i = 0; i < files->count; i++) {
        keys[i] = rf_location_key(files->items[i].rank, files->items[i].thread);
    }
    uint32_t *order = rf_sort_order_ascending(keys, files->count);

    free(keys);
    return order;
}

static rf_lifetime lifetime_of(const rf_tau_file *file)
{
    if (file->is_merged) {
        return (rf_lifetime){.rank = -1};
    }
    return (rf_lifetime){file->rank, file->thread, (double)file->first_time,
                         (double)file->last_time, file->is_closed};
}

void rf_tau_stale_files_drop(const rf_context *context, rf_tau_files *files, rf_inputs *inputs)
{
    size_t count = files->count;
    uint32_t *order = order_by_location(files);
    rf_lifetime *lives = rf_allocate(count, sizeof *lives);
    bool *is_stale = rf_allocate(count, sizeof *is_stale);

    for (size_t i = 0; i < count; i++) {
        lives[i] = lifetime_of(&files->items[order[i]]);
    }
    bool may_be_stale =
        rf_stale_is_possible(lives, count) && consult_edf_files(context->comm, files, order, lives);
    char *reason = may_be_stale ? rf_stale_mark(context->log, lives, count) : NULL;

    for (size_t i = 0; i < count; i++) {
        is_stale[order[i]] = lives[i].is_stale;
    }
    files->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_stale[i]) {
            files->items[files->count++] = files->items[i];
            continue;
        }
        if (rf_comm_is_root(context->comm)) {
            rf_tau_file_report(&files->items[i], RF_INPUT_STALE, reason, inputs);
        }
        rf_tau_file_release(&files->items[i]);
    }
    free(reason);
    free(is_stale);
    free(lives);
    free(order);
}

static uint64_t read_host(const char *edf_path)
{
    rf_edf edf = {0};
    rf_error ignored;

    rf_edf_load(&edf, edf_path, &ignored);
    uint64_t host = find_host(&edf);

    rf_edf_release(&edf);
    return host;
}

void rf_tau_stale_streams_drop(rf_log *log, rf_tau_files *files, rf_tau_streams *streams,
                               rf_inputs *inputs)
{
    rf_tau_file *file = files->items;
    size_t count = streams->count;

    if (files->count != 1 || !file->is_merged) {
        return;
    }
    rf_lifetime *lives = rf_allocate(count, sizeof *lives);

    for (size_t i = 0; i < count; i++) {
        const rf_tau_stream *stream = &streams->items[i];

        lives[i] = (rf_lifetime){stream->rank, stream->thread, (double)stream->first_time,
                                 (double)stream->last_time};
    }
    uint64_t host = rf_stale_is_possible(lives, count) ? read_host(file->edf_path) : 0;

    for (size_t i = 0; i < count; i++) {
        lives[i].host = host;
    }
    char *reason = rf_stale_mark(log, lives, count);

    if (reason) {
        rf_tau_file_report(file, RF_INPUT_STALE, reason, inputs);
        file->has_stale_streams = true;
        file->first_time = UINT64_MAX;
        streams->count = 0;
    }
    for (size_t i = 0; reason && i < count; i++) {
        if (!lives[i].is_stale) {
            file->first_time = RF_MIN(file->first_time, streams->items[i].first_time);
            streams->items[streams->count++] = streams->items[i];
        }
    }
    free(reason);
    free(lives);
}
