#include "model/waits.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

enum {
    RANKS = RF_BETWEEN_RANKS | RF_IS_ADDITIVE,
    THREADS = RF_BETWEEN_THREADS | RF_IS_ADDITIVE,
};

#define DELAY(family, name, label)                                                         \
    [RF_WAIT_FIRST_DELAY + 2 * (family)] = {"delay_" name, label ", direct", RF_IS_DELAY}, \
    {                                                                                      \
        "delay_" name "_longterm", label ", indirect", RF_IS_DELAY                         \
    }

static const struct {
    const char *name;
    const char *label;
    unsigned traits;
} kinds[RF_WAIT_KIND_COUNT] = {
    [RF_WAIT_LATE_SENDER] = {"mpi_latesender", "late sender", RANKS | RF_IN_MESSAGE},
    [RF_WAIT_LATE_RECEIVER] = {"mpi_latereceiver", "late receiver", RANKS | RF_IN_MESSAGE},
    [RF_WAIT_AT_BARRIER] = {"mpi_barrier_wait", "wait at barrier", RANKS},
    [RF_WAIT_AT_NXN] = {"mpi_wait_nxn", "wait at N x N", RANKS},
    [RF_WAIT_EARLY_REDUCE] = {"mpi_earlyreduce", "early reduce", RANKS},
    [RF_WAIT_EARLY_SCAN] = {"mpi_earlyscan", "early scan", RANKS},
    [RF_WAIT_LATE_BROADCAST] = {"mpi_latebroadcast", "late broadcast", RANKS},
    [RF_WAIT_AT_FINALIZE] = {"mpi_finalize_wait", "wait at finalize", RANKS},
    [RF_WAIT_AT_ALLTOALLV] = {"mpi_wait_alltoallv", "wait at Alltoallv", RANKS},
    [RF_WAIT_NONBLOCKING] = {"mpi_wait_nonblocking", "non-blocking collective", RANKS},

    [RF_WAIT_RMA_CREATE] = {"mpi_rma_wait_at_create", "wait at window creation", RANKS},
    [RF_WAIT_RMA_FENCE] = {"mpi_rma_wait_at_fence", "wait at fence", RANKS},
    [RF_WAIT_RMA_FREE] = {"mpi_rma_wait_at_free", "wait at window release", RANKS},
    [RF_WAIT_RMA_LATE_POST] = {"mpi_rma_sync_late_post", "late post", RANKS},
    [RF_WAIT_RMA_TRANSFER_LATE_POST] = {"mpi_rma_comm_late_post", "late post in transfer", RANKS},
    [RF_WAIT_RMA_EARLY_WAIT] = {"mpi_rma_early_wait", "early wait", RANKS},
    [RF_WAIT_RMA_LOCK] = {"mpi_rma_sync_lock_competition", "window lock", RANKS},
    [RF_WAIT_RMA_TRANSFER_LOCK] = {"mpi_rma_comm_lock_competition", "window lock in transfer",
                                   RANKS},

    [RF_WAIT_OMP_EXPLICIT_BARRIER] = {"omp_ebarrier_wait", "OpenMP barrier", THREADS},
    [RF_WAIT_OMP_IMPLICIT_BARRIER] = {"omp_ibarrier_wait", "OpenMP implicit barrier", THREADS},
    [RF_WAIT_OMP_CRITICAL] = {"omp_lock_contention_critical", "OpenMP critical section", THREADS},
    [RF_WAIT_OMP_LOCK] = {"omp_lock_contention_api", "OpenMP lock", THREADS},

    [RF_WAIT_GPU_COLLECTIVE] = {"gpu_collective_wait", "NCCL or Gloo collective", RF_BETWEEN_GPUS},

    [RF_WAIT_WRONG_ORDER] = {"mpi_latesender_wo", "wrong order", 0},
    [RF_WAIT_RMA_LATE_COMPLETE] = {"mpi_rma_late_complete", "late complete", 0},
    [RF_WAIT_GUESSED] = {"mpi_wait_guessed", "members guessed", 0},
    [RF_WAIT_BARRIER_COMPLETION] = {"mpi_barrier_completion", "barrier completion", RF_IS_ADDITIVE},
    [RF_WAIT_NXN_COMPLETION] = {"mpi_nxn_completion", "N x N completion", RF_IS_ADDITIVE},
    [RF_WAIT_OMP_MANAGEMENT] = {"omp_management", "OpenMP fork and join", RF_IS_ADDITIVE},
    [RF_WAIT_OMP_FORK] = {"omp_fork", "OpenMP fork", 0},
    [RF_WAIT_OMP_IDLE_THREADS] = {"omp_idle_threads", "idle threads", 0},

    [RF_WAIT_NO_RECORDS] = {"mpi_unexamined_no_records", "not examined: no records",
                            RF_IS_UNEXAMINED},
    [RF_WAIT_UNKNOWN_RECORDS] = {"mpi_unexamined_unknown_records", "not examined: unknown records",
                                 RF_IS_UNEXAMINED},
    [RF_WAIT_UNMATCHED] = {"mpi_unexamined_unmatched", "not examined: no partner",
                           RF_IS_UNEXAMINED},
    [RF_WAIT_INCOMPLETE] = {"mpi_unexamined_incomplete", "not examined: members missing",
                            RF_IS_UNEXAMINED},

    [RF_WAIT_CRITICAL_PATH] = {"critical_path", "critical path", 0},

    DELAY(RF_DELAY_LATE_SENDER, "latesender", "late sender"),
    DELAY(RF_DELAY_LATE_RECEIVER, "latereceiver", "late receiver"),
    DELAY(RF_DELAY_BARRIER, "barrier", "barrier"),
    DELAY(RF_DELAY_NXN, "n2n", "N x N"),
    DELAY(RF_DELAY_ONE_TO_ALL, "12n", "late broadcast"),
    DELAY(RF_DELAY_ALL_TO_ONE, "n21", "early reduce"),
    DELAY(RF_DELAY_SCAN, "scan", "early scan"),
    DELAY(RF_DELAY_FINALIZE, "finalize", "finalize"),
    DELAY(RF_DELAY_ALLTOALLV, "alltoallv", "Alltoallv"),
    DELAY(RF_DELAY_NONBLOCKING, "nonblocking", "non-blocking"),
    DELAY(RF_DELAY_RMA, "rma", "one-sided"),
    DELAY(RF_DELAY_OMP_BARRIER, "ompbarrier", "OpenMP barrier"),
    DELAY(RF_DELAY_OMP_LOCK, "omplock", "OpenMP lock"),
    DELAY(RF_DELAY_OMP_IDLE, "ompidle", "idle threads"),
    [RF_WAIT_UNATTRIBUTED] = {"delay_unattributed", "not attributed", RF_IS_DELAY},
};

