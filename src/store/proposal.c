#include "store/proposal.h"

#include "base/memory.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "base/words.h"
#include "io/file_buffer.h"
#include "io/path.h"

#include <sys/stat.h>

enum { DEEPEST_LEVEL = 3, MAX_DIRECTORIES = 2000, MAX_OF_A_KIND = 4 };

/* Paths are relative to the work tree, and begin with "./". */
typedef struct {
    const char *work_tree;
    rf_strings directories;
    rf_strings programs;
    rf_strings workloads;
} tree_scan;

static bool is_program(const char *path, const struct stat *status)
{
    rf_file_buffer start = {0};
    rf_error ignored;
    bool is_elf = status->st_mode & S_IXUSR && !strstr(rf_path_base(path), ".so") &&
                  rf_file_buffer_load_start(&start, path, 4, &ignored) &&
                  rf_span_is(start.bytes, "\177ELF");

    rf_file_buffer_release(&start);
    return is_elf;
}

static bool is_workload(const char *relative)
{
    static const char *const endings[] = {".in",       ".inp",  ".input", ".nml",
                                          ".namelist", ".deck", NULL};
    rf_span path = rf_span_of(relative);
    bool is_one = rf_span_find(path, "/workloads/") || rf_span_find(path, "/inputs/") ||
                  rf_span_ends_with_any(path, endings);

    /* Such as config.h.in and Makefile.in. */
    const char *name = rf_path_base(relative);
    bool is_template = rf_span_ends_with(path, ".in") &&
                       (strchr(name, '.') != strrchr(name, '.') || strstr(name, "akefile"));

    return is_one && !is_template;
}

static size_t level_of(const char *relative)
{
    size_t level = 0;

    for (; *relative; relative++) {
        level += *relative == '/';
    }
    return level;
}

static void look_at(tree_scan *found, const char *relative)
{
    char *path = rf_path_join(found->work_tree, relative);
    rf_strings *kind = NULL;
    struct stat status = {0};

    lstat(path, &status);
    if (S_ISDIR(status.st_mode) && level_of(relative) <= DEEPEST_LEVEL &&
        !strstr(relative, "/CMakeFiles")) {
        kind = &found->directories;
    } else if (S_ISREG(status.st_mode) && is_program(path, &status)) {
        kind = &found->programs;
    } else if (S_ISREG(status.st_mode) && is_workload(relative)) {
        kind = &found->workloads;
    }
    if (kind && kind->count < (kind == &found->directories ? MAX_DIRECTORIES : MAX_OF_A_KIND)) {
        rf_strings_add(kind, rf_span_of(relative));
    }
    free(path);
}

static void look_around(tree_scan *found)
{
    rf_strings_add(&found->directories, rf_span_of("."));
    for (size_t next = 0; next < found->directories.count; next++) {
        const char *directory = found->directories.items[next].start;
        char *path = rf_path_join(found->work_tree, directory);
        rf_listing listing;
        rf_error ignored;

        rf_listing_read(&listing, path, &ignored);
        for (size_t i = 0; i < listing.count; i++) {
            char *relative = rf_path_join(directory, listing.names[i]);

            if (listing.names[i][0] != '.') {
                look_at(found, relative);
            }
            free(relative);
        }
        rf_listing_release(&listing);
        free(path);
    }
}

static void print_recording(const char *program, const char *workload, rf_buffer *out)
{
    char *run = rf_text_format("runs/%s%s%s", rf_path_base(program), workload ? "-" : "",
                               workload ? rf_path_base(workload) : "");
    rf_buffer line = {0};

    rf_buffer_append_text(&line, "#   mpirun rankfold record --tool perf -o ");
    rf_words_quote_for_shell(run, &line);
    rf_buffer_append_text(&line, " -- ");
    rf_words_quote_for_shell(program, &line);
    if (workload) {
        rf_buffer_append_text(&line, " ");
        rf_words_quote_for_shell(workload, &line);
    }
    /* A line break in a file's name must not end the comment. */
    rf_utf8_append_printable(out, rf_buffer_span(&line));
    rf_buffer_append_text(out, "\n");
    rf_buffer_release(&line);
    free(run);
}

static void print_job(const tree_scan *found, rf_buffer *out)
{
    rf_buffer_append_text(
        out,
        "# Proposed by 'rankfold store init'. Record runs from the top of the work tree:\n#\n");
    for (size_t program = 0; program < RF_MAX(found->programs.count, 1); program++) {
        for (size_t workload = 0; workload < RF_MAX(found->workloads.count, 1); workload++) {
            print_recording(
                found->programs.count > 0 ? found->programs.items[program].start : "./PROGRAM",
                found->workloads.count > 0 ? found->workloads.items[workload].start : NULL, out);
        }
    }
    rf_buffer_append_text(out, "#\n# Then 'rankfold run " RF_STORE_FOLDER
                               "/job.yml' makes each run a pending result.\n"
                               "inputs: [../runs/*]\n"
                               "output: job-output\n"
                               "steps:\n"
                               "  - summarize: {pending: true}\n");
}

bool rf_proposal_make(rf_log *log, const rf_store *store, rf_error *error)
{
    char *path = rf_store_path(store, "job.yml");
    tree_scan found = {store->work_tree};
    rf_buffer job = {0};
    bool ok = true;

    if (!rf_path_exists(path)) {
        look_around(&found);
        print_job(&found, &job);
        ok = rf_store_save_durably(path, rf_buffer_span(&job), error);
        rf_note(ok ? log : NULL, "proposed %s for %zu program%s and %zu workload%s", path,
                found.programs.count, rf_plural(found.programs.count), found.workloads.count,
                rf_plural(found.workloads.count));
    }
    rf_strings_release(&found.directories);
    rf_strings_release(&found.programs);
    rf_strings_release(&found.workloads);
    rf_buffer_release(&job);
    free(path);
    return ok;
}
