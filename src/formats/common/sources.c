#include "formats/common/sources.h"

#include "base/memory.h"
#include "formats/tau/common/tau_location.h"
#include "io/path.h"

/* Opening a file takes about as long as parsing this much. */
enum { BYTES_PER_OPEN = 16384 };

size_t rf_sources_location_end(rf_sources sources, size_t first)
{
    rf_claim claim = sources.items[first].claim;
    size_t end = first + 1;

    while (claim.rank >= 0 && end < sources.count && sources.items[end].claim.rank == claim.rank &&
           sources.items[end].claim.thread == claim.thread) {
        end++;
    }
    return end;
}

rf_partition rf_sources_scatter(const rf_comm *comm, rf_sources sources)
{
    /* A file of no weight always joins the one before it. */
    uint64_t *weights = rf_allocate_zeroed(sources.count, sizeof *weights);

    for (size_t first = 0; first < sources.count;) {
        size_t end = rf_sources_location_end(sources, first);

        for (size_t i = first; i < end; i++) {
            weights[first] += sources.items[i].bytes + BYTES_PER_OPEN;
        }
        first = end;
    }
    rf_partition share = rf_partition_by_weight(comm, weights, sources.count);
    free(weights);
    return share;
}

void rf_source_report(const rf_source *source, rf_input_state state, const char *message,
                      rf_inputs *inputs)
{
    rf_inputs_add(inputs, (rf_input){source->path, source->format->name, (int64_t)source->bytes,
                                     state, message});
}

bool rf_sources_lack_first_thread(rf_sources sources, size_t position)
{
    const rf_source *source = &sources.items[position];

    return source->was_listed && source->claim.rank >= 0 &&
           source->claim.thread % RF_TAU_THREADS_PER_CONTEXT > 0 &&
           (position == 0 || source[-1].claim.rank != source->claim.rank);
}

static void report_gap(const rf_source *neighbour, const char *prefix, int32_t rank,
                       const char *suffix, const char *evidence, rf_inputs *inputs)
{
    char *name = rf_text_format("%s%d%s", prefix, rank, suffix);
    char *path = rf_path_beside(neighbour->path, name);

    rf_inputs_add(inputs,
                  (rf_input){path, neighbour->format->name, -1, RF_INPUT_MISSING, evidence});
    free(name);
    free(path);
}

void rf_sources_report_gaps(const rf_context *context, rf_sources sources, const char *prefix,
                            const char *suffix, rf_inputs *inputs)
{
    int64_t last = -1;
    int64_t present = 0;

    if (!rf_comm_is_root(context->comm)) {
        return;
    }
    for (size_t i = 0; i < sources.count; i++) {
        if (rf_sources_lack_first_thread(sources, i)) {
            report_gap(&sources.items[i], prefix, sources.items[i].claim.rank, suffix,
                       "other threads of this rank have their files", inputs);
        }
    }
    for (size_t i = 0; i < sources.count; i++) {
        if (!sources.items[i].was_listed) {
            return;
        }
        present += sources.items[i].claim.rank > last;
        last = RF_MAX(last, sources.items[i].claim.rank);
    }
    if (last + 1 > 2 * present) {
        rf_note(context->log, "only %lld of the ranks 0-%lld have files", (long long)present,
                (long long)last);
        return;
    }
    for (size_t i = 0; i < sources.count; i++) {
        int32_t previous = i > 0 ? sources.items[i - 1].claim.rank : -1;

        for (int32_t rank = previous + 1; rank < sources.items[i].claim.rank; rank++) {
            report_gap(&sources.items[i], prefix, rank, suffix, "higher ranks have their files",
                       inputs);
        }
    }
}
