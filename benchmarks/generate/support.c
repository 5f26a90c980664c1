#include "support.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A file cached from small writes reads back at half the speed, which would flatter the ratios. */
enum { PIECE_BYTES = 1 << 20 };

static void *require_memory(void *memory)
{
    if (memory == NULL) {
        errx(EXIT_FAILURE, "out of memory; ask for a smaller input");
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return require_memory(calloc(count > 0 ? count : 1, size));
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format, va_list values)
{
    char *text = NULL;
    return require_memory(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *format_text(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = format_list(format, values);
    va_end(values);
    return text;
}

void prepare_directory(const char *path)
{
    if (mkdir(path, 0777) != 0 && errno != EEXIST) {
        err(EXIT_FAILURE, "cannot create %s", path);
    }
    DIR *directory = opendir(path);
    if (directory == NULL) {
        err(EXIT_FAILURE, "cannot open %s", path);
    }
    for (struct dirent *entry = readdir(directory); entry != NULL; entry = readdir(directory)) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            errx(EXIT_FAILURE, "%s is not empty; remove it or name another directory", path);
        }
    }
    closedir(directory);
}

struct output output_open(const char *directory, const char *name_format, ...)
{
    va_list values;
    va_start(values, name_format);
    char *name = format_list(name_format, values);
    va_end(values);

    struct output output = {
        .path = format_text("%s/%s", directory, name),
        .buffer = require_memory(malloc(PIECE_BYTES)),
    };
    free(name);
    output.stream = fopen(output.path, "w");
    if (output.stream == NULL || setvbuf(output.stream, output.buffer, _IOFBF, PIECE_BYTES) != 0) {
        err(EXIT_FAILURE, "cannot create %s", output.path);
    }
    return output;
}

void output_close(struct output *output)
{
    if (ferror(output->stream) || fclose(output->stream) != 0) {
        err(EXIT_FAILURE, "cannot write %s", output->path);
    }
    free(output->buffer);
    free(output->path);
}
