#include "analysis/activity/region_class.h"

#include "analysis/messages/mpi_calls.h"
#include "base/memory.h"

#include <ctype.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { MAX_PHRASE = 64 };

/* clang-format off */
/* Each list holds the starts of names. */
static const char *const mpi_libraries[] = {
    "libmpi.", "libmpi_", "libmpich", "libmpifort", "libmpicxx", "libopen-pal", "libopen-rte",
    "libpmi", "mca_", "libmca_", "libucp.", "libuct", "libucs.", "libucm.", "libucc.",
    "libfabric", "libpsm", "libibverbs", "libmlx", "librdmacm", "libhcoll", "libxpmem", "libugni",
    "libcxi.", "libpami", NULL};
static const char *const mpi_internals[] = {
    "ompi_", "opal_", "orte_", "mca_", "pmix_", "PMIx_", "MPID", "MPIR_", "MPIC_", "ucp_", "uct_",
    "ucs_", "psm2_", "psm3_", "ofi_", NULL};
static const char *const fortran_mpi_calls[] = {
    "send", "isend", "issend", "recv", "irecv", "probe", "iprobe", "bcast", "reduce", "gather",
    "scatter", "alltoall", "iall", "ibarrier", "ibcast", "comm_", "win_", "file_", "type_", NULL};
static const char *const openmp_libraries[] = {
    "libgomp", "libomp.", "libomp-", "libiomp", "libnvomp", "libcraymp", "libxlsmp", NULL};
static const char *const openmp_internals[] = {"GOMP_", "gomp_", "__kmp", "kmp_flag", NULL};
static const char *const openmp_calls[] = {
    "omp_get_", "omp_set_", "omp_unset_", "omp_test_", "omp_init_", "omp_destroy_", NULL};
static const char *const system_libraries[] = {
    "libc.", "libc-", "libpthread", "libdl", "librt.", "libevent", "libcuda.", "libhsa-", "[vdso]",
    NULL};
static const char *const thread_waits[] = {
    "pthread_join", "pthread_cond_wait", "pthread_cond_timedwait", "pthread_barrier_wait",
    "pthread_mutex_lock", NULL};
static const char *const system_waits[] = {
    "futex_", "lll_lock_wait", "nanosleep", "clock_nanosleep", "epoll_wait", NULL};
static const char *const thread_timers[] = {
    ".TAU application", "OpenMP_Thread_Type_", "[PTHREAD] addr=", "[PTHREAD] UNRESOLVED",
    "[PTHREAD] progress_engine", "[PTHREAD] listen_thread", "[PTHREAD] ucs_async",
    "EZTrace finalize", NULL};

/* The whole names of the roots of HPCToolkit's trees. */
static const char *const entry_points[] = {
    "main thread", "application thread", "unknown entry", NULL};
/* clang-format on */

/* The first row whose words are in the name of a construct decides. */
static const struct {
    const char *words;
    rf_activity activity;
    bool is_parallel;
} constructs[] = {
    {"fork", RF_ACTIVITY_OMP_RUNTIME},
    {"barrier", RF_ACTIVITY_OMP_BARRIER},
    {"parallel", RF_ACTIVITY_USEFUL, true},
    {"implicit task", RF_ACTIVITY_USEFUL, true},
    {"block", RF_ACTIVITY_USEFUL},
    {"begin/end", RF_ACTIVITY_USEFUL},
    {"acquired", RF_ACTIVITY_USEFUL},
    {"critical section", RF_ACTIVITY_USEFUL},
    {"taskwait", RF_ACTIVITY_OMP_BARRIER},
    {"sync region", RF_ACTIVITY_OMP_BARRIER},
    {"idle", RF_ACTIVITY_IDLE},
    {"critical", RF_ACTIVITY_OMP_LOCK},
    {"ordered", RF_ACTIVITY_OMP_LOCK},
    {"lock", RF_ACTIVITY_OMP_LOCK},
    {"mutex", RF_ACTIVITY_OMP_LOCK},
};

static bool starts_with_any(rf_span text, const char *const *starts)
{
    for (; text.length > 0 && *starts; starts++) {
        if (**starts == *text.start && rf_span_starts_with(text, *starts)) {
            return true;
        }
    }
    return false;
}

static bool contains_any(rf_span text, const char *const *words)
{
    while (*words && !rf_span_find(text, *words)) {
        words++;
    }
    return *words != NULL;
}

static rf_span before_any(rf_span text, const char *stops)
{
    text.length = RF_MIN(text.length, strcspn(text.start, stops));
    return text;
}

static rf_span after_last(rf_span text, const char *mark)
{
    const char *at = rf_span_find_last(text, mark);

    return at ? rf_span_between(at + strlen(mark), rf_span_end(text)) : text;
}

