/* Memory and files for the generator. Nothing here returns an error: it prints one and exits. */
#ifndef GENERATE_SUPPORT_H
#define GENERATE_SUPPORT_H

#include <stddef.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory; the caller frees it. */
void *allocate(size_t count, size_t size);

/* A formatted string; the caller frees it. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Creates the directory, or accepts an empty one: older files would pass for part of the run. */
void prepare_directory(const char *path);

/* A new file that reaches the kernel in 1 MiB pieces. Write to `stream` without checking:
 * output_close reports any failure. */
struct output {
    FILE *stream;
    char *path;
    char *buffer;
};

struct output output_open(const char *directory, const char *name_format, ...)
    __attribute__((format(printf, 2, 3)));
void output_close(struct output *output);

#endif
