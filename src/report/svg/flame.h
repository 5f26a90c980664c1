/* Flame graphs and icicles as SVG files. Nothing here communicates. */
#ifndef RF_REPORT_SVG_FLAME_H
#define RF_REPORT_SVG_FLAME_H

#include "model/comparison.h"
#include "report/markup.h"

typedef struct {
    const char *title;
    const char *subtitle; /* what the widths mean */
    const char *caveats;  /* lines to print below it; may be NULL */
    const char *unit;
    bool is_icicle;        /* the roots are at the top */
    bool includes_private; /* otherwise the paths in names lose their directories */
    const rf_regions *regions;
    const rf_tree *tree;

    /* Exclusive values by node; NaN is nothing. With `before`, colours show the change. */
    const double *values;
    const double *before;
} rf_flame;

/* `path` is an empty file, such as the temporary of an rf_target. */
bool rf_flame_write(const rf_flame *flame, const char *path, rf_error *error);

/* The same for one metric of a run, on the first process. */
bool rf_flame_write_run(const rf_summary *summary, size_t metric, rf_picture_style style,
                        const char *path, rf_error *error);

/* The differential flame graph. */
bool rf_flame_write_comparison(const rf_comparison *comparison, rf_picture_style style,
                               const char *path, rf_error *error);

#endif