/* Programs have functions of their own whose names start like MPI's. */
static bool is_mpi_call(const rf_region *region, rf_call_role role)
{
    rf_span name = rf_span_of(region->name);

    if (role != RF_CALL_OTHER_MPI || strstr(region->group, "MPI") != NULL) {
        return role != RF_CALL_NOT_MPI && strcmp(region->group, "COMPILER") != 0;
    }
    return rf_span_skip(&name, "mpi_") ? starts_with_any(name, fortran_mpi_calls)
                                       : starts_with_any(name, LIST("MPI_", "PMPI_"));
}

/* The words that tell the construct, without the user's names around them. Empty for none. */
static rf_span construct_in(rf_span name)
{
    if (rf_span_starts_with(name, "!$omp ") || rf_span_starts_with(name, "OpenMP ")) {
        return before_any(name, "@([:");
    }
    if (rf_span_starts_with(name, "OpenMP_")) {
        return before_any(name, " :");
    }
    /* TAU with OPARI: "barrier enter/exit [OpenMP]", "for (loop body) [OpenMP location: ...]". */
    const char *mark = rf_span_find(name, " [OpenMP");

    return after_last(rf_span_between(name.start, mark ? mark : name.start), "(");
}

static rf_region_class class_of_construct(rf_span construct)
{
    rf_region_class class = {.is_openmp = true};
    char phrase[MAX_PHRASE] = "";

    for (size_t i = 0; i < RF_MIN(construct.length, sizeof phrase - 1); i++) {
        phrase[i] =
            (char)(construct.start[i] == '_' ? ' ' : tolower((unsigned char)construct.start[i]));
    }
    for (size_t i = 0; i < RF_COUNT_OF(constructs); i++) {
        if (strstr(phrase, constructs[i].words)) {
            class.activity = (uint8_t)constructs[i].activity;
            class.is_parallel = constructs[i].is_parallel;
            break;
        }
    }
    /* Under OMPT, TAU times both the waiting for a lock and the holding of it. */
    if (class.activity == RF_ACTIVITY_OMP_LOCK && rf_span_starts_with(construct, "OpenMP_") &&
        !strstr(phrase, "wait")) {
        class.activity = RF_ACTIVITY_USEFUL;
    }
    return class;
}

static rf_region_class class_of_runtime(rf_span function)
{
    rf_region_class class = {RF_ACTIVITY_OMP_RUNTIME, .is_openmp = true, .is_system = true};

    if (contains_any(function, LIST("barrier", "taskwait"))) {
        class.activity = RF_ACTIVITY_OMP_BARRIER;
    } else if (contains_any(function, LIST("_lock", "critical", "mutex", "ordered"))) {
        class.activity = RF_ACTIVITY_OMP_LOCK;
    }
    return class;
}

/* HPCToolkit shows what the OpenMP runtime says of a thread as a frame, such as <omp idle>. */
static rf_region_class class_of_placeholder(rf_span name)
{
    rf_region_class class = class_of_runtime(name);

    if (contains_any(name, LIST("idle", "no activity"))) {
        class.activity = RF_ACTIVITY_IDLE;
        class.is_openmp = rf_span_starts_with(name, "<omp ");
    } else if (rf_span_find(name, "task wait")) {
        class.activity = RF_ACTIVITY_OMP_BARRIER;
    } else if (class.activity == RF_ACTIVITY_OMP_RUNTIME && !rf_span_find(name, "overhead")) {
        return (rf_region_class){.is_openmp = true};
    }
    return class;
}

static bool find_class_by_role(const rf_region *region, rf_region_class *class)
{
    *class = (rf_region_class){.is_openmp = true};
    switch (region->role) {
    case RF_ROLE_PARALLEL:
        class->is_parallel = true;
        return true;
    case RF_ROLE_CRITICAL:
        class->activity = RF_ACTIVITY_OMP_LOCK;
        return true;
    case RF_ROLE_BARRIER:
    case RF_ROLE_IMPLICIT_BARRIER:
        class->activity = RF_ACTIVITY_OMP_BARRIER;
        return strcmp(region->group, "SHMEM") != 0;
    default:
        return false;
    }
}

/* glibc's symbols are its functions' names after such prefixes as __GI___. */
static rf_span without_libc_prefix(rf_span function)
{
    while (rf_span_skip(&function, "_") || rf_span_skip(&function, "GI_") ||
           rf_span_skip(&function, "libc_")) {
    }
    return function;
}

