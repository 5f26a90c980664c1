#include "tau_common.h"

#include <inttypes.h>

#include "support.h"

enum source { HOST, PROCESS_ID, START_TIME, ON_IF_TRACING, ON_IF_PROFILING };

static const struct {
    const char *key;
    enum source source;
} VARYING[] = {
    {"Hostname", HOST},
    {"MPI Processor Name", HOST},
    {"Node Name", HOST},
    {"Starting Timestamp", START_TIME},
    {"Timestamp", START_TIME},
    {"pid", PROCESS_ID},
    {"tid", PROCESS_ID},
    {"TAU_CALLPATH", ON_IF_PROFILING},
    {"TAU_PROFILE", ON_IF_PROFILING},
    {"TAU_TRACE", ON_IF_TRACING},
};

static const struct tau_attribute FIXED[] = {
    {"CPU Cores", "8"},
    {"CPU MHz", "2450.000"},
    {"CPU Type", "AMD EPYC"},
    {"CPU Vendor", "AuthenticAMD"},
    {"CPUs Allowed", "ff"},
    {"CPUs Allowed List", "0-7"},
    {"CWD", "/scratch/run"},
    {"Cache Size", "512 KB"},
    {"Command Line", "./simulate"},
    {"Executable", "./simulate"},
    {"Local Time", "2023-11-14T22:13:20+00:00"},
    {"Memories Allowed", "1"},
    {"Memories Allowed List", "0"},
    {"Memory Size", "67108864 kB"},
    {"OS Machine", "x86_64"},
    {"OS Name", "Linux"},
    {"OS Release", "6.1.0"},
    {"OS Version", "#1 SMP"},
    {"TAU Architecture", "default"},
    {"TAU Config", " -mpi -pthread"},
    {"TAU Makefile", "Makefile.tau-mpi-pthread"},
    {"TAU Version", "2.33"},
    {"TAU_BFD_LOOKUP", "on"},
    {"TAU_CALLPATH_DEPTH", "1000000"},
    {"TAU_CALLSITE_DEPTH", "1"},
    {"TAU_COMM_MATRIX", "off"},
    {"TAU_COMPENSATE", "off"},
    {"TAU_CUDA_BINARY_EXE", ""},
    {"TAU_CUPTI_API", "runtime"},
    {"TAU_CUPTI_PC", "off"},
    {"TAU_CURRENT_TIMER_EXIT_PARAMS", "off"},
    {"TAU_EBS_KEEP_UNRESOLVED_ADDR", "off"},
    {"TAU_ENABLE_THREAD_CONTEXT", "off"},
    {"TAU_IBM_BG_HWP_COUNTERS", "off"},
    {"TAU_MEASURE_TAU", "off"},
    {"TAU_MEMDBG_PROTECT_ABOVE", "off"},
    {"TAU_MEMDBG_PROTECT_BELOW", "off"},
    {"TAU_MEMDBG_PROTECT_FREE", "off"},
    {"TAU_MEMMGR_MAX_BLOCKS", "64"},
    {"TAU_OPENMP_RUNTIME", "on"},
    {"TAU_OPENMP_RUNTIME_EVENTS", "on"},
    {"TAU_OPENMP_RUNTIME_STATES", "off"},
    {"TAU_OUTPUT_CUDA_CSV", "off"},
    {"TAU_PAPI_MULTIPLEXING", "off"},
    {"TAU_PROFILE_FORMAT", "profile"},
    {"TAU_RECYCLE_THREADS", "off"},
    {"TAU_REGION_ADDRESSES", "off"},
    {"TAU_SAMPLING", "off"},
    {"TAU_SHOW_MEMORY_FUNCTIONS", "off"},
    {"TAU_SIGNALS_GDB", "off"},
    {"TAU_THROTTLE", "off"},
    {"TAU_THROTTLE_NUMCALLS", "100000"},
    {"TAU_THROTTLE_PERCALL", "10"},
    {"TAU_TRACE_FORMAT", "tau"},
    {"TAU_TRACK_CUDA_CDP", "off"},
    {"TAU_TRACK_CUDA_ENV", "off"},
    {"TAU_TRACK_CUDA_INSTRUCTIONS", ""},
    {"TAU_TRACK_CUDA_SASS", "off"},
    {"TAU_TRACK_HEADROOM", "off"},
    {"TAU_TRACK_HEAP", "off"},
    {"TAU_TRACK_IO_PARAMS", "off"},
    {"TAU_TRACK_MEMORY_FOOTPRINT", "off"},
    {"TAU_TRACK_MEMORY_LEAKS", "off"},
    {"TAU_TRACK_MESSAGE", "on"},
    {"TAU_TRACK_SIGNALS", "off"},
    {"TAU_TRACK_UNIFIED_MEMORY", "off"},
    {"TAU_VERBOSE_RANK", "-1"},
    {"UTC Time", "2023-11-14T22:13:20Z"},
};

struct tau_timer tau_timer(const struct program *program, uint32_t region)
{
    if (region == REGION_PROCESS) {
        return (struct tau_timer){".TAU application", "", "TAU_UTILITY"};
    }
    if (region_is_mpi(region)) {
        return (struct tau_timer){program->region_names[region], "()  ", "MPI"};
    }
    return (struct tau_timer){program->region_names[region], "", "TAU_USER"};
}

uint32_t tau_attribute_count(void)
{
    return COUNT_OF(VARYING) + COUNT_OF(FIXED);
}

struct tau_attribute tau_attribute(uint32_t index, uint32_t rank, bool tracing)
{
    if (index >= COUNT_OF(VARYING)) {
        return FIXED[index - COUNT_OF(VARYING)];
    }
    struct tau_attribute attribute = {.key = VARYING[index].key};
    char *value = attribute.value;
    size_t room = sizeof attribute.value;
    switch (VARYING[index].source) {
    case HOST:
        snprintf(value, room, HOST_NAME_FORMAT, rank / RANKS_PER_HOST);
        break;
    case PROCESS_ID:
        snprintf(value, room, "%" PRIu32, 4000 + rank);
        break;
    case START_TIME:
        snprintf(value, room, "%" PRIu64, START_SECONDS * 1000000 - rank);
        break;
    case ON_IF_TRACING:
        snprintf(value, room, "%s", tracing ? "on" : "off");
        break;
    case ON_IF_PROFILING:
        snprintf(value, room, "%s", tracing ? "off" : "on");
        break;
    }
    return attribute;
}