bool rf_wait_is(rf_wait_kind kind, unsigned traits)
{
    return (kinds[kind].traits & traits) != 0;
}

const char *rf_wait_kind_name(rf_wait_kind kind)
{
    return kinds[kind].name;
}

const char *rf_wait_kind_label(rf_wait_kind kind)
{
    return kinds[kind].label;
}

bool rf_wait_kind_from_name(const char *name, rf_wait_kind *kind)
{
    for (size_t i = 0; i < RF_WAIT_KIND_COUNT; i++) {
        if (strcmp(name, kinds[i].name) == 0) {
            *kind = (rf_wait_kind)i;
            return true;
        }
    }
    return false;
}

double rf_wait_sum(const double seconds[RF_WAIT_KIND_COUNT], unsigned traits)
{
    double sum = 0;

    for (size_t i = 0; i < RF_WAIT_KIND_COUNT; i++) {
        sum += rf_wait_is((rf_wait_kind)i, traits) ? seconds[i] : 0;
    }
    return sum;
}

uint64_t rf_wait_nanoseconds(const rf_wait *wait)
{
    return (uint64_t)fmin(round(wait->seconds * 1e9), 0x1p63);
}

void rf_waits_release(rf_waits *waits)
{
    free(waits->items);
    *waits = (rf_waits){0};
}

void rf_waits_add(rf_waits *waits, rf_wait wait)
{
    RF_RESERVE(waits->items, waits->capacity, waits->count + 1);
    waits->items[waits->count++] = wait;
}

static uint64_t key_of_wait(const void *item)
{
    const rf_wait *wait = item;

    return rf_map_pair(wait->kind, wait->node);
}

static int compare_waits(const void *first, const void *second)
{
    const rf_wait *a = first;
    const rf_wait *b = second;
    int orders[] = {
        RF_COMPARE(a->kind, b->kind),
        RF_COMPARE(a->node, b->node),
        RF_COMPARE(a->cause.rank, b->cause.rank),
        RF_COMPARE(a->cause.thread, b->cause.thread),
        RF_COMPARE(a->cause.node, b->cause.node),
    };

    for (size_t i = 0; i < RF_COUNT_OF(orders); i++) {
        if (orders[i] != 0) {
            return orders[i];
        }
    }
    return RF_COMPARE(a->seconds, b->seconds);
}

void rf_waits_sort(rf_waits *waits, const uint32_t *new_nodes)
{
    for (size_t i = 0; new_nodes && i < waits->count; i++) {
        rf_wait *wait = &waits->items[i];

        wait->node = new_nodes[wait->node];
        if (wait->cause.node != RF_NONE) {
            wait->cause.node = new_nodes[wait->cause.node];
        }
    }
    rf_sort_by_key(waits->items, waits->count, sizeof *waits->items, key_of_wait, compare_waits);
}

void rf_waits_pack(const rf_waits *waits, rf_buffer *out)
{
    rf_pack_size(out, waits->count);
    rf_buffer_append(out, waits->items, waits->count * sizeof *waits->items);
}

rf_waits rf_waits_unpack(rf_span *packed)
{
    rf_waits waits = {0};

    for (size_t left = rf_unpack_size(packed); left > 0; left--) {
        rf_wait wait;

        rf_unpack(packed, &wait, sizeof wait);
        rf_waits_add(&waits, wait);
    }
    return waits;
}
