#include "formats/samples/common/collect.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/stop.h"
#include "formats/common/log_search.h"
#include "formats/common/rank_labels.h"
#include "formats/common/rank_names.h"
#include "formats/common/sources.h"
#include "formats/samples/common/listings.h"
#include "formats/samples/common/sample_store.h"

/* What one file says about one rank. */
typedef struct {
    int32_t rank;
    const char *source;
    bool is_listing;
    rf_sample_tally tally;
} part;

typedef struct {
    rf_comm *team; /* the processes that read the same files; the first keeps what they find */
    rf_collect_parser_choice *choose;
    rf_profile *profile;
    rf_sample_store store;
    size_t sorted_rows;   /* of the profile's samples */
    rf_file_buffer start; /* of the present file */
    rf_buffer opening;    /* the first range of it that has the format's text */
    part *parts;          /* of the files that have the same rank in their names */
    size_t part_count;
    size_t part_capacity;
} collector;

typedef enum { READ_IN_PIECES, READ_AS_STREAM, READ_WHOLE, READ_NOTHING } reading;

rf_claim rf_collect_claim(const char *path, bool is_mine, rf_preference preference)
{
    return is_mine ? (rf_claim){preference, false, rf_rank_names_find(path), 0} : (rf_claim){0};
}

static rf_sample_tally *add_part(collector *self, int32_t rank, const rf_source *source,
                                 const rf_sample_parser *parser)
{
    RF_RESERVE(self->parts, self->part_capacity, self->part_count + 1);
    self->parts[self->part_count] = (part){RF_MAX(rank, 0), source->path, parser->is_listing};
    return &self->parts[self->part_count++].tally;
}

static void drop_parts(collector *self, size_t kept)
{
    while (self->part_count > kept) {
        rf_sample_tally_release(&self->parts[--self->part_count].tally);
    }
}

/* Other output may come first. */
static void find_opening(collector *self, const rf_source *source)
{
    rf_span start = self->start.bytes;

    if (rf_rank_labels_matches(start, source->format->recognises) ||
        !rf_log_search_find(source->path, source->format, &self->opening)) {
        self->opening.length = 0;
        rf_buffer_append(&self->opening, start.start, start.length);
    }
}

static reading choose_reading(collector *self, const rf_source *source, rf_error *error)
{
    const char *path = source->path;

    if (!rf_file_buffer_load_text_start(&self->start, path, RF_SNIFF_BYTES, error)) {
        return READ_NOTHING;
    }
    find_opening(self, source);
    rf_span opening = rf_buffer_span(&self->opening);

    if (rf_rank_labels_has_data(opening, source->format->recognises)) {
        return READ_WHOLE;
    }
    return self->choose(opening)->takes_pieces && !self->start.is_gzip ? READ_IN_PIECES
                                                                       : READ_AS_STREAM;
}

static void note_broken_stream(rf_sample_tally *tally)
{
    rf_sample_tally_fault(tally, "cannot be read or inflated to its end");
}

/* A file with the lines of several ranks has to be sorted in memory. */
static bool read_whole(collector *self, const rf_source *source, int32_t rank, rf_error *error)
{
    rf_rank_labels text = {0};
    bool ok = rf_rank_labels_load(&text, source->path, source->format->recognises, error);

    for (size_t i = 0; ok && i < text.count; i++) {
        rf_span all = text.parts[i].text;
        rf_span start = {all.start, RF_MIN(all.length, RF_SNIFF_BYTES)};
        const rf_sample_parser *parser =
            self->choose(source->format->recognises(start) ? start : all);
        rf_sample_tally *tally =
            add_part(self, rf_rank_labels_rank(&text, i, rank), source, parser);
        rf_lines lines = rf_lines_of(all);

        lines.path = source->path;
        parser->parse(&lines, tally);
        if (rf_sample_tally_is_empty(tally) && text.count > 1 &&
            (tally->fault_count == 0 || text.parts[i].rank < 0)) {
            drop_parts(self, self->part_count - 1); /* only the program's own output */
        } else if (text.content.is_cut) {
            note_broken_stream(tally);
        }
    }
    rf_rank_labels_release(&text);
    return ok;
}

