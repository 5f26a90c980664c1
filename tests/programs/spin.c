/* A small MPI program for `rankfold record` to measure. Rank r spins for r + 1 rounds. */
#include <mpi.h>
#include <papi.h>
#include <sde_lib.h>
#include <time.h>

/* An event defined in software, which PAPI can count even where it knows no hardware counter. */
static long long rounds;

/* By CPU time, so that a busy machine gives as many samples as an idle one. */
static __attribute__((noinline)) void spin(void)
{
    clock_t end = clock() + CLOCKS_PER_SEC / 20;

    while (clock() < end) {
        for (volatile int i = 0; i < 100000; i++) {
        }
    }
    rounds++;
}

/* With any argument, it marks its regions for PAPI. */
int main(int argc, char **argv)
{
    int is_marked = argc > 1;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    papi_sde_register_counter(papi_sde_init("spin"), "rounds", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &rounds);
    int failed = is_marked && PAPI_hl_region_begin("solve") != PAPI_OK;

    for (int round = 0; round <= rank; round++) {
        spin();
    }
    failed |= is_marked && PAPI_hl_region_end("solve") != PAPI_OK;
    MPI_Finalize();
    return failed;
}
