/* Random bytes seldom turn one number of a text into another, so every third mutation does that. */
#include "base/memory.h"
#include "base/text.h"

#include <stdint.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static const char *const extremes[] = {
    "0",
    "1",
    "-1",
    "16777215",
    "2147483647",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "99999999999999999999",
    "1e308",
    "-1e308",
    "1e-320",
    "nan",
    "inf",
};

/* The first at or after `from`. It is empty if there is none. */
static rf_span find_number(rf_span text, size_t from)
{
    size_t start = from;

    while (start < text.length && !rf_is_digit(text.start[start])) {
        start++;
    }
    size_t end = start;

    while (start > 0 && rf_is_digit(text.start[start - 1])) {
        start--;
    }
    while (end < text.length && (rf_is_digit(text.start[end]) || text.start[end] == '.')) {
        end++;
    }
    return (rf_span){text.start + start, end - start};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    rf_span text = {(const char *)data, size};
    rf_span number = find_number(text, (size_t)rand_r(&seed) % (size + 1));
    rf_span extreme = rf_span_of(extremes[(size_t)rand_r(&seed) % RF_COUNT_OF(extremes)]);
    size_t start = (size_t)(number.start - text.start);
    size_t new_size = size - number.length + extreme.length;

    if (rand_r(&seed) % 3 != 0 || number.length == 0 || new_size > most) {
        return LLVMFuzzerMutate(data, size, most);
    }
    memmove(data + start + extreme.length, rf_span_end(number), size - start - number.length);
    memcpy(data + start, extreme.start, extreme.length);
    return new_size;
}
