#include "analysis/select/patterns.h"

#include "base/memory.h"
#include "io/path.h"

#include <fnmatch.h>

/* A whole name fits as it is, since many hold brackets. TAU's MPI_Send() also fits MPI_Send. */
static bool fits(const char *pattern, const char *name)
{
    rf_span rest = rf_span_of(name);

    return (rf_span_skip(&rest, pattern) && (rest.length == 0 || *rest.start == '(')) ||
           fnmatch(pattern, name, 0) == 0;
}

/* Sampled frames of the kernel or of a library have nothing in common but their binary. */
static bool fits_region(const char *pattern, const rf_region *region)
{
    rf_span rest = rf_span_of(pattern);

    return fits(pattern, region->name) ||
           (*region->module && rf_span_skip(&rest, "module:") &&
            (fits(rest.start, region->module) || fits(rest.start, rf_path_base(region->module))));
}

/* Returns whether the pattern fits any region. */
static bool mark_one(const char *pattern, const rf_regions *regions, bool *marks)
{
    bool fits_any = false;

    for (size_t region = 0; region < regions->count; region++) {
        if (fits_region(pattern, &regions->items[region])) {
            marks[region] = true;
            fits_any = true;
        }
    }
    return fits_any;
}

/* The commas between the brackets of a signature separate nothing. */
static size_t length_of_item(const char *list)
{
    size_t length = 0;

    for (int depth = 0; list[length] && (list[length] != ',' || depth > 0); length++) {
        depth += (strchr("(<[{", list[length]) != NULL) - (strchr(")>]}", list[length]) != NULL);
    }
    return length;
}

static void mark_list(const char *list, const rf_regions *regions, bool *marks, rf_log *log)
{
    while (*list) {
        size_t length = length_of_item(list);
        char *pattern = rf_span_copy(rf_span_trim((rf_span){list, length}));

        if (*pattern && !mark_one(pattern, regions, marks)) {
            rf_warn(log, "no region fits '%s'; a * stands for any text", pattern);
        }
        free(pattern);
        list += length + (list[length] == ',');
    }
}

bool *rf_patterns_mark(rf_patterns patterns, const rf_regions *regions, rf_log *log)
{
    bool *marks = patterns.count > 0 ? rf_allocate_zeroed(regions->count, sizeof *marks) : NULL;

    for (size_t i = 0; i < patterns.count; i++) {
        if (!mark_one(patterns.items[i], regions, marks)) {
            mark_list(patterns.items[i], regions, marks, log);
        }
    }
    return marks;
}

bool *rf_patterns_mark_dropped(rf_patterns include, rf_patterns exclude, const rf_regions *regions,
                               rf_log *log)
{
    bool *dropped = rf_patterns_mark(include, regions, log);
    bool *excluded = rf_patterns_mark(exclude, regions, log);

    if (!dropped) {
        return excluded;
    }
    for (size_t region = 0; region < regions->count; region++) {
        dropped[region] = !dropped[region] || (excluded && excluded[region]);
    }
    free(excluded);
    return dropped;
}

bool rf_patterns_fit_any(rf_patterns patterns, const rf_regions *regions)
{
    bool *marks = rf_patterns_mark(patterns, regions, NULL);
    bool fits_any = false;

    for (size_t region = 0; marks && region < regions->count; region++) {
        fits_any |= marks[region];
    }
    free(marks);
    return fits_any;
}

/* Tools add parameters and source lines to a name, so one that holds the word comes first. */
const char *rf_patterns_nearest_name(const rf_regions *regions, const char *word)
{
    const char **names = rf_allocate(regions->count, sizeof *names);
    const char *nearest = NULL;

    for (size_t i = 0; i < regions->count; i++) {
        names[i] = regions->items[i].name;
        if (strstr(names[i], word) && (!nearest || strlen(names[i]) < strlen(nearest))) {
            nearest = names[i];
        }
    }
    nearest = nearest ? nearest : rf_text_nearest(word, names, regions->count);
    free(names);
    return nearest;
}
