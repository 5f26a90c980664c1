#include "suites.h"

#include "formats/summary/planes.h"

#include <zlib.h>

enum { PLANES = 4, LONGEST_PLANE = 70000 };
enum { CONSTANT, FEW_VALUES, NOISE, KIND_COUNT };

/* The digits of `kinds` say what each plane is. Returns how small the stream should get. */
static size_t fill_planes(char *data, size_t length, int kinds, uint64_t *seed)
{
    static const double distinct[] = {[CONSTANT] = 1, [FEW_VALUES] = 4, [NOISE] = 256};
    static const double ratios[] = {[CONSTANT] = 0.02, [FEW_VALUES] = 0.5, [NOISE] = 1.05};
    double most = 200;

    for (size_t plane = 0; plane < PLANES; plane++, kinds /= KIND_COUNT) {
        for (size_t i = 0; i < length; i++) {
            data[plane * length + i] =
                (char)(plane + (size_t)(distinct[kinds % KIND_COUNT] * random_uniform(seed)));
        }
        most += ratios[kinds % KIND_COUNT] * (double)length;
    }
    return (size_t)most;
}

START_TEST(zlib_reads_any_mix_of_planes)
{
    static char data[PLANES * LONGEST_PLANE];
    static Bytef inflated[sizeof data];
    rf_plane_deflater *deflater = rf_plane_deflater_create();
    uint64_t seed = 5;

    for (int kinds = 0; kinds < KIND_COUNT * KIND_COUNT * KIND_COUNT * KIND_COUNT; kinds++) {
        size_t length = kinds % 2 ? LONGEST_PLANE : 20000;
        size_t most = fill_planes(data, length, kinds, &seed);
        rf_buffer stream = {0};
        uLongf bytes = sizeof inflated;

        rf_planes_deflate(deflater, (rf_span){data, PLANES * length}, PLANES, true, &stream);
        ck_assert_int_eq(uncompress(inflated, &bytes, (Bytef *)stream.data, stream.length), Z_OK);
        ck_assert(bytes == PLANES * length && memcmp(inflated, data, bytes) == 0);
        ck_assert_uint_le(stream.length, most + length / 2);
        rf_buffer_release(&stream);
    }
    rf_plane_deflater_destroy(deflater);
}
END_TEST

Suite *deflate_suite(void)
{
    return suite_of("deflate", (const TTest *[]){zlib_reads_any_mix_of_planes, NULL});
}
