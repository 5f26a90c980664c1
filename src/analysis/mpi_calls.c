#include "analysis/mpi_calls.h"

#include "base/memory.h"

#include <ctype.h>
#include <strings.h>

#define TAU_BARRIER "MPI Collective Sync"

static const struct {
    const char *name;
    rf_call_role role;
} roles[] = {
    {"Init", RF_CALL_INIT},         {"Init_thread", RF_CALL_INIT},
    {"Send", RF_CALL_SEND},         {"Ssend", RF_CALL_SEND},
    {"Wait", RF_CALL_WAIT},         {"Waitall", RF_CALL_WAIT},
    {"Waitany", RF_CALL_WAIT},      {"Waitsome", RF_CALL_WAIT},
    {"Test", RF_CALL_TEST},         {"Testall", RF_CALL_TEST},
    {"Testany", RF_CALL_TEST},      {"Testsome", RF_CALL_TEST},
    {"Barrier", RF_CALL_BARRIER},   {"Allreduce", RF_CALL_NXN},
    {"Allgather", RF_CALL_NXN},     {"Allgatherv", RF_CALL_NXN},
    {"Alltoall", RF_CALL_NXN},      {"Reduce_scatter", RF_CALL_NXN},
    {"Finalize", RF_CALL_FINALIZE}, {"Reduce_scatter_block", RF_CALL_NXN},
};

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

rf_call_role rf_call_role_of(const rf_region *region)
{
    const char *name = region->name + (region->name[0] == 'P');

    if (strncmp(region->name, TAU_BARRIER, strlen(TAU_BARRIER)) == 0) {
        return RF_CALL_BARRIER;
    }
    if (strncasecmp(name, "MPI_", strlen("MPI_")) != 0) {
        return is_in_mpi_group(region) ? RF_CALL_OTHER_MPI : RF_CALL_NOT_MPI;
    }
    name += strlen("MPI_");
    size_t length = identifier_length(name);

    for (size_t i = 0; i < RF_COUNT_OF(roles); i++) {
        if (strlen(roles[i].name) == length && strncasecmp(name, roles[i].name, length) == 0) {
            return roles[i].role;
        }
    }
    return RF_CALL_OTHER_MPI;
}