static rf_region_class class_of_system_frame(rf_span function, rf_span library)
{
    rf_span call = without_libc_prefix(function);
    rf_region_class class = {
        .is_kernel = starts_with_any(library, LIST("[kernel", "kernel.kallsyms", "vmlinux")) ||
                     rf_span_ends_with(function, "_[k]") || rf_span_is(function, "[unknown]") ||
                     rf_span_is(function, "UNRESOLVED UNKNOWN"),
    };

    if (!class.is_kernel) {
        class.is_yielding = rf_span_starts_with(call, "sched_yield");
        class.is_waiting = class.is_yielding || starts_with_any(call, thread_waits) ||
                           starts_with_any(call, system_waits);
        class.activity = class.is_waiting ? RF_ACTIVITY_IDLE : RF_ACTIVITY_USEFUL;
        class.is_waiting |= rf_span_is(call, "syscall");
    }
    /* Of the loader's functions, only the one for thread-local data serves a running program. */
    if (starts_with_any(library, LIST("ld-linux", "ld-2.", "ld64.so", "libhwloc")) &&
        !rf_span_find(function, "tls_get_addr")) {
        return (rf_region_class){RF_ACTIVITY_STARTUP, .is_system = true};
    }
    class.is_system =
        class.is_kernel || class.is_waiting || starts_with_any(library, system_libraries);
    return class;
}

/* A frame without a symbol is named after its binary: "[libmpi.so]", "UNRESOLVED /lib/libc.so". */
static rf_span library_of(const rf_region *region, rf_span function)
{
    if (*region->module) {
        return after_last(rf_span_of(region->module), "/");
    }
    return rf_span_skip(&function, "[") || rf_span_skip(&function, "UNRESOLVED ")
               ? after_last(function, "/")
               : rf_span_of("");
}

static rf_region_class class_of_frame(const rf_region *region, rf_span function)
{
    rf_span library = library_of(region, function);
    rf_call_role role = rf_mpi_calls_role_of(&(rf_region){function.start, .group = ""});
    bool is_startup = role == RF_CALL_INIT || role == RF_CALL_FINALIZE ||
                      starts_with_any(function, LIST("ompi_mpi_init", "ompi_mpi_finalize"));

    if (strcmp(region->group, "command") == 0 ||
        (!*region->module && rf_text_is_among(region->name, entry_points))) {
        return (rf_region_class){.is_system = true};
    }
    if (rf_span_starts_with(function, "<omp ") || rf_span_is(function, "<no activity>")) {
        return class_of_placeholder(function);
    }
    if (starts_with_any(library, mpi_libraries) || starts_with_any(function, mpi_internals) ||
        is_mpi_call(&(rf_region){function.start, .group = ""}, role)) {
        return (rf_region_class){is_startup ? RF_ACTIVITY_STARTUP : RF_ACTIVITY_MPI,
                                 .is_mpi = true};
    }
    if (starts_with_any(library, openmp_libraries) || starts_with_any(function, openmp_internals)) {
        return class_of_runtime(function);
    }
    return class_of_system_frame(function, library);
}

static rf_region_class class_of_timer(const rf_region *region)
{
    rf_span name = rf_span_of(region->name);
    rf_call_role role = rf_mpi_calls_role_of(region);
    rf_span construct = construct_in(name);
    rf_region_class class;

    /* "Working" is EZTrace's root. "PARALLEL" is that of Score-P 1, which counts it to MPI. */
    if (starts_with_any(name, thread_timers) ||
        rf_text_is_among(region->name, LIST("Working", "PARALLEL"))) {
        return (rf_region_class){.spans_thread = true, .is_system = true};
    }
    if (is_mpi_call(region, role)) {
        bool is_startup = role == RF_CALL_INIT || role == RF_CALL_FINALIZE;

        return (rf_region_class){is_startup ? RF_ACTIVITY_STARTUP : RF_ACTIVITY_MPI,
                                 .is_mpi = true};
    }
    if (find_class_by_role(region, &class)) {
        return class;
    }
    if (starts_with_any(name, openmp_calls)) {
        return class_of_runtime(name);
    }
    if (construct.length > 0) {
        return class_of_construct(construct);
    }
    if (starts_with_any(name, thread_waits)) {
        return (rf_region_class){RF_ACTIVITY_IDLE, .is_system = true, .is_waiting = true};
    }
    return (rf_region_class){
        .is_openmp = strcmp(region->group, "OPENMP") == 0,
        .is_system = rf_text_is_among(region->group, LIST("IO", "TAU_IO")),
    };
}

rf_region_class rf_region_class_of(const rf_region *region, bool is_sampled)
{
    rf_span name = rf_span_of(region->name);
    bool is_tau_sample = rf_span_skip(&name, "[SAMPLE] ");

    if (starts_with_any(name, LIST("[CONTEXT] ", "[SUMMARY] ", "[UNWIND] "))) {
        return (rf_region_class){.is_system = true, .is_kernel = true};
    }
    bool is_frame = is_sampled || is_tau_sample || strcmp(region->group, "SAMPLING") == 0;
    rf_region_class class = is_frame ? class_of_frame(region, name) : class_of_timer(region);

    /* Compilers make a function of each parallel region's body. */
    if (class.activity == RF_ACTIVITY_USEFUL &&
        contains_any(name, LIST("omp_fn.", ".omp_outlined", "$omp$parallel"))) {
        class.is_openmp = true;
        class.is_parallel = true;
    }
    class.is_frame = is_frame;
    class.is_tau_sample = is_tau_sample;
    return class;
}
