#include "analysis/messages/mpi_calls.h"

#include "base/memory.h"

#include <ctype.h>
#include <strings.h>

#define TAU_BARRIER "MPI Collective Sync"

/* The names after "MPI_", each between blanks. */
static const char *const names_by_role[] = {
    [RF_CALL_INIT] = " init init_thread ",
    [RF_CALL_SEND] = " send ssend ",
    [RF_CALL_WAIT] = " wait waitall waitany waitsome ",
    [RF_CALL_TEST] = " test testall testany testsome iprobe improbe win_test ",
    [RF_CALL_PROBE] = " probe mprobe ",
    [RF_CALL_WIN_POST] = " win_post ",
    [RF_CALL_WIN_START] = " win_start ",
    [RF_CALL_WIN_COMPLETE] = " win_complete ",
    [RF_CALL_WIN_WAIT] = " win_wait ",
    [RF_CALL_BLOCKING] =
        " recv mrecv sendrecv sendrecv_replace"
        " bcast gather gatherv scatter scatterv reduce scan exscan"
        " ibarrier ibcast igather igatherv iscatter iscatterv ireduce iscan iexscan iallreduce"
        " iallgather iallgatherv ialltoall ialltoallv ialltoallw ireduce_scatter"
        " ireduce_scatter_block"
        " neighbor_allgather neighbor_allgatherv neighbor_alltoall neighbor_alltoallv"
        " neighbor_alltoallw"
        " comm_create comm_create_group comm_dup comm_dup_with_info comm_split comm_split_type"
        " comm_accept comm_connect comm_disconnect comm_spawn comm_spawn_multiple"
        " intercomm_create intercomm_merge cart_create cart_sub graph_create dist_graph_create"
        " dist_graph_create_adjacent"
        " win_create win_create_dynamic win_allocate win_allocate_shared win_free win_fence"
        " win_lock win_unlock win_lock_all win_unlock_all win_flush win_flush_all"
        " win_flush_local win_flush_local_all"
        " file_open file_close file_set_view file_sync file_read_all file_read_at_all"
        " file_read_ordered file_write_all file_write_at_all file_write_ordered ",
    [RF_CALL_BARRIER] = " barrier ",
    [RF_CALL_NXN] = " allreduce allgather allgatherv alltoall reduce_scatter reduce_scatter_block ",
    [RF_CALL_ALLTOALLV] = " alltoallv alltoallw ",
    [RF_CALL_FINALIZE] = " finalize ",
};

enum { LONGEST_NAME = 32 };

/* Names may go on with "()", a type or a parameter, and Fortran's end in underscores. */
static size_t identifier_length(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '_') {
        length++;
    }
    while (length > 0 && text[length - 1] == '_') {
        length--;
    }
    return length;
}

static bool is_in_mpi_group(const rf_region *region)
{
    rf_span group;

    if (!strstr(region->group, "MPI")) {
        return false; /* as for most, and much sooner */
    }
    for (rf_span rest = rf_span_of(region->group); rf_span_next_field(&rest, "|", &group);) {
        if (rf_span_is(rf_span_trim(group), "MPI")) {
            return true;
        }
    }
    return false;
}

rf_call_role rf_mpi_calls_role_of(const rf_region *region)
{
    const char *name = region->name + (region->name[0] == 'P');

    if (strncmp(region->name, TAU_BARRIER, strlen(TAU_BARRIER)) == 0) {
        return RF_CALL_BARRIER;
    }
    if (strncasecmp(name, "MPI_", strlen("MPI_")) != 0) {
        return is_in_mpi_group(region) ? RF_CALL_OTHER_MPI : RF_CALL_NOT_MPI;
    }
    name += strlen("MPI_");
    size_t length = RF_MIN(identifier_length(name), LONGEST_NAME);
    char word[LONGEST_NAME + sizeof "  "] = " ";

    for (size_t i = 0; i < length; i++) {
        word[i + 1] = (char)tolower((unsigned char)name[i]);
    }
    word[length + 1] = ' ';
    for (size_t role = 0; role < RF_COUNT_OF(names_by_role); role++) {
        if (names_by_role[role] && strstr(names_by_role[role], word)) {
            return (rf_call_role)role;
        }
    }
    return RF_CALL_OTHER_MPI;
}

bool rf_mpi_calls_sends_synchronously(const rf_region *region)
{
    const char *name = region->name + (region->name[0] == 'P');

    return strncasecmp(name, "MPI_Ssend", strlen("MPI_Ssend")) == 0 ||
           strncasecmp(name, "MPI_Issend", strlen("MPI_Issend")) == 0;
}
