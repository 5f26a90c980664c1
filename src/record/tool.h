/* What `record` needs to know of a measuring tool. A new one is one of these and a row in tools.c.
 */
#ifndef RF_RECORD_TOOL_H
#define RF_RECORD_TOOL_H

#include "record/child.h"

/* One rank's part in one run. All paths are absolute, as the command may change directory. */
typedef struct {
    const char *const *command; /* ends in NULL */
    const rf_metadata *options;
    int32_t rank;
    bool is_launched;      /* by mpirun or srun */
    const char *directory; /* of the run */
    const char *scratch;   /* an empty directory of this rank's own, removed afterwards */
    const char *product;   /* in `scratch`: becomes the rank's output, if it is there at the end */
} rf_take;

typedef struct {
    const char *name;
    const char *description;
    const char *program;        /* that must be installed; may be NULL */
    const char *package;        /* where it comes from */
    const char *output_format;  /* the file's extension; NULL if the tool names its own files */
    const char *const *options; /* those that it takes; ends in NULL */
    const char *remedy;         /* for when it measured nothing */

    /* Runs the command under the tool. On entry, `child` has only its environment. */
    bool (*run)(const rf_take *take, rf_child *child, rf_ending *ending, rf_error *error);

    /* For a tool that names its own files: a pattern for the rank's. The caller frees it. */
    char *(*own_files)(int32_t rank);

    /* Whether the data of all ranks is in the files of rank 0. May be NULL. */
    bool (*is_merged_on_rank_0)(const rf_take *take);

    bool takes_samples; /* so a short run may leave an empty file */

    /*
     * The tool is called many times in one directory, and the calls are numbered as they end. A
     * call that measures nothing is no error.
     */
    bool is_called_many_times;
} rf_tool;

/* Ends in NULL. */
extern const rf_tool *const rf_tools[];

extern const rf_tool rf_tool_time;
extern const rf_tool rf_tool_llvm_stats;

/* The option's last value, or `otherwise`. A switch has the value "". */
const char *rf_tool_option(const rf_take *take, const char *name, const char *otherwise);

bool rf_tool_has_content(const char *path);

#endif
