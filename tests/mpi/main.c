#include "suites.h"

#include "comm/launch.h"

#include <stdlib.h>

const rf_comm *world;

void run_tests(const char *suite_name, const TTest *const *tests)
{
    for (; *tests; tests++) {
        Suite *suite = suite_create(suite_name);
        TCase *test = tcase_create(suite_name);

        tcase_add_test(test, *tests);
        suite_add_tcase(suite, test);
        SRunner *runner = srunner_create(suite);

        srunner_set_fork_status(runner, CK_NOFORK);
        srunner_run_all(runner, CK_NORMAL);
        if (srunner_ntests_run(runner) != 1 || srunner_ntests_failed(runner) > 0) {
            rf_launch_abort();
        }
        srunner_free(runner);
    }
}

/* The argument is the number of processes that the launcher should have joined. */
int main(int argc, char **argv)
{
    rf_error error;
    rf_comm *comm = rf_launch_start(&error);

    if (!comm || argc != 2 || rf_comm_size(comm) != strtoul(argv[1], NULL, 10)) {
        rf_launch_abort();
    }
    world = comm;
    test_comm();
    test_alltoallv();
    test_unify();
    rf_launch_finish(comm);
    return EXIT_SUCCESS;
}
