#include "comm/launch.h"

#include "base/launcher.h"
#include "io/sandbox.h"

#include <mpi.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool mpi_is_running;

bool rf_launch_is_root(void)
{
    return rf_launcher_find().rank == 0;
}

static rf_comm *refuse_copies(rf_error *error)
{
    rf_error_set(
        error, RF_FAILED,
        "several tasks were started but not joined by MPI, so each would do the whole job; "
        "use 'srun --mpi=pmix' or the mpirun of the MPI that rankfold was built with, or "
        "set RANKFOLD_MPI=0 if the tasks are meant to be independent");
    return NULL;
}

rf_comm *rf_launch_start(rf_error *error)
{
    const char *setting = getenv("RANKFOLD_MPI");
    rf_launcher task = rf_launcher_find();
    int size;

    if (setting && strcmp(setting, "0") == 0) {
        return rf_comm_create_single();
    }
    if (!task.can_join && !(setting && strcmp(setting, "1") == 0)) {
        return task.min_count > 1 ? refuse_copies(error) : rf_comm_create_single();
    }
    /* rankfold spawns nothing, so a lone process needs no helper daemon. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    rf_sandbox_start_fork_server();
    MPI_Init(NULL, NULL);
    mpi_is_running = true;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size == 1 && task.min_count > 1) {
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
        rf_sandbox_stop_fork_server();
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
