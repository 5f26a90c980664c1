#include "formats/common/sampling/lines.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/stop.h"
#include "base/terminal.h"
#include "parallel/share.h"

#include <zlib.h>

/* Small enough to stay in the processor's cache. */
enum { BYTES_PER_READ = 1 << 17 };

rf_lines rf_lines_of(rf_span text)
{
    return (rf_lines){.end = UINT64_MAX, .rest = text};
}

/* A carriage return ends a line too, as after a progress bar. What follows `last` is not known. */
static void turn_lone_returns(char *first, char *last)
{
    for (char *at = first; at < last && (at = memchr(at, '\r', (size_t)(last - at))); at++) {
        *at = at[1] == '\n' ? '\r' : '\n';
    }
}

/* Moves what is left to the start of the window, and reads more behind it. */
static bool read_more(rf_lines *lines)
{
    rf_error stopped;
    int status;

    if (!lines->stream || !rf_may_continue(&stopped)) {
        return false;
    }
    size_t kept = lines->rest.length;

    if (lines->rest_offset + kept > lines->most_bytes) {
        lines->broke_off = lines->unpacks_too_far = true;
        lines->rest.length = 0;
        return false;
    }
    if (kept > 0 && lines->rest.start != lines->window.data) {
        memmove(lines->window.data, lines->rest.start, kept);
    }
    lines->window.length = kept;
    int got =
        gzread(lines->stream, rf_buffer_extend(&lines->window, BYTES_PER_READ), BYTES_PER_READ);

    gzerror(lines->stream, &status);
    lines->broke_off |= status != Z_OK;
    lines->rest = (rf_span){lines->window.data, kept + (got > 0 ? (size_t)got : 0)};
    if (got > 0) {
        turn_lone_returns(lines->window.data + kept - (kept > 0),
                          lines->window.data + lines->rest.length - 1);
        lines->has_escapes =
            lines->has_escapes || memchr(lines->window.data + kept, RF_ESCAPE, (size_t)got) != NULL;
    }
    return got > 0;
}

bool rf_lines_open(rf_lines *lines, const char *path, rf_error *error)
{
    static const char mark[] = "\xEF\xBB\xBF";
    rf_file file;

    *lines = rf_lines_of(rf_span_of(""));
    if (!rf_file_open(&file, path, error)) {
        return false;
    }
    lines->most_bytes = rf_most_unpacked_bytes(file.bytes);
    rf_file_close(&file);
    lines->stream = gzopen(path, "rbe");
    if (!lines->stream) {
        return rf_fail_system(error, path, "open");
    }
    read_more(lines);
    if (rf_span_skip(&lines->rest, mark)) {
        lines->rest_offset = strlen(mark);
    }
    return true;
}

void rf_lines_choose_piece(rf_lines *lines, uint64_t bytes, size_t piece, size_t piece_count)
{
    rf_share share = rf_share_of_part(bytes, piece, piece_count);
    rf_span broken_line;

    lines->starts_inside = piece > 0;
    lines->end = piece + 1 < piece_count ? share.end : UINT64_MAX;
    if (share.first > lines->rest_offset) {
        lines->rest.length = 0;
        lines->rest_offset = share.first - 1;
        lines->broke_off |= gzseek(lines->stream, (z_off_t)lines->rest_offset, SEEK_SET) < 0;
        rf_lines_next(lines, &broken_line);
    }
}

void rf_lines_release(rf_lines *lines)
{
    if (lines->stream) {
        gzclose(lines->stream);
    }
    rf_buffer_release(&lines->window);
    *lines = (rf_lines){0};
}

static const char *find_newline(rf_lines *lines)
{
    size_t searched = 0;

    do {
        const char *newline = lines->rest.length > 0 ? memchr(lines->rest.start + searched, '\n',
                                                              lines->rest.length - searched)
                                                     : NULL;

        if (newline) {
            return newline;
        }
        searched = lines->rest.length - (lines->rest.length > 0); /* the last byte may yet turn */
    } while (read_more(lines));
    return NULL;
}

bool rf_lines_next(rf_lines *lines, rf_span *line)
{
    const char *newline = find_newline(lines);
    size_t taken = newline ? (size_t)(newline + 1 - lines->rest.start) : lines->rest.length;

    if (taken == 0) {
        return false;
    }
    *line = (rf_span){lines->rest.start, taken};
    lines->lacks_newline = !newline && line->start[taken - 1] != '\r';
    if (lines->has_escapes) {
        line->length =
            rf_drop_escapes(lines->window.data + (line->start - lines->window.data), taken);
    }
    while (line->length > 0 && line->start[0] == '\0') {
        *line = (rf_span){line->start + 1, line->length - 1};
    }
    while (line->length > 0 && rf_is_blank(line->start[line->length - 1])) {
        line->length--;
    }
    lines->offset = lines->rest_offset;
    lines->number++;
    lines->rest_offset += taken;
    lines->rest = (rf_span){lines->rest.start + taken, lines->rest.length - taken};
    return true;
}
