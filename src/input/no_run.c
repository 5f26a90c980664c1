#include "input/no_run.h"

#include "base/text.h"
#include "io/path.h"

#include <glob.h>
#include <stdlib.h>

/* An error must come soon, even in a directory of very many others. */
enum { MAX_SUBDIRECTORIES = 200 };

#define EVENT_FILES "[0-9]*.evt"

/* The caller calls globfree(). */
static glob_t find_below(const char *directory, const char *names)
{
    char *escaped = rf_path_escape_wildcards(directory);
    char *pattern = rf_path_join(escaped, names);
    glob_t found = {0};

    glob(pattern, 0, NULL, &found);
    free(pattern);
    free(escaped);
    return found;
}

/* OTF2 fills the folder NAME as the run goes, and writes NAME.def and NAME.otf2 at its end. */
static bool explain_event_file(const char *path, rf_error *error)
{
    char *folder = rf_path_directory(path);
    char *resolved = rf_path_base(folder)[0] == '.' ? realpath(folder, NULL) : NULL;
    const char *stem = resolved ? resolved : folder;
    char *anchor = rf_text_format("%s.otf2", stem);
    char *definitions = rf_text_format("%s.def", stem);

    if (rf_path_exists(anchor)) {
        rf_error_set(error, RF_FAILED, "%s: is only a part of an OTF2 archive; name %s", folder,
                     anchor);
    } else if (rf_path_bytes(definitions) > 0) {
        rf_error_set(error, RF_FAILED,
                     "%s: is missing, and the OTF2 events in %s cannot be read without it; copy "
                     "the archive again",
                     anchor, folder);
    } else {
        rf_error_set(error, RF_FAILED,
                     "%s: holds OTF2 events but no definitions, so nothing can be read: the run "
                     "was killed before it wrote them, or has not ended; let it run to its end",
                     folder);
    }
    free(definitions);
    free(anchor);
    free(resolved);
    free(folder);
    return false;
}

static bool check_event_files(const char *directory, const char *names, rf_error *error)
{
    glob_t found = find_below(directory, names);
    bool ok = found.gl_pathc == 0 || explain_event_file(found.gl_pathv[0], error);

    globfree(&found);
    return ok;
}

bool rf_no_run_check_otf2(const char *path, rf_error *error)
{
    if (rf_path_is_directory(path)) {
        return check_event_files(path, EVENT_FILES, error);
    }
    rf_span name = rf_span_of(rf_path_base(path));

    return !rf_is_digit(name.start[0]) || !rf_span_ends_with(name, ".evt") ||
           explain_event_file(path, error);
}

static bool check_subdirectories(const char *directory, const glob_t *below, rf_run_test *holds_run,
                                 void *state, rf_error *error)
{
    const char *runs[2];
    size_t count = 0;

    for (size_t i = 0; count < 2 && i < below->gl_pathc && i < MAX_SUBDIRECTORIES; i++) {
        if (holds_run(state, below->gl_pathv[i])) {
            runs[count++] = below->gl_pathv[i];
        }
    }
    if (count == 2) {
        return rf_fail(error,
                       "%s: holds nothing to read itself, but subdirectories such as %s and "
                       "%s do; name one, or use 'rankfold run' for many runs",
                       directory, runs[0], runs[1]);
    }
    return count == 0 ||
           rf_fail(error, "%s: holds nothing to read itself, but %s does; name that directory",
                   directory, runs[0]);
}

bool rf_no_run_check_below(const char *directory, rf_run_test *holds_run, void *state,
                           rf_error *error)
{
    glob_t below = find_below(directory, "*/");

    for (size_t i = 0; i < below.gl_pathc; i++) {
        below.gl_pathv[i][strlen(below.gl_pathv[i]) - 1] = '\0'; /* the slash */
    }
    bool ok = rf_no_run_check_otf2(directory, error) &&
              check_subdirectories(directory, &below, holds_run, state, error);

    for (size_t i = 0; ok && i < below.gl_pathc && i < MAX_SUBDIRECTORIES; i++) {
        ok = check_event_files(below.gl_pathv[i], EVENT_FILES, error) &&
             check_event_files(below.gl_pathv[i], "traces/" EVENT_FILES, error);
    }
    globfree(&below);
    return ok;
}
