/* What random bytes seldom do: turn one number of a text into another, and keep a checksum right.
 */
#include "base/memory.h"
#include "base/text.h"
#include "store/digest.h"

#include <stdint.h>
#include <stdio.h>
#include <zlib.h>

enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, MEMORY_LEVEL = 8, MAX_INFLATED_BYTES = 65536 };
enum { TAR_BLOCK = 512, TAR_SUM_AT = 148, TAR_SUM_BYTES = 8, TAR_MAGIC_AT = 257 };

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

static size_t mutate(uint8_t *data, size_t size, size_t most, unsigned seed)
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

static void seal_tar_headers(uint8_t *data, size_t size)
{
    for (size_t at = 0; at + TAR_BLOCK <= size; at += TAR_BLOCK) {
        uint8_t *header = data + at;
        unsigned sum = 0;

        if (memcmp(header + TAR_MAGIC_AT, "ustar", strlen("ustar")) == 0) {
            memset(header + TAR_SUM_AT, ' ', TAR_SUM_BYTES);
            for (size_t i = 0; i < TAR_BLOCK; i++) {
                sum += header[i];
            }
            snprintf((char *)header + TAR_SUM_AT, TAR_SUM_BYTES, "%06o", sum);
        }
    }
}

/* It starts with a line that has the SHA-256 of the rest. */
static void seal_store_index(uint8_t *data, size_t size)
{
    rf_span rest = {(const char *)data, size};
    rf_span line;

    if (rf_span_next_line(&rest, &line) && line.length == RF_SHA256_DIGITS &&
        rf_span_starts_with(rest, "[")) {
        memcpy(data, rf_digest_sha256(rest).text, RF_SHA256_DIGITS);
    }
}

static size_t mutate_and_seal(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    size = mutate(data, size, most, seed);
    seal_tar_headers(data, size);
    seal_store_index(data, size);
    return size;
}

/* The new size, or 0 if `data` is no whole gzip file or the result does not fit. */
static size_t mutate_within_gzip(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static uint8_t plain[MAX_INFLATED_BYTES];
    z_stream in = {data, (uInt)size, .next_out = plain, .avail_out = sizeof plain};
    z_stream out = {plain, .next_out = data, .avail_out = (uInt)most};

    inflateInit2(&in, GZIP_WINDOW_BITS);
    bool ok = inflate(&in, Z_FINISH) == Z_STREAM_END && in.total_out <= most;

    inflateEnd(&in);
    if (ok) {
        out.avail_in = (uInt)mutate_and_seal(plain, in.total_out, RF_MIN(most, sizeof plain), seed);
        deflateInit2(&out, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY);
        ok = deflate(&out, Z_FINISH) == Z_STREAM_END;
        deflateEnd(&out);
    }
    return ok ? out.total_out : 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    bool goes_within = rand_r(&seed) % 4 != 0;
    size_t new_size = goes_within ? mutate_within_gzip(data, size, most, seed) : 0;

    return new_size > 0 ? new_size : mutate_and_seal(data, size, most, seed);
}
