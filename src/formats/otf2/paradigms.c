#include "formats/otf2/paradigms.h"

#include "base/memory.h"

#include <strings.h>

static const char *const paradigm_names[] = {
    [OTF2_PARADIGM_USER] = "USER",         [OTF2_PARADIGM_COMPILER] = "COMPILER",
    [OTF2_PARADIGM_OPENMP] = "OPENMP",     [OTF2_PARADIGM_MPI] = "MPI",
    [OTF2_PARADIGM_CUDA] = "CUDA",         [OTF2_PARADIGM_MEASUREMENT_SYSTEM] = "MEASUREMENT",
    [OTF2_PARADIGM_PTHREAD] = "PTHREAD",   [OTF2_PARADIGM_SHMEM] = "SHMEM",
    [OTF2_PARADIGM_OPENACC] = "OPENACC",   [OTF2_PARADIGM_OPENCL] = "OPENCL",
    [OTF2_PARADIGM_SAMPLING] = "SAMPLING", [OTF2_PARADIGM_HIP] = "HIP",
    [OTF2_PARADIGM_KOKKOS] = "KOKKOS",
};

/* The first start of a name that fits decides. MPI's non-blocking collectives fit without their I.
 */
static const struct {
    const char *start;
    OTF2_RegionRole role;
} roles[] = {
    {"MPI_Barrier", OTF2_REGION_ROLE_BARRIER},
    {"MPI_Bcast", OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"MPI_Scatter", OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"MPI_Reduce_scatter", OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Reduce_local", OTF2_REGION_ROLE_FUNCTION},
    {"MPI_Reduce", OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"MPI_Gather", OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"MPI_Allreduce", OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Allgather", OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Alltoall", OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Scan", OTF2_REGION_ROLE_COLL_OTHER},
    {"MPI_Exscan", OTF2_REGION_ROLE_COLL_OTHER},
    {"MPI_Send", OTF2_REGION_ROLE_POINT2POINT},
    {"MPI_Bsend", OTF2_REGION_ROLE_POINT2POINT},
    {"MPI_Rsend", OTF2_REGION_ROLE_POINT2POINT},
    {"MPI_Ssend", OTF2_REGION_ROLE_POINT2POINT},
    {"MPI_Recv", OTF2_REGION_ROLE_POINT2POINT},
    {"MPI_Probe", OTF2_REGION_ROLE_POINT2POINT},
    {"MPI_File_", OTF2_REGION_ROLE_FILE_IO},
    {"!$omp parallel", OTF2_REGION_ROLE_PARALLEL},
    {"!$omp implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"!$omp barrier", OTF2_REGION_ROLE_BARRIER},
    {"!$omp for", OTF2_REGION_ROLE_LOOP},
    {"!$omp do", OTF2_REGION_ROLE_LOOP},
};

const char *rf_otf2_paradigm_name(OTF2_Paradigm paradigm)
{
    return paradigm < RF_COUNT_OF(paradigm_names) && paradigm_names[paradigm]
               ? paradigm_names[paradigm]
               : "";
}

bool rf_otf2_find_paradigm_class(OTF2_Paradigm paradigm, OTF2_ParadigmClass *class)
{
    switch (paradigm) {
    case OTF2_PARADIGM_MPI:
    case OTF2_PARADIGM_SHMEM:
        *class = OTF2_PARADIGM_CLASS_PROCESS;
        return true;
    case OTF2_PARADIGM_OPENMP:
        *class = OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN;
        return true;
    case OTF2_PARADIGM_PTHREAD:
        *class = OTF2_PARADIGM_CLASS_THREAD_CREATE_WAIT;
        return true;
    case OTF2_PARADIGM_CUDA:
    case OTF2_PARADIGM_OPENACC:
    case OTF2_PARADIGM_OPENCL:
    case OTF2_PARADIGM_HIP:
    case OTF2_PARADIGM_KOKKOS:
        *class = OTF2_PARADIGM_CLASS_ACCELERATOR;
        return true;
    default:
        return false;
    }
}

static bool starts_with(const char *name, const char *start)
{
    return strncasecmp(name, start, strlen(start)) == 0;
}

/* TAU's groups are named alike, but for its prefix and the case. */
static OTF2_Paradigm paradigm_of_group(rf_span group)
{
    group = rf_span_trim(group);
    rf_span_skip(&group, "TAU_");
    for (size_t paradigm = 0; paradigm < RF_COUNT_OF(paradigm_names); paradigm++) {
        const char *name = paradigm_names[paradigm];

        if (name && strlen(name) == group.length && starts_with(group.start, name)) {
            return (OTF2_Paradigm)paradigm;
        }
    }
    return OTF2_PARADIGM_USER;
}

OTF2_Paradigm rf_otf2_paradigm_of(const rf_region *region)
{
    OTF2_Paradigm paradigm = OTF2_PARADIGM_USER;
    rf_span group;

    if (rf_span_starts_with(rf_span_of(region->name), "MPI_")) {
        return OTF2_PARADIGM_MPI;
    }
    if (!*region->group) {
        return OTF2_PARADIGM_UNKNOWN;
    }
    for (rf_span rest = rf_span_of(region->group);
         paradigm == OTF2_PARADIGM_USER && rf_span_next_field(&rest, "|", &group);) {
        paradigm = paradigm_of_group(group);
    }
    return paradigm;
}

OTF2_RegionRole rf_otf2_role_of(const rf_region *region)
{
    bool is_immediate = starts_with(region->name, "MPI_I");

    /* Some tools call every region a function. Readers of OTF2 3.0 refuse the later roles. */
    if (region->role > RF_ROLE_FUNCTION && region->role <= OTF2_REGION_ROLE_FILE_IO_METADATA) {
        return region->role;
    }
    for (size_t i = 0; i < RF_COUNT_OF(roles); i++) {
        if (starts_with(region->name, roles[i].start) ||
            (is_immediate && starts_with(roles[i].start, "MPI_") &&
             starts_with(region->name + strlen("MPI_I"), roles[i].start + strlen("MPI_")))) {
            return roles[i].role;
        }
    }
    return OTF2_REGION_ROLE_FUNCTION;
}
