#include "formats/tau/trace/edf.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/rank_labels.h"
#include "io/path.h"

enum { RESERVED_IDS = 20000 };

void rf_edf_release(rf_edf *edf)
{
    rf_file_buffer_release(&edf->content);
    free(edf->lines);
    *edf = (rf_edf){0};
}

/* ID GROUP TAG "NAME" KIND, where the group may hold blanks and the name quotes. */
static bool parse_line(rf_span text, rf_edf_line *line)
{
    const char *opening = memchr(text.start, '"', text.length);
    const char *closing = memrchr(text.start, '"', text.length);
    rf_span id;

    if (opening == closing) {
        return false;
    }
    rf_span before = rf_span_trim(rf_span_between(text.start, opening));
    if (!rf_span_next_word(&before, &id) || !rf_number_parse_index(id, &line->id)) {
        return false;
    }
    const char *tag = rf_span_end(before);
    while (tag > before.start && !rf_is_blank(tag[-1])) {
        tag--;
    }
    line->group = rf_span_trim(rf_span_between(before.start, tag));
    line->name = rf_span_between(opening + 1, closing);
    line->kind = rf_span_trim(rf_span_between(closing + 1, rf_span_end(text)));
    return rf_number_parse_integer(rf_span_between(tag, rf_span_end(before)), &line->tag) &&
           line->id < RF_TAU_ID_LIMIT;
}

static bool is_whole_kind(rf_span kind)
{
    return rf_span_is(kind, "EntryExit") || rf_span_is(kind, "TriggerValue") ||
           rf_span_is(kind, "none") || rf_span_is(kind, "par");
}

/* Returns the number of lines that the heading promises, or -1. */
static int64_t parse_lines(rf_edf *edf)
{
    int64_t promised = -1;

    for (rf_span rest = edf->content.bytes, text; rf_span_next_line(&rest, &text);) {
        rf_edf_line line;
        rf_span count;

        text = rf_span_trim(text);
        if (text.length == 0 || text.start[0] == '#') {
            continue;
        }
        if (parse_line(text, &line) && (rest.length > 0 || is_whole_kind(line.kind))) {
            RF_RESERVE(edf->lines, edf->capacity, edf->count + 1);
            edf->lines[edf->count++] = line;
        } else if (rf_span_ends_with(text, "dynamic_trace_events") &&
                   rf_span_next_word(&text, &count)) {
            rf_number_parse_integer(count, &promised);
        }
    }
    return promised;
}

/* TAU's own heading counts one event too many. A whole file of a rank ends with the receive. */
static bool has_all_lines(const rf_edf *edf, int64_t promised)
{
    int64_t count = (int64_t)edf->count;

    return count >= promised ||
           (count > 0 && count + 1 == promised && edf->lines[count - 1].id >= RF_TAU_ID_RECEIVE);
}

rf_input_state rf_edf_load(rf_edf *edf, const char *path, rf_error *damage)
{
    edf->count = 0;
    if (!rf_rank_labels_load_unlabelled(&edf->content, path, damage)) {
        if (rf_path_exists(path)) {
            return RF_INPUT_UNREADABLE;
        }
        rf_error_set(damage, RF_FAILED, "without it the trace's events have no names");
        return RF_INPUT_MISSING;
    }
    if (edf->content.bytes.length == 0) {
        rf_error_set(damage, RF_FAILED, "without it the trace's events have no names");
        return RF_INPUT_EMPTY;
    }
    int64_t promised = parse_lines(edf);

    if (promised < 0) {
        rf_error_set(damage, RF_FAILED, "line 1: expected 'N dynamic_trace_events'");
        return edf->count > 0 ? RF_INPUT_CUT : RF_INPUT_UNREADABLE;
    }
    if (!has_all_lines(edf, promised)) {
        rf_error_set(damage, RF_FAILED, "defines only %zu of its %lld events", edf->count,
                     (long long)promised);
        return RF_INPUT_CUT;
    }
    return RF_INPUT_OK;
}

bool rf_edf_looks_like_metadata(const rf_edf_line *line)
{
    return rf_span_is(line->kind, "TriggerValue") &&
           rf_span_find(line->name, RF_EDF_METADATA_MARK) &&
           !rf_span_is(line->group, RF_EDF_NOT_METADATA);
}

/* A rank writes its metadata in one go, so a lone "a | b" is a user event. Merging mixes them. */
bool rf_edf_is_metadata(const rf_edf *edf, const rf_edf_line *line, bool is_merged)
{
    bool has_neighbour =
        (line > edf->lines && rf_edf_looks_like_metadata(line - 1)) ||
        (line + 1 < edf->lines + edf->count && rf_edf_looks_like_metadata(line + 1));

    return rf_edf_looks_like_metadata(line) &&
           (is_merged || has_neighbour || rf_span_starts_with(line->name, "Hostname | "));
}

rf_edf_line rf_edf_standard_line(size_t position)
{
    static const struct {
        int32_t id;
        int32_t tag;
        const char *group;
        const char *name;
        const char *kind;
    } lines[RF_EDF_STANDARD_LINES] = {
        {RF_TAU_ID_INIT, 0, "TRACER", "EV_INIT", "none"},
        {RF_TAU_ID_FLUSH, 0, "TRACER", "FLUSH", "EntryExit"},
        {RF_TAU_ID_CLOSE, 0, "TRACER", "FLUSH_CLOSE", "none"},
        {60004, 0, "TRACER", "FLUSH_INITM", "none"},
        {RF_TAU_ID_WALL_CLOCK, 0, "TRACER", "WALL_CLOCK", "none"},
        {60006, 0, "TRACER", "CONT_EVENT", "none"},
        {RF_TAU_ID_SEND, -7, "TAU_MESSAGE", "MESSAGE_SEND", "par"},
        {RF_TAU_ID_RECEIVE, -8, "TAU_MESSAGE", "MESSAGE_RECV", "par"},
    };

    return (rf_edf_line){lines[position].id, rf_span_of(lines[position].group), lines[position].tag,
                         rf_span_of(lines[position].name), rf_span_of(lines[position].kind)};
}

int32_t rf_edf_free_id(size_t position)
{
    return (int32_t)(position + 1 < RF_TAU_ID_INIT ? position + 1 : position + 1 + RESERVED_IDS);
}

void rf_edf_print_heading(size_t line_count, rf_buffer *out)
{
    rf_buffer_print(out, "%zu dynamic_trace_events\n", line_count);
    rf_buffer_append_text(out, "# FunctionId Group Tag \"Name Type\" Parameters\n");
}
