/* rankfold's C API. What is here keeps working in every later release. */
#ifndef RANKFOLD_H
#define RANKFOLD_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.1.0". */
const char *rankfold_version(void);

/* Later releases only add members at the end, and take 0 or NULL to mean the default. */
typedef struct {
    size_t size;          /* set this to sizeof(rankfold_options) */
    const char *from;     /* as --from */
    const char *overhead; /* as --overhead */
    int clusters;         /* as --clusters */
    int strict;           /* as --strict */
    int force;            /* as --force */

    /* To work in parallel: the address of MPI_Comm_c2f(comm). All its processes must call. */
    const int *communicator;

    /* Called on the first process for each warning. */
    void (*on_warning)(const char *text, void *user_data);
    void *user_data;
} rankfold_options;

/*
 * Does what `rankfold summarize INPUT... -o OUTPUT` does, and returns its exit status.
 * On failure, writes the reason to `message`. `options` and `message` may be NULL.
 * Only one thread may be in the library at a time.
 */
int rankfold_summarize(const char *const *inputs, size_t input_count, const char *output,
                       const rankfold_options *options, char *message, size_t message_size);

#ifdef __cplusplus
}
#endif

#endif
