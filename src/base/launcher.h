/* What a launcher such as mpirun or srun has told this process through its environment. */
#ifndef RF_BASE_LAUNCHER_H
#define RF_BASE_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is a process that no launcher started. */
typedef struct {
    bool is_launched;
    bool can_join; /* the launcher offers what MPI needs to connect its tasks */
    int32_t rank;
    int32_t count;     /* of all tasks, or 0 if the launcher does not say */
    int32_t min_count; /* there are at least this many */
} rf_launcher;

/* A command that is typed into an interactive `srun --pty` shell is not a task of that step. */
rf_launcher rf_launcher_find(void);

#endif
