#include "formats/chrome/times.h"

#include "base/number.h"

enum { MAX_EXPONENT = 400 };

static bool parse_exponent(rf_span text, int64_t *exponent)
{
    if (!rf_span_skip(&text, "e") && !rf_span_skip(&text, "E")) {
        return false;
    }
    rf_span_skip(&text, "+");
    return rf_number_parse_integer(text, exponent) && *exponent >= -MAX_EXPONENT &&
           *exponent <= MAX_EXPONENT;
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && rf_is_digit(*at)) {
        at++;
    }
    return at;
}

bool rf_chrome_times_parse(rf_span text, int64_t *nanoseconds)
{
    const char *end = rf_span_end(text);
    bool is_negative = text.length > 0 && *text.start == '-';
    const char *at = text.start + is_negative;
    const char *point = skip_digits(at, end);
    const char *last = point < end && *point == '.' ? skip_digits(point + 1, end) : point;
    int64_t exponent = 0;
    int64_t value = 0;

    if (point == at || (last < end && !parse_exponent(rf_span_between(last, end), &exponent))) {
        return false;
    }
    /* These many digits are whole nanoseconds, and the next one rounds them. */
    for (int64_t whole = point - at + exponent + 3; whole >= 0; whole--) {
        at += at == point;
        int digit = at < last ? *at++ - '0' : 0;

        if (whole > 0 && value >= RF_CHROME_MAX_TIME / 10) {
            return false;
        }
        value = whole > 0 ? 10 * value + digit : value + (digit >= 5);
    }
    *nanoseconds = is_negative ? -value : value;
    return *nanoseconds >= RF_CHROME_MIN_TIME;
}
