#include "parallel/launch.h"

#include "base/memory.h"
#include "base/number.h"

#include <mpi.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static bool mpi_is_running;

/* The first of these variables that holds a number, or -1. */
static int32_t number_from_environment(const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *text = getenv(names[i]);
        int32_t number;

        if (text && rf_parse_index(rf_span_of(text), &number)) {
            return number;
        }
    }
    return -1;
}

static int32_t number_in(const char *name)
{
    return number_from_environment(&name, 1);
}

/* SLURM_PROCID and SLURM_NTASKS prove nothing: a batch script has them too. */
static bool has_launcher(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"};

    return number_from_environment(names, RF_COUNT_OF(names)) >= 0;
}

static int32_t launched_count(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};

    return number_from_environment(names, RF_COUNT_OF(names));
}

bool rf_launch_is_first_task(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                        "SLURM_PROCID"};

    return number_from_environment(names, RF_COUNT_OF(names)) <= 0;
}

static rf_comm *refuse_copies(rf_error *error)
{
    rf_error_set(error, RF_FAILED,
                 "%d tasks were started but not joined by MPI, so each would do the whole job; "
                 "use 'srun --mpi=pmix' or the mpirun of the MPI that rankfold was built with, or "
                 "set RANKFOLD_MPI=0 if the tasks are meant to be independent",
                 launched_count());
    return NULL;
}

rf_comm *rf_launch_start(rf_error *error)
{
    int32_t forced = number_in("RANKFOLD_MPI");
    int size;

    if (forced == 0) {
        return rf_comm_create_single();
    }
    if (forced < 0 && !has_launcher()) {
        return launched_count() > 1 ? refuse_copies(error) : rf_comm_create_single();
    }
    /* rankfold spawns nothing, so a lone process needs no helper daemon. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    MPI_Init(NULL, NULL);
    mpi_is_running = true;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size == 1 && launched_count() > 1) {
        return refuse_copies(error);
    }
    return rf_comm_create_from_handle(MPI_Comm_c2f(MPI_COMM_WORLD));
}

/*
 * PMIx takes its leave of the launcher in two short messages, and TCP would hold back the second
 * for 40 ms. Its socket is among the first that were opened; on files, the option just fails.
 */
static void send_without_delay(void)
{
    enum { EARLY_DESCRIPTORS = 64 };

    for (int descriptor = STDERR_FILENO + 1; descriptor < EARLY_DESCRIPTORS; descriptor++) {
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
}

void rf_launch_finish(rf_comm *world)
{
    rf_comm_destroy(world);
    /* Once one process exits with an error, mpirun kills the rest, output unwritten. */
    fflush(NULL);
    if (mpi_is_running) {
        MPI_Barrier(MPI_COMM_WORLD);
        send_without_delay();
        MPI_Finalize();
        mpi_is_running = false;
    }
}

void rf_launch_abort(void)
{
    if (mpi_is_running) {
        MPI_Abort(MPI_COMM_WORLD, RF_FAILED);
    }
    _Exit(RF_FAILED);
}
