#include "formats/common/rank_labels.h"

#include "base/memory.h"
#include "base/sort.h"
#include "formats/common/rank_names.h"

enum { LONGEST_LABEL = 160 };

/* For the short labels. A job's log may hold much else before the launcher starts. */
enum { BYTES_SEARCHED_FOR_LABELS = 1 << 18 };

typedef enum { NO_LABELS, OPEN_MPI_LABELS, BRACKET_LABELS, COLON_LABELS } label_style;

/* A range of one line, between labels. */
typedef struct {
    int32_t rank;
    bool is_stderr;
    rf_span text;
} piece;

typedef struct {
    label_style style;
    bool labels_end_in_blank; /* as in Open MPI 5 */
    bool may_have_few_labels; /* short ones, on too few lines to count */
    rf_span rest;             /* of the file */
    rf_span line;             /* what is left of the current one, with its end */
} piece_reader;

void rf_rank_labels_release(rf_rank_labels *text)
{
    free(text->parts);
    rf_file_buffer_release(&text->content);
    rf_buffer_release(&text->sorted);
    *text = (rf_rank_labels){0};
}

/* Where "[JOB,RANK]" or "[JOB,RANK][HOST:PID]" starts at the end of `before`, or NULL. */
static const char *find_process_name(rf_span before, int32_t *rank)
{
    const char *end = rf_span_end(before);

    before = rf_span_between(end - RF_MIN(before.length, LONGEST_LABEL), end);
    for (int bracket = 0; bracket < 2 && rf_span_ends_with(before, "]"); bracket++) {
        const char *open = rf_span_find_last(before, "[");
        const char *comma = rf_span_find_last(before, ",");

        if (!open) {
            break;
        }
        if (comma && comma > open &&
            rf_rank_names_parse(rf_span_between(comma + 1, rf_span_end(before) - 1), rank)) {
            return open;
        }
        before = rf_span_between(before.start, open);
    }
    return NULL;
}

/* Finds the first of Open MPI's labels, which becomes the piece's text. */
static bool find_open_mpi_label(rf_span text, piece *label)
{
    rf_span rest = text;

    for (const char *mark; (mark = rf_span_find(rest, "]<std"));) {
        rest = rf_span_between(mark + 1, rf_span_end(text));
        label->is_stderr = !rf_span_skip(&rest, "<stdout>:");
        if (label->is_stderr && !rf_span_skip(&rest, "<stderr>:") &&
            !rf_span_skip(&rest, "<stddiag>:")) {
            continue;
        }
        const char *start = find_process_name(rf_span_between(text.start, mark + 1), &label->rank);

        if (start) {
            label->text = rf_span_between(start, rest.start);
            return true;
        }
    }
    return false;
}

static bool take_line_label(rf_span *line, label_style style, int32_t *rank)
{
    rf_span rest = *line;
    int32_t number;

    while (style == COLON_LABELS && rf_span_skip(&rest, " ")) {
    }
    if ((style == BRACKET_LABELS && !rf_span_skip(&rest, "[")) ||
        !rf_rank_names_take(&rest, &number) ||
        !rf_span_skip(&rest, style == BRACKET_LABELS ? "]" : ":") ||
        (!rf_span_skip(&rest, " ") && rf_span_trim(rest).length > 0)) {
        return false;
    }
    *line = rest;
    *rank = number;
    return true;
}

/* The short labels could be data, so they count only if most lines have them. */
static bool most_lines_have(rf_span text, label_style style, bool *some_have)
{
    int64_t lead = 0;
    int32_t rank;

    for (rf_span line; rf_span_next_line(&text, &line);) {
        if (rf_span_trim(line).length > 0) {
            bool has_label = take_line_label(&line, style, &rank);

            lead += has_label ? 1 : -1;
            *some_have |= has_label;
        }
    }
    return lead > 0;
}

static bool all_labels_end_in_blank(rf_span text)
{
    for (piece label; find_open_mpi_label(text, &label);) {
        text = rf_span_between(rf_span_end(label.text), rf_span_end(text));
        if (text.length > 0 && text.start[0] != ' ') {
            return false;
        }
    }
    return true;
}

