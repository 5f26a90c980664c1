#include "suites.h"

#include "base/deflate.h"

#include <zlib.h>

enum { BYTES = 200000 };

START_TEST(zlib_reads_any_mix_of_stored_and_compressed)
{
    static const size_t stored_lengths[] = {0, 1, 65535, 65536, BYTES};
    static char data[BYTES];
    static Bytef inflated[BYTES];
    rf_deflater *deflater = rf_deflater_create();
    uint64_t seed = 5;

    for (size_t i = 0; i < BYTES; i++) {
        data[i] = (char)(4 * random_uniform(&seed));
    }
    for (size_t i = 0; i < sizeof stored_lengths / sizeof *stored_lengths; i++) {
        rf_buffer stream = {0};
        uLongf length = BYTES;

        rf_deflate(deflater, (rf_span){data, BYTES}, stored_lengths[i], &stream);
        ck_assert_int_eq(uncompress(inflated, &length, (Bytef *)stream.data, stream.length), Z_OK);
        ck_assert(length == BYTES && memcmp(inflated, data, BYTES) == 0);
        ck_assert_uint_le(stream.length, stored_lengths[i] + (BYTES - stored_lengths[i]) / 2 + 64);
        rf_buffer_release(&stream);
    }
    rf_deflater_destroy(deflater);
}
END_TEST

Suite *deflate_suite(void)
{
    return suite_of("deflate",
                    (const TTest *[]){zlib_reads_any_mix_of_stored_and_compressed, NULL});
}