static void read_stream(const rf_source *source, const rf_sample_parser *parser, size_t piece,
                        size_t piece_count, rf_sample_tally *tally)
{
    rf_lines lines;
    rf_error error;

    if (rf_lines_open(&lines, source->path, &error)) {
        rf_partition bytes = rf_partition_of_part(source->bytes, piece, piece_count);

        rf_lines_choose_piece(&lines, bytes.first,
                              piece + 1 < piece_count ? bytes.end : UINT64_MAX);
        parser->parse(&lines, tally);
    } else {
        rf_sample_tally_fault(tally, "%s", error.message);
    }
    if (lines.input.is_too_large) {
        rf_sample_tally_fault(tally, "%s", lines.input.damage);
    } else if (lines.input.damage) {
        note_broken_stream(tally);
    }
    rf_lines_release(&lines);
}

static void pack_tally(const void *tally, rf_buffer *out)
{
    rf_sample_tally_pack(tally, out);
}

static void merge_tally(void *tally, rf_span packed)
{
    rf_sample_tally_merge(tally, packed);
}

/* Collective in the team, whose first process has the file's opening. */
static void read_in_pieces(collector *self, const rf_source *source, int32_t rank)
{
    rf_comm_broadcast_buffer(self->team, 0, &self->opening);
    const rf_sample_parser *parser = self->choose(rf_buffer_span(&self->opening));
    rf_sample_tally *tally = add_part(self, rank, source, parser);

    read_stream(source, parser, rf_comm_process(self->team), rf_comm_size(self->team), tally);
    rf_comm_tree_reduce(self->team, tally, pack_tally, merge_tally);
}

static void report_state(const collector *self, const rf_source *source, size_t first_part)
{
    const char *fault = NULL;
    const char *remark = NULL;
    size_t fault_count = 0;
    bool is_empty = true;

    for (size_t i = first_part; i < self->part_count; i++) {
        const rf_sample_tally *tally = &self->parts[i].tally;

        fault = fault ? fault : tally->first_fault;
        remark = remark ? remark : tally->remark;
        fault_count += tally->fault_count;
        is_empty &= rf_sample_tally_is_empty(tally);
    }
    if (!fault) {
        rf_source_report(source, is_empty ? RF_INPUT_EMPTY : RF_INPUT_OK,
                         is_empty ? "holds no samples" : remark, &self->profile->inputs);
        return;
    }
    char *message = fault_count > 1 ? rf_text_format("%s (and %zu more)", fault, fault_count - 1)
                                    : rf_text_copy(fault);

    rf_source_report(source, is_empty ? RF_INPUT_UNREADABLE : RF_INPUT_CUT, message,
                     &self->profile->inputs);
    free(message);
}

/* Collective in the team. `rank` is -1 if the name gives none. */
static void read_file(collector *self, const rf_source *source, int32_t rank)
{
    bool is_root = rf_comm_is_root(self->team);
    size_t first_part = self->part_count;
    rf_error error = {0};
    reading way = is_root ? choose_reading(self, source, &error) : READ_NOTHING;

    rf_comm_broadcast(self->team, 0, &way, sizeof way);
    if (way == READ_IN_PIECES) {
        read_in_pieces(self, source, rank);
    }
    if (!is_root) {
        drop_parts(self, 0);
        return;
    }
    if (way == READ_AS_STREAM) {
        const rf_sample_parser *parser = self->choose(rf_buffer_span(&self->opening));

        read_stream(source, parser, 0, 1, add_part(self, rank, source, parser));
    } else if (way == READ_NOTHING ||
               (way == READ_WHOLE && !read_whole(self, source, rank, &error))) {
        rf_sample_tally_fault(add_part(self, rank, source, self->choose(rf_span_of(""))), "%s",
                              error.message);
    }
    report_state(self, source, first_part);
}

static void append_rows(rf_table *samples, const rf_table *more)
{
    for (size_t row = 0; row < rf_table_row_count(more); row++) {
        rf_samples_add(samples, rf_samples_row(more, row));
    }
}

/* Ranks mostly have the same rows, so adding them up now and then keeps the table small. */
static void compact_samples(collector *self)
{
    if (rf_table_row_count(&self->profile->samples) > 2 * self->sorted_rows) {
        rf_samples_sort(&self->profile->samples);
        self->sorted_rows = rf_table_row_count(&self->profile->samples);
    }
}