static piece_reader start_reading(rf_span text)
{
    rf_span start = {text.start, RF_MIN(text.length, BYTES_SEARCHED_FOR_LABELS)};
    piece_reader reader = {.may_have_few_labels = start.length < text.length, .rest = text};
    piece label;

    if (find_open_mpi_label(text, &label)) {
        reader.style = OPEN_MPI_LABELS;
        reader.labels_end_in_blank = all_labels_end_in_blank(text);
    } else if (most_lines_have(start, BRACKET_LABELS, &reader.may_have_few_labels)) {
        reader.style = BRACKET_LABELS;
    } else if (most_lines_have(start, COLON_LABELS, &reader.may_have_few_labels)) {
        reader.style = COLON_LABELS;
    }
    return reader;
}

static bool next_piece(piece_reader *self, piece *next)
{
    piece label;

    if (self->line.length == 0) {
        if (!rf_span_next_line(&self->rest, &self->line)) {
            return false;
        }
        self->line = rf_span_between(self->line.start, self->rest.start);
    }
    const char *end = rf_span_end(self->line);

    *next = (piece){.rank = -1};
    if (self->style != OPEN_MPI_LABELS) {
        take_line_label(&self->line, self->style, &next->rank);
    } else if (find_open_mpi_label(self->line, &label) && label.text.start == self->line.start) {
        *next = label;
        self->line = rf_span_between(rf_span_end(label.text), end);
        rf_span_skip(&self->line, self->labels_end_in_blank ? " " : "");
    }
    bool is_interrupted = self->style == OPEN_MPI_LABELS && find_open_mpi_label(self->line, &label);

    next->text = rf_span_between(self->line.start, is_interrupted ? label.text.start : end);
    self->line = rf_span_between(rf_span_end(next->text), end);
    return true;
}

static bool has_rank_labels(rf_span start)
{
    return start_reading(start).style != NO_LABELS;
}

static int compare_pieces(const void *first, const void *second)
{
    const piece *a = first;
    const piece *b = second;

    if (a->rank != b->rank) {
        return RF_COMPARE(a->rank, b->rank);
    }
    if (a->is_stderr != b->is_stderr) {
        return RF_COMPARE(a->is_stderr, b->is_stderr);
    }
    return RF_COMPARE(a->text.start, b->text.start);
}

static void add_part(rf_rank_labels *text, int32_t rank, rf_span content)
{
    RF_RESERVE(text->parts, text->capacity, text->count + 1);
    text->parts[text->count++] = (rf_labelled_text){rank, content};
}

static void join_pieces(rf_rank_labels *text, const piece *pieces, size_t count)
{
    size_t start = 0;

    for (size_t i = 0; i < count; i++) {
        rf_buffer_append(&text->sorted, pieces[i].text.start, pieces[i].text.length);
        if (i + 1 == count || pieces[i + 1].rank != pieces[i].rank) {
            add_part(text, pieces[i].rank, (rf_span){NULL, text->sorted.length - start});
            rf_buffer_append(&text->sorted, "", 1);
            start = text->sorted.length;
        } else if (pieces[i + 1].is_stderr != pieces[i].is_stderr &&
                   !rf_span_ends_with(pieces[i].text, "\n")) {
            rf_buffer_append_text(&text->sorted, "\n");
        }
    }
    /* Only now has the buffer stopped moving. */
    const char *at = text->sorted.data;

    for (size_t i = 0; i < text->count; i++) {
        text->parts[i].text.start = at;
        at += text->parts[i].text.length + 1;
    }
}

static void split(rf_rank_labels *text, piece_reader reader)
{
    piece *pieces = NULL;
    size_t count = 0;
    size_t capacity = 0;

    text->count = 0;
    text->sorted.length = 0;
    if (reader.style == NO_LABELS) {
        add_part(text, -1, reader.rest);
        return;
    }
    for (piece next; next_piece(&reader, &next);) {
        RF_RESERVE(pieces, capacity, count + 1);
        pieces[count++] = next;
    }
    rf_sort(pieces, count, sizeof *pieces, compare_pieces);
    join_pieces(text, pieces, count);
    free(pieces);
}

