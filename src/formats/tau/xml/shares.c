#include "formats/tau/xml/shares.h"

#include "base/hash.h"
#include "base/memory.h"
#include "formats/common/sources.h"
#include "formats/tau/xml/threads_state.h"

rf_xml_threads *rf_tau_xml_shares_create(rf_profile *profile, const rf_source *source)
{
    rf_xml_threads *threads = rf_tau_xml_threads_create(profile, source, 0, 1);

    threads->is_divided = true;
    return threads;
}

bool rf_tau_xml_shares_begin(rf_xml_threads *threads)
{
    threads->is_in_share = true;
    return threads->is_merged && threads->ids.count == 0 && !threads->has_fault;
}

/* Collective. */
static bool is_any_thread_in_two_shares(const rf_comm *comm, const rf_xml_threads *threads)
{
    rf_buffer hashes = {0};
    rf_map seen = {0};

    for (size_t i = 0; i < threads->ids.count; i++) {
        rf_pack_size(&hashes,
                     rf_hash(threads->ids.items[i].start, threads->ids.items[i].length, 0));
    }
    rf_comm_gather(comm, &hashes);
    size_t count = 0;

    for (rf_span rest = rf_buffer_span(&hashes); rest.length > 0; count++) {
        rf_map_put(&seen, rf_unpack_size(&rest), 0);
    }
    bool has_twins = seen.count < count;

    rf_map_release(&seen);
    rf_buffer_release(&hashes);
    return rf_comm_any(comm, has_twins);
}

/* Collective. */
static bool do_shares_make_a_whole(const rf_comm *comm, const rf_xml_threads *threads)
{
    uint64_t *offsets = rf_comm_offsets(comm, threads->ids.count);
    bool is_short = offsets[rf_comm_size(comm)] < (uint64_t)threads->expected_count;
    bool has_end = rf_tau_xml_threads_show_last_block(threads, offsets[rf_comm_process(comm)] == 0);

    free(offsets);
    return !rf_comm_any(comm, is_short) && rf_comm_any(comm, has_end) &&
           !is_any_thread_in_two_shares(comm, threads);
}

/* Collective. */
static void gather_common_metadata(const rf_comm *comm, rf_xml_threads *threads)
{
    rf_buffer packed = {0};

    rf_metadata_pack(&threads->common, &packed);
    rf_comm_allgather(comm, &packed);
    threads->common.count = 0;
    for (rf_span rest = rf_buffer_span(&packed); rest.length > 0;) {
        rf_metadata_unpack(&threads->common, &rest, &threads->profile->strings);
    }
    rf_buffer_release(&packed);
}

bool rf_tau_xml_shares_finish(const rf_comm *comm, rf_xml_threads *threads, bool ok)
{
    ok = !rf_comm_any(comm, !ok || threads->has_fault) && do_shares_make_a_whole(comm, threads);
    if (ok) {
        gather_common_metadata(comm, threads);
        rf_source_report(threads->source, RF_INPUT_OK, NULL, &threads->profile->inputs);
    }
    rf_tau_xml_threads_destroy(threads, ok);
    return ok;
}
