#include "formats/common/local_number.h"

#include "base/memory.h"
#include "base/number.h"

enum { LONGEST_NUMBER = 128 };

static const char *scan_local_real(const char *start, double *value)
{
    const char *end = rf_scan_real(start, value);
    char copy[LONGEST_NUMBER + 1];

    if (!end || end[0] != ',' || !rf_is_digit(end[1])) {
        return end;
    }
    size_t length = strnlen(start, LONGEST_NUMBER);
    size_t mark = (size_t)(end - start);

    if (mark >= length || memchr(start, '.', mark)) {
        return end;
    }
    memcpy(copy, start, length);
    copy[length] = '\0';
    copy[mark] = '.';
    end = rf_scan_real(copy, value);
    return end ? start + (end - copy) : NULL;
}

bool rf_parse_local_real(rf_span text, double *value)
{
    char copy[LONGEST_NUMBER + 1];

    if (text.length == 0 || text.length > LONGEST_NUMBER) {
        return false;
    }
    memcpy(copy, text.start, text.length);
    copy[text.length] = '\0';
    return scan_local_real(copy, value) == copy + text.length;
}

/* A mark between groups has at least two digits after it: India's groups have two. */
static bool skip_group_mark(rf_span *text, char decimal_mark)
{
    /* The last three: no-break space, its narrow form, and the typographic apostrophe. */
    static const char *const marks[] = {",",           ".", "'", " ", "\xC2\xA0", "\xE2\x80\xAF",
                                        "\xE2\x80\x99"};

    for (size_t i = 0; i < RF_COUNT_OF(marks); i++) {
        rf_span rest = *text;

        if (marks[i][0] != decimal_mark && rf_span_skip(&rest, marks[i]) &&
            rf_span_leading_digits(rest).length >= 2) {
            *text = rest;
            return true;
        }
    }
    return false;
}

bool rf_parse_grouped_real(rf_span text, char decimal_mark, double *value)
{
    char plain[LONGEST_NUMBER];
    size_t length = 0;

    while (text.length > 0 && length < LONGEST_NUMBER) {
        char byte = text.start[0];

        if (length > 0 && skip_group_mark(&text, decimal_mark)) {
            continue;
        }
        if (byte == '.' && decimal_mark != '.') {
            return false;
        }
        plain[length++] = (char)(byte == decimal_mark ? '.' : byte);
        text = (rf_span){text.start + 1, text.length - 1};
    }
    return text.length == 0 && rf_parse_real((rf_span){plain, length}, value);
}
