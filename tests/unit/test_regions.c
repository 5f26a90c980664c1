#include "suites.h"

#include "base/memory.h"
#include "model/regions.h"

enum { ROUNDS = 200 };

static rf_span choose(uint64_t *seed)
{
    static const char *const words[] = {"", "a", "ab", "b", "c"};

    return rf_span_of(words[random_below(seed, RF_COUNT_OF(words))]);
}

/* With so few words, two such tables have many regions in common, and disagree about them. */
static rf_regions random_regions(uint64_t *seed)
{
    size_t tries = random_below(seed, 20);
    rf_regions regions = {0};

    for (size_t i = 0; i < tries; i++) {
        rf_span name = choose(seed);
        uint32_t id = rf_regions_add_in_module(&regions, name, choose(seed));
        rf_span file = choose(seed);

        rf_regions_set_group(&regions, id, choose(seed));
        rf_regions_set_source(&regions, id, file, (int32_t)random_below(seed, 4) - 1);
        regions.items[id].additive &= random_uniform(seed) < 0.8;
    }
    return regions;
}

static void import_one_by_one(rf_regions *regions, const rf_regions *others)
{
    for (size_t i = 0; i < others->count; i++) {
        rf_regions_import(regions, &others->items[i]);
    }
}

static void check_equal(const rf_regions *a, const rf_regions *b)
{
    ck_assert_uint_eq(a->count, b->count);
    for (size_t id = 0; id < a->count; id++) {
        ck_assert_str_eq(a->items[id].name, b->items[id].name);
        ck_assert_str_eq(a->items[id].module, b->items[id].module);
        ck_assert_str_eq(a->items[id].group, b->items[id].group);
        ck_assert_str_eq(a->items[id].file, b->items[id].file);
        ck_assert_int_eq(a->items[id].line, b->items[id].line);
        ck_assert_int_eq(a->items[id].additive, b->items[id].additive);
    }
}

/* Each of `sought` must be found by its name, where `ids` says. */
static void check_places(rf_regions *regions, const rf_regions *sought, const uint32_t *ids)
{
    for (size_t i = 0; i < sought->count; i++) {
        ck_assert_uint_eq(rf_regions_import(regions, &sought->items[i]), ids[i]);
    }
}

START_TEST(a_join_is_the_sorted_union)
{
    uint64_t seed = 1;

    for (size_t round = 0; round < ROUNDS; round++) {
        rf_regions own = random_regions(&seed);
        rf_regions others = random_regions(&seed);
        rf_regions joined = {0};
        rf_regions plain = {0};
        rf_buffer packed = {0};

        free(rf_regions_sort(&own, NULL));
        free(rf_regions_sort(&others, NULL));
        import_one_by_one(&plain, &own);
        import_one_by_one(&plain, &others);
        free(rf_regions_sort(&plain, NULL));

        import_one_by_one(&joined, &own);
        rf_regions_pack(&others, &packed);
        uint32_t *new_ids = rf_regions_join(&joined, rf_buffer_span(&packed));

        rf_buffer_release(&packed);
        check_equal(&joined, &plain);
        check_places(&joined, &own, new_ids);
        rf_regions_release(&own);
        rf_regions_release(&others);
        rf_regions_release(&joined);
        rf_regions_release(&plain);
        free(new_ids);
    }
}
END_TEST

START_TEST(whole_tables_are_imported_as_single_regions_are)
{
    uint64_t seed = 2;

    for (size_t round = 0; round < ROUNDS; round++) {
        rf_regions regions = {0};
        rf_regions plain = {0};

        for (size_t table = 0; table < 2; table++) {
            rf_regions others = random_regions(&seed);
            uint32_t *ids = rf_regions_import_all(&regions, &others);

            import_one_by_one(&plain, &others);
            check_equal(&regions, &plain);
            check_places(&regions, &others, ids);
            rf_regions_release(&others);
            free(ids);
        }
        rf_regions_release(&regions);
        rf_regions_release(&plain);
    }
}
END_TEST

Suite *regions_suite(void)
{
    return suite_of("regions",
                    (const TTest *[]){a_join_is_the_sorted_union,
                                      whole_tables_are_imported_as_single_regions_are, NULL});
}
