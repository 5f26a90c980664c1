/* What every test under MPI includes. Each test_NAME.c lists its tests, which all processes run. */
#ifndef RF_TESTS_MPI_SUITES_H
#define RF_TESTS_MPI_SUITES_H

#include "comm/comm.h"

#include <check.h>

/* All processes of the launch. */
extern const rf_comm *world;

/* Runs the tests, which end in NULL. A failure ends all processes, as the others would wait. */
void run_tests(const char *suite_name, const TTest *const *tests);

void test_comm(void);
void test_alltoallv(void);
void test_unify(void);

#endif
