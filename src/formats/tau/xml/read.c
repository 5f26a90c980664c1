/*
 * Snapshot files are divided among the processes, and so are the bytes of a merged file. Where a
 * merged file is compressed, damaged or laid out in an unusual way, its blocks cannot be read
 * apart. Then every process reads all of it, and keeps some threads.
 */
#include "formats/tau/xml/tau_xml.h"

#include "base/stop.h"
#include "formats/common/sources.h"
#include "formats/tau/xml/block.h"
#include "formats/tau/xml/shares.h"
#include "io/gz_reader.h"

/* The length of the window up to the next block after its first byte, or up to the file's end. */
static size_t find_block_end(rf_gz_reader *input)
{
    size_t searched = 1;

    do {
        if (input->window.length >= searched + strlen(RF_TAU_XML_BLOCK)) {
            rf_span fresh = {input->window.start + searched, input->window.length - searched};
            const char *next = rf_span_find(fresh, RF_TAU_XML_BLOCK);

            if (next) {
                return (size_t)(next - input->window.start);
            }
            searched = input->window.length - strlen(RF_TAU_XML_BLOCK);
        }
    } while (rf_gz_reader_extend(input));
    return input->window.length;
}

static bool take_block(rf_gz_reader *input, rf_span *block)
{
    size_t length = find_block_end(input);

    *block = (rf_span){rf_gz_reader_take(input, length), length};
    return length > 0;
}

/* Keeps every `parts`-th thread, from the one numbered `part` on. */
static bool read_whole(const rf_source *source, size_t part, size_t parts, rf_profile *profile,
                       rf_error *error)
{
    rf_xml_threads *threads = rf_tau_xml_threads_create(profile, source, part, parts);
    rf_tau_xml_block_parser *parser = rf_tau_xml_block_parser_create(profile, threads);
    rf_gz_reader input;
    rf_error damage;
    bool ok = true;

    if (rf_gz_reader_open(&input, source->path, &damage)) {
        for (rf_span block; (ok = rf_stop_may_continue(error)) && take_block(&input, &block);) {
            rf_tau_xml_block_parse(parser, block, input.window.length == 0);
        }
    } else {
        rf_source_report(source, RF_INPUT_UNREADABLE, damage.message, &profile->inputs);
    }
    if (input.damage) {
        rf_tau_xml_threads_report(threads, rf_tau_xml_block_lines(parser) + 1, input.damage);
    }
    rf_tau_xml_threads_finish(threads);
    rf_tau_xml_block_parser_destroy(parser);
    rf_gz_reader_close(&input);
    return ok;
}

/*
 * Parses the blocks that start in this process's share of the bytes after the first block. One
 * without values stays with the block before it, since it may add to that block's thread.
 */
static bool parse_share(const rf_comm *comm, rf_gz_reader *input, uint64_t file_bytes,
                        rf_tau_xml_block_parser *parser)
{
    uint64_t first = input->offset;
    rf_partition share = rf_partition_evenly(comm, file_bytes - RF_MIN(first, file_bytes));
    bool has_begun = false;
    rf_span block;
    rf_error stop;

    rf_gz_reader_seek(input, first + share.first - 1);
    take_block(input, &block);
    while (take_block(input, &block)) {
        uint64_t offset = input->offset - block.length - first;
        bool stands_alone = offset == 0 || rf_span_find(block, "<profile ");

        if (!rf_stop_may_continue(&stop)) {
            return false;
        }
        if (offset >= share.end && (stands_alone || !has_begun)) {
            break;
        }
        has_begun |= stands_alone;
        if (has_begun) {
            rf_tau_xml_block_parse(parser, block, input->window.length == 0);
        }
    }
    return !input->damage;
}

/* Collective. Returns false, having added no location, if the file cannot be read in shares. */
static bool read_shares(const rf_comm *comm, const rf_source *source, rf_profile *profile)
{
    rf_xml_threads *threads = rf_tau_xml_shares_create(profile, source);
    rf_tau_xml_block_parser *parser = rf_tau_xml_block_parser_create(profile, threads);
    rf_gz_reader input;
    rf_error damage;
    rf_span definitions;
    bool ok = rf_gz_reader_open(&input, source->path, &damage) && rf_gz_reader_is_plain(&input) &&
              take_block(&input, &definitions);

    if (ok) {
        rf_tau_xml_block_parse(parser, definitions, input.window.length == 0);
        ok = rf_tau_xml_shares_begin(threads) && parse_share(comm, &input, source->bytes, parser);
    }
    rf_tau_xml_block_parser_destroy(parser);
    rf_gz_reader_close(&input);
    return rf_tau_xml_shares_finish(comm, threads, ok);
}

/* Collective. A share that is read without the blocks before it may define metrics wrongly. */
static bool read_divided(const rf_comm *comm, const rf_source *source, rf_profile *profile)
{
    rf_metrics earlier = {0};
    unsigned unread = profile->unread;

    for (size_t i = 0; i < profile->metrics.count; i++) {
        rf_metrics_import(&earlier, &profile->metrics.items[i]);
    }
    if (read_shares(comm, source, profile)) {
        rf_metrics_release(&earlier);
        return true;
    }
    rf_metrics_release(&profile->metrics);
    profile->metrics = earlier;
    profile->unread = unread;
    return false;
}

bool rf_tau_xml_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                     rf_error *error)
{
    const rf_comm *comm = context->comm;
    rf_partition share = rf_sources_scatter(comm, sources);
    bool ok = true;

    rf_sources_report_gaps(context, sources, "snapshot.", ".0.0", &profile->inputs);
    for (size_t i = 0; i < sources.count; i++) {
        const rf_source *source = &sources.items[i];

        if (source->claim.rank >= 0) {
            ok = ok &&
                 (i < share.first || i >= share.end || read_whole(source, 0, 1, profile, error));
        } else if (rf_comm_size(comm) == 1 || !read_divided(comm, source, profile)) {
            ok =
                ok && read_whole(source, rf_comm_process(comm), rf_comm_size(comm), profile, error);
        }
    }
    return ok;
}
