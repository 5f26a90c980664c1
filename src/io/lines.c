#include "io/lines.h"

#include "base/stop.h"
#include "base/terminal.h"
#include "base/utf8.h"
#include "io/line_ends.h"

rf_lines rf_lines_of(rf_span text)
{
    return (rf_lines){.end = UINT64_MAX, .input.window = text};
}

static bool read_more(rf_lines *lines)
{
    rf_gz_reader *input = &lines->input;
    size_t kept = input->window.length;
    rf_error stopped;

    if (!input->stream || !rf_stop_may_continue(&stopped)) {
        return false;
    }
    if (!rf_gz_reader_extend(input)) {
        input->window.length = input->is_too_large ? 0 : kept;
        return false;
    }
    /* The last byte that was kept may be a CR, whose meaning shows only now. */
    size_t done = kept - (kept > 0);
    char *fresh = input->storage.data + done;

    rf_line_ends_normalize(fresh, input->window.length - done);
    lines->has_escapes =
        lines->has_escapes || memchr(fresh, RF_ESCAPE, input->window.length - done) != NULL;
    return true;
}

bool rf_lines_open(rf_lines *lines, const char *path, rf_error *error)
{
    *lines = (rf_lines){.path = path, .end = UINT64_MAX};
    if (!rf_gz_reader_open(&lines->input, path, error)) {
        return false;
    }
    read_more(lines);
    if (rf_span_starts_with(lines->input.window, RF_UTF8_BYTE_ORDER_MARK)) {
        rf_gz_reader_take(&lines->input, strlen(RF_UTF8_BYTE_ORDER_MARK));
    }
    return true;
}

void rf_lines_choose_piece(rf_lines *lines, uint64_t first, uint64_t end)
{
    rf_span broken_line;

    lines->starts_inside = first > 0;
    lines->end = end;
    if (first > lines->input.offset) {
        rf_gz_reader_seek(&lines->input, first - 1);
        rf_lines_next(lines, &broken_line);
    }
}

void rf_lines_release(rf_lines *lines)
{
    rf_gz_reader_close(&lines->input);
    *lines = (rf_lines){0};
}

static const char *find_newline(rf_lines *lines)
{
    const rf_span *rest = &lines->input.window;
    size_t searched = 0;

    do {
        const char *newline =
            rest->length > 0 ? memchr(rest->start + searched, '\n', rest->length - searched) : NULL;

        if (newline) {
            return newline;
        }
        searched = rest->length - (rest->length > 0); /* the last byte may yet turn */
    } while (read_more(lines));
    return NULL;
}

bool rf_lines_next(rf_lines *lines, rf_span *line)
{
    rf_gz_reader *input = &lines->input;
    const char *newline = find_newline(lines);
    rf_span rest = input->window;
    size_t taken = newline ? (size_t)(newline + 1 - rest.start) : rest.length;

    if (taken == 0) {
        return false;
    }
    *line = (rf_span){rest.start, taken};
    lines->lacks_newline = !newline && line->start[taken - 1] != '\r';
    if (lines->has_escapes) {
        line->length = rf_terminal_drop_escapes(
            input->storage.data + (line->start - input->storage.data), taken);
    }
    while (line->length > 0 && line->start[0] == '\0') {
        *line = (rf_span){line->start + 1, line->length - 1};
    }
    while (line->length > 0 && rf_is_blank(line->start[line->length - 1])) {
        line->length--;
    }
    lines->offset = input->offset;
    lines->number++;
    input->offset += taken;
    input->window = (rf_span){rest.start + taken, rest.length - taken};
    return true;
}