static bool store_rank(collector *self, const uint32_t *order, size_t count, rf_error *error)
{
    const part *first = &self->parts[order[0]];
    rf_listings listings = {0};
    rf_table recorded = {0};
    bool has_recording = false;
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        const part *next = &self->parts[order[i]];

        if (next->is_listing) {
            ok = rf_listings_add(&listings, &next->tally, next->source, error);
        } else {
            rf_sample_store_add(&self->store, &next->tally, next->rank, next->source);
            append_rows(&recorded, &next->tally.samples);
            has_recording |= !rf_sample_tally_is_empty(&next->tally);
        }
    }
    if (!has_recording) {
        rf_listings_count_symbols(&listings);
        rf_sample_store_add(&self->store, &listings.tally, first->rank, first->source);
    }
    rf_samples_sort(&recorded);
    rf_listings_join(&listings, &recorded, &self->profile->samples);
    compact_samples(self);
    rf_listings_release(&listings);
    rf_table_release(&recorded);
    return ok;
}

static int compare_parts(const void *context, uint32_t a, uint32_t b)
{
    const part *parts = context;

    return RF_COMPARE(parts[a].rank, parts[b].rank);
}

static bool store_parts(collector *self, rf_error *error)
{
    uint32_t *order = rf_sort_order(self->part_count, compare_parts, self->parts);
    bool ok = true;

    for (size_t first = 0, end = 0; ok && first < self->part_count; first = end) {
        while (end < self->part_count &&
               compare_parts(self->parts, order[first], order[end]) == 0) {
            end++;
        }
        ok = store_rank(self, order + first, end - first, error);
    }
    free(order);
    drop_parts(self, 0);
    return ok;
}

/* Collective. Forms the team and returns its files: those of one rank, if it has several members.
 */
static rf_partition divide_work(const rf_comm *comm, rf_sources sources, collector *self)
{
    size_t rank_count = 0;
    rf_partition share = {0};

    for (size_t i = 0; i < sources.count; i = rf_sources_location_end(sources, i)) {
        rank_count++;
    }
    if (rank_count >= rf_comm_size(comm)) {
        self->team = rf_comm_create_single();
        return rf_sources_scatter(comm, sources);
    }
    size_t team = rf_comm_process(comm) * rank_count / rf_comm_size(comm);

    self->team = rf_comm_split(comm, (int)team);
    for (size_t i = 0; i <= team; i++) {
        share = (rf_partition){share.end, rf_sources_location_end(sources, share.end)};
    }
    return share;
}

/* A rank that died early leaves an empty file, which no format can claim by its content. */
static void report_gaps(const rf_context *context, rf_sources sources, rf_inputs *inputs)
{
    if (sources.count > 1 && sources.items[sources.count - 1].claim.rank > 0) {
        rf_sources_report_gaps(context, sources, "(rank ", ")", inputs);
    }
}

bool rf_collect_samples(const rf_context *context, rf_sources sources,
                        rf_collect_parser_choice *choose, rf_profile *profile, rf_error *error)
{
    collector self = {
        .choose = choose, .profile = profile, .store = rf_sample_store_begin(profile)};
    int32_t *ranks = rf_rank_names_find_all(sources);
    rf_source *ranked = rf_duplicate(sources.items, sources.count, sizeof *ranked);
    bool ok = true;

    report_gaps(context, sources, &profile->inputs);
    for (size_t i = 0; i < sources.count; i++) {
        ranked[i].claim.rank = RF_MAX(ranks[i], 0);
    }
    sources.items = ranked;
    rf_partition share = divide_work(context->comm, sources, &self);

    for (size_t next = share.first; ok && next < share.end;) {
        for (size_t end = rf_sources_location_end(sources, next); next < end; next++) {
            read_file(&self, &sources.items[next], ranks[next]);
        }
        ok = store_parts(&self, error) && rf_stop_may_continue(error);
        rf_progress(context->log, (double)(next - share.first), (double)(share.end - share.first));
    }
    rf_sample_store_finish(context->comm, &self.store);
    rf_comm_destroy(self.team);
    rf_file_buffer_release(&self.start);
    rf_buffer_release(&self.opening);
    free(self.parts);
    free(ranked);
    free(ranks);
    return ok;
}
