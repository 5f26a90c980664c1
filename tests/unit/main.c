#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Suite *suite_of(const char *name, const TTest *const *tests)
{
    Suite *suite = suite_create(name);
    TCase *all = tcase_create(name);

    /* Only a hang should run into this. */
    tcase_set_timeout(all, 300);
    for (; *tests; tests++) {
        tcase_add_test(all, *tests);
    }
    suite_add_tcase(suite, all);
    return suite;
}

double random_uniform(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(*state >> 11) * 0x1p-53;
}

size_t random_below(uint64_t *state, size_t limit)
{
    return (size_t)(random_uniform(state) * (double)limit);
}

double random_normal(uint64_t *state)
{
    double radius = sqrt(-2 * log(1 - random_uniform(state)));

    return radius * cos(2 * M_PI * random_uniform(state));
}

/* Runs the suite that is named, or all. */
int main(int argc, char **argv)
{
    SRunner *runner = srunner_create(NULL);

#define SUITE(name)                                \
    if (argc < 2 || strcmp(argv[1], #name) == 0) { \
        srunner_add_suite(runner, name##_suite()); \
    }
#include "suites.inc"

    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;

    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
