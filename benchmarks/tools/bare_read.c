/* bare-read PATH...: reads every file and does nothing with it. On one core, no reader that
 * calls read() can be faster. */
#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, BUFFER_BYTES = 256 << 10, OPEN_DIRECTORIES = 16 };

/* The kernel copies several times more slowly into a buffer that is off a page boundary. */
static _Alignas(PAGE_BYTES) char buffer[BUFFER_BYTES];

/* nftw passes no context to its callback. */
static uint64_t total_files;
static uint64_t total_bytes;

static void read_file(const char *path)
{
    int file = open(path, O_RDONLY);
    if (file < 0) {
        err(EXIT_FAILURE, "cannot open %s", path);
    }
    ssize_t bytes;
    while ((bytes = read(file, buffer, sizeof buffer)) > 0) {
        total_bytes += (uint64_t)bytes;
    }
    if (bytes < 0) {
        err(EXIT_FAILURE, "cannot read %s", path);
    }
    close(file);
    total_files++;
}

static int visit(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)position;
    if (type != FTW_F && type != FTW_D) {
        errx(EXIT_FAILURE, "cannot read %s", path);
    }
    if (S_ISREG(status->st_mode)) {
        read_file(path);
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: bare-read PATH...\n", stderr);
        return 2;
    }
    for (int i = 1; i < argc; i++) {
        if (nftw(argv[i], visit, OPEN_DIRECTORIES, 0) != 0) {
            err(EXIT_FAILURE, "cannot read %s", argv[i]);
        }
    }
    printf("%" PRIu64 " files, %" PRIu64 " bytes\n", total_files, total_bytes);
    return EXIT_SUCCESS;
}
