/* What every unit test includes. The build lists the suites, one for each test_NAME.c. */
#ifndef RF_TESTS_SUITES_H
#define RF_TESTS_SUITES_H

#include <check.h>
#include <stdint.h>

#define SUITE(name) Suite *name##_suite(void);
#include "suites.inc"
#undef SUITE

/* A suite of one case with these tests, which end in NULL. */
Suite *suite_of(const char *name, const TTest *const *tests);

/* Seeded numbers that are the same everywhere: in [0, 1), in [0, limit), and standard normal. */
double random_uniform(uint64_t *state);
size_t random_below(uint64_t *state, size_t limit);
double random_normal(uint64_t *state);

#endif
