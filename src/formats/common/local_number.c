#include "formats/common/local_number.h"

#include "base/memory.h"
#include "base/number.h"

enum { LONGEST_NUMBER = 128 };

bool rf_local_number_parse(rf_span text, double *value)
{
    const char *comma = rf_span_find(text, ",");
    char plain[LONGEST_NUMBER];

    if (!comma) {
        return rf_number_parse_real(text, value);
    }
    size_t mark = (size_t)(comma - text.start);
    bool is_between_digits =
        mark > 0 && mark + 1 < text.length && rf_is_digit(comma[-1]) && rf_is_digit(comma[1]);

    if (!is_between_digits || text.length > LONGEST_NUMBER) {
        return false;
    }
    memcpy(plain, text.start, text.length);
    plain[mark] = '.';
    return rf_number_parse_real((rf_span){plain, text.length}, value);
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

bool rf_local_number_parse_grouped(rf_span text, char decimal_mark, double *value)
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
    return text.length == 0 && rf_number_parse_real((rf_span){plain, length}, value);
}
