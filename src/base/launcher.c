#include "base/launcher.h"

#include "base/memory.h"
#include "base/number.h"

#include <stdio.h>
#include <unistd.h>

/* The names of a launcher's variables. */
typedef struct {
    const char *marker; /* is set only in its tasks */
    const char *rank;
    const char *count;
    bool can_join;
    bool may_be_slurms; /* srun sets these, and so an interactive shell has them too */
} launcher_names;

/*
 * Launchers that run inside a Slurm step come first. SLURM_PROCID is no marker, since a batch
 * script has it too.
 */
static const launcher_names launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", true},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", true},
    {"MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE", true},
    {"FLUX_TASK_RANK", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", true},
    {"PALS_RANKID", "PALS_RANKID", "PMI_SIZE", true},
    {"PMI_RANK", "PMI_RANK", "PMI_SIZE", true, true},
    {"PMIX_RANK", "PMIX_RANK", "SLURM_STEP_NUM_TASKS", true, true},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", false, true},
};

/* Returns -1 unless the variable holds a number. */
static int32_t number_in(const char *name)
{
    const char *text = getenv(name);
    int32_t number;

    return text && rf_number_parse_index(rf_span_of(text), &number) ? number : -1;
}

static bool reads_no_terminal(pid_t process)
{
    char link[64];
    char target[64];

    snprintf(link, sizeof link, "/proc/%d/fd/0", process);
    ssize_t length = readlink(link, target, sizeof target);

    return length > 0 && !rf_span_starts_with((rf_span){target, (size_t)length}, "/dev/pts/");
}

/* A step that is started from such a shell inherits SLURM_PTY_PORT, but has no terminal. */
static bool is_in_interactive_shell(void)
{
    pid_t task = number_in("SLURM_TASK_PID");

    return getenv("SLURM_PTY_PORT") && task != getpid() && !reads_no_terminal(task);
}

rf_launcher rf_launcher_find(void)
{
    bool is_interactive = is_in_interactive_shell();

    for (size_t i = 0; i < RF_COUNT_OF(launchers); i++) {
        const launcher_names *names = &launchers[i];

        if (number_in(names->marker) >= 0 && !(names->may_be_slurms && is_interactive)) {
            int32_t rank = RF_MAX(number_in(names->rank), 0);
            int32_t count = RF_MAX(number_in(names->count), 0);
            /* PALS may tell only how many tasks there are on this node. */
            int32_t known = count > 0 ? count : number_in("PALS_LOCAL_SIZE");

            return (rf_launcher){true, names->can_join, rank, count,
                                 RF_MAX(known, rank < INT32_MAX ? rank + 1 : rank)};
        }
    }
    return (rf_launcher){0};
}
