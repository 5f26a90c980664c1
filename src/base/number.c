#include "base/number.h"

#include "base/memory.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>

enum { MAX_DIGITS = 19, LONGEST_NUMBER = 512 };

static const double powers_of_ten[MAX_DIGITS + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
};

/* A program that links the library may have set a locale with a decimal comma. */
static locale_t c_locale(void)
{
    static locale_t locale;

    if (!locale) {
        locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    }
    return locale;
}

static const char *scan_digits(const char *at, uint64_t *digits)
{
    uint64_t value = *digits;

    for (; rf_is_digit(*at); at++) {
        value = value * 10 + (uint64_t)(*at - '0');
    }
    *digits = value;
    return at;
}

const char *rf_number_scan_real(const char *start, double *value)
{
    const char *first = start + (*start == '-' || *start == '+');
    uint64_t digits = 0;
    const char *end = scan_digits(first, &digits);
    size_t count = (size_t)(end - first);
    size_t decimals = 0;

    if (*end == '.') {
        const char *fraction = end + 1;

        end = scan_digits(fraction, &digits);
        decimals = (size_t)(end - fraction);
        count += decimals;
    }
    if (count == 0) {
        return NULL;
    }
    /* Both operands are exact, so the one division rounds as strtod() does. */
    if (count <= MAX_DIGITS && digits <= UINT64_C(1) << 53 && *end != 'e' && *end != 'E') {
        double magnitude = (double)(int64_t)digits;

        if (decimals > 0) {
            magnitude /= powers_of_ten[decimals];
        }
        *value = *start == '-' ? -magnitude : magnitude;
        return end;
    }
    char *stop;
    *value = strtod_l(start, &stop, c_locale());
    return isfinite(*value) ? stop : NULL;
}

bool rf_number_parse_real(rf_span text, double *value)
{
    char copy[LONGEST_NUMBER + 1];

    if (text.length == 0 || text.length > LONGEST_NUMBER) {
        return false;
    }
    memcpy(copy, text.start, text.length);
    copy[text.length] = '\0';
    return rf_number_scan_real(copy, value) == copy + text.length;
}

bool rf_number_parse_integer(rf_span text, int64_t *value)
{
    int sign = rf_span_skip(&text, "-") ? -1 : 1;
    int64_t result = 0;

    for (size_t i = 0; i < text.length; i++) {
        if (!rf_is_digit(text.start[i]) || __builtin_mul_overflow(result, 10, &result) ||
            __builtin_add_overflow(result, sign * (text.start[i] - '0'), &result)) {
            return false;
        }
    }
    *value = result;
    return text.length > 0;
}

bool rf_number_parse_index(rf_span text, int32_t *value)
{
    int64_t wide;

    if (!rf_number_parse_integer(text, &wide) || text.start[0] == '-' || wide > INT32_MAX) {
        return false;
    }
    *value = (int32_t)wide;
    return true;
}

static void print_digits(rf_buffer *out, uint64_t value)
{
    char text[MAX_DIGITS + 1];
    size_t start = sizeof text;

    do {
        text[--start] = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    rf_buffer_append(out, text + start, sizeof text - start);
}

void rf_number_print_real(rf_buffer *out, double value)
{
    /* The same text as below, many times faster. */
    if (!signbit(value) && value < 1e15 && value == (double)(int64_t)value) {
        print_digits(out, (uint64_t)value);
        return;
    }
    locale_t previous = uselocale(c_locale());
    char text[32];

    for (int precision = 15; precision <= 17; precision++) {
        snprintf(text, sizeof text, "%.*g", precision, value);
        if (strtod(text, NULL) == value) {
            break;
        }
    }
    uselocale(previous);
    rf_buffer_append_text(out, text);
}