void rf_rank_labels_split(rf_rank_labels *text, rf_span bytes)
{
    split(text, start_reading(bytes));
}

static bool has_data_only_behind_labels(const rf_rank_labels *text, bool (*test)(rf_span text))
{
    for (size_t i = 0; i < text->count; i++) {
        if (test(text->parts[i].text)) {
            return text->parts[i].rank >= 0;
        }
    }
    return false;
}

/* Amid much other output, short labels count if the data is behind them. */
static void split_for(rf_rank_labels *text, rf_span bytes, bool (*test)(rf_span text))
{
    static const label_style short_styles[] = {BRACKET_LABELS, COLON_LABELS};
    piece_reader reader = start_reading(bytes);
    bool is_in_doubt = reader.style == NO_LABELS && reader.may_have_few_labels;

    for (size_t i = 0; is_in_doubt && i < RF_COUNT_OF(short_styles); i++) {
        bool some_have = false;

        most_lines_have(bytes, short_styles[i], &some_have);
        if (some_have) {
            split(text, (piece_reader){short_styles[i], .rest = bytes});
            if (has_data_only_behind_labels(text, test)) {
                return;
            }
        }
    }
    split(text, reader);
}

bool rf_rank_labels_has_data(rf_span range, bool (*test)(rf_span text))
{
    rf_rank_labels text = {0};

    split_for(&text, range, test);
    bool has_labels = text.count > 0 && text.parts[text.count - 1].rank >= 0;

    rf_rank_labels_release(&text);
    return has_labels;
}

/* A file system leaves them between the lines of a log that several nodes append to. */
static void drop_leading_nuls(rf_file_buffer *content)
{
    rf_span text = content->bytes;
    char *end = content->storage;

    if (!memchr(text.start, '\0', text.length)) {
        return;
    }
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] != '\0' || (end > content->storage && end[-1] != '\n')) {
            *end++ = text.start[i];
        }
    }
    *end = '\0';
    content->bytes = rf_span_between(content->storage, end);
}

bool rf_rank_labels_load(rf_rank_labels *text, const char *path, bool (*test)(rf_span text),
                         rf_error *error)
{
    text->count = 0;
    if (!rf_file_buffer_load_text(&text->content, path, error)) {
        return false;
    }
    drop_leading_nuls(&text->content);
    split_for(text, text->content.bytes, test);
    return true;
}

int32_t rf_rank_labels_rank(const rf_rank_labels *text, size_t part, int32_t named_rank)
{
    size_t labelled = text->count - (text->parts[0].rank < 0);

    return labelled <= 1 && named_rank >= 0 ? named_rank : RF_MAX(text->parts[part].rank, 0);
}

bool rf_rank_labels_matches(rf_span start, bool (*test)(rf_span text))
{
    rf_rank_labels text = {0};
    bool matches = false;

    split_for(&text, start, test);
    for (size_t i = 0; !matches && i < text.count; i++) {
        matches = test(text.parts[i].text);
    }
    rf_rank_labels_release(&text);
    return matches;
}

bool rf_rank_labels_load_unlabelled(rf_file_buffer *content, const char *path, rf_error *error)
{
    if (!rf_file_buffer_load_text(content, path, error)) {
        return false;
    }
    /* Such files can be many, so only the first lines decide. */
    if (!has_rank_labels(
            (rf_span){content->bytes.start, RF_MIN(content->bytes.length, 4 * LONGEST_LABEL)})) {
        return true;
    }
    piece_reader reader = start_reading(content->bytes);
    char *end = content->storage;

    for (piece next; next_piece(&reader, &next);) {
        memmove(end, next.text.start, next.text.length);
        end += next.text.length;
    }
    *end = '\0';
    content->bytes = rf_span_between(content->storage, end);
    return true;
}
