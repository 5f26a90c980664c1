/*
 * A phase may take hours, and is in vain once one process has failed. That one therefore sends the
 * others an alarm, which they find when they poll for a request to stop. It first waits a little,
 * so that the error of a short phase does not depend on which process was quickest.
 */
#include "comm/comm_private.h"

#include "base/clock.h"
#include "base/stop.h"

#define SECONDS_BEFORE_ALARM 2.0
#define SECONDS_BETWEEN_POLLS 0.1

/* The group of the last agreement, which is that of the present phase. */
static const rf_comm *watched;
static double next_poll;

/* An alarm is not received until the agreement, so it can be found any number of times. */
static bool has_alarm(const rf_comm *comm)
{
    int found;

    MPI_Iprobe(MPI_ANY_SOURCE, TAG_ALARM, comm->mpi, &found, MPI_STATUS_IGNORE);
    return found;
}

static bool has_peer_failed(void)
{
    double now = rf_clock_seconds();

    if (now < next_poll) {
        return false;
    }
    if (has_alarm(watched)) {
        return true;
    }
    next_poll = now + SECONDS_BETWEEN_POLLS;
    return false;
}

void rf_agree_forget(const rf_comm *comm)
{
    if (watched && comm == watched) {
        watched = NULL;
        rf_stop_watch_peers(NULL);
    }
}

/* Processes that fail together wait for different times, so that one alarm serves them all. */
static bool must_raise_alarm(const rf_comm *comm, MPI_Request *agreement)
{
    double deadline =
        rf_clock_seconds() + SECONDS_BEFORE_ALARM + (double)comm->process / (double)comm->size;
    int is_done = 0;

    while (!is_done && rf_clock_seconds() < deadline) {
        MPI_Test(agreement, &is_done, MPI_STATUS_IGNORE);
    }
    return !is_done && !has_alarm(comm);
}

/* Returns a request for each process, which the caller frees. */
static MPI_Request *raise_alarm(const rf_comm *comm)
{
    MPI_Request *alarms = rf_allocate(comm->size, sizeof(MPI_Request));

    for (size_t to = 0; to < comm->size; to++) {
        MPI_Isend(NULL, 0, MPI_BYTE, (int)to, TAG_ALARM, comm->mpi, &alarms[to]);
    }
    return alarms;
}

/* Collective. `alarms` are those that this process has raised, or NULL. */
static void clear_alarms(const rf_comm *comm, MPI_Request *alarms)
{
    uint64_t count = alarms != NULL;

    rf_comm_sum(comm, &count, 1);
    for (uint64_t i = 0; i < count; i++) {
        MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, TAG_ALARM, comm->mpi, MPI_STATUS_IGNORE);
    }
    if (alarms) {
        MPI_Waitall((int)comm->size, alarms, MPI_STATUSES_IGNORE);
    }
    free(alarms);
}

bool rf_comm_agree(const rf_comm *comm, bool ok, rf_error *error)
{
    ok = ok && rf_stop_may_continue(error);
    if (comm->size == 1) {
        return ok;
    }
    /* A process that the alarm has stopped ranks behind those with an error of their own. */
    int64_t first_failed =
        ok ? INT64_MAX : (int64_t)(comm->process + (has_alarm(comm) ? comm->size : 0));
    MPI_Request agreement;

    MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT64_T, MPI_MIN, comm->mpi, &agreement);
    MPI_Request *alarms = !ok && must_raise_alarm(comm, &agreement) ? raise_alarm(comm) : NULL;

    MPI_Wait(&agreement, MPI_STATUS_IGNORE);
    watched = comm;
    rf_stop_watch_peers(has_peer_failed);
    if (first_failed == INT64_MAX) {
        return true;
    }
    clear_alarms(comm, alarms);
    rf_comm_broadcast(comm, (size_t)first_failed % comm->size, error, sizeof *error);
    return false;
}
