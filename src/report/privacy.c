#include "report/privacy.h"

#include "analysis/replay/replay.h"
#include "base/number.h"
#include "io/path.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

/* A word ends at any of these, and a path at a closer. Directories may have the rest in a name. */
#define CLOSERS ")]}>\"'`;|\n"
#define SEPARATORS " \t([{<,=:@" CLOSERS

/* Stands for the middle of a text that was too long. */
#define ELLIPSIS "..."

enum { MAX_WORDS_IN_DIRECTORY_NAME = 4 };

static bool is_among_in_any_case(rf_span word, const char *const *list)
{
    for (; *list; list++) {
        if (strlen(*list) == word.length && strncasecmp(word.start, *list, word.length) == 0) {
            return true;
        }
    }
    return false;
}

static rf_span after_last(rf_span text, const char *mark)
{
    const char *found = rf_span_find_last(text, mark);

    return found ? rf_span_between(found + strlen(mark), rf_span_end(text)) : text;
}

/* Java's and Go's functions have slashes and dots too, so not just any extension will do. */
static bool names_a_file(rf_span word)
{
    static const char *const extensions[] = {
        "c",   "cc",  "cpp", "cxx", "c++", "h",   "hh",  "hpp", "hxx", "inl",  "inc", "tcc",  "cu",
        "cuh", "hip", "cl",  "f",   "for", "f77", "f90", "f95", "f03", "f08",  "s",   "py",   "pyx",
        "jl",  "r",   "rs",  "go",  "js",  "ts",  "rb",  "lua", "php", "java", "so",  "exe",  "x",
        "o",   "out", "sh",  "txt", "log", "h5",  "xml", "edf", "trc", "evt",  "def", "json", NULL};
    rf_span name = after_last(word, "/");
    rf_span extension = after_last(name, ".");

    return rf_span_find(name, ".so.") ||
           (extension.length < name.length && is_among_in_any_case(extension, extensions));
}

static size_t count_slashes(rf_span word)
{
    size_t count = 0;

    for (size_t i = 0; i < word.length; i++) {
        count += word.start[i] == '/';
    }
    return count;
}

/* A slash alone proves nothing, as in "MB/s" or "cpu/cycles/". */
static bool starts_path(rf_span word)
{
    size_t slashes = count_slashes(word);

    if (word.length > 0 && word.start[0] == '/') {
        return slashes > 1 && strspn(word.start, "/*") < word.length;
    }
    return slashes > 0 &&
           (word.start[0] == '~' || rf_span_starts_with(word, "./") ||
            rf_span_starts_with(word, "../") || rf_span_find(word, ELLIPSIS) || names_a_file(word));
}

static rf_span word_at(const char *at)
{
    return (rf_span){at, strcspn(at, SEPARATORS)};
}

/* Takes in the words that follow, as long as they look like more of a path that has blanks. */
static rf_span extend_path(rf_span path)
{
    const char *at = rf_span_end(path);
    bool has_blank = false;

    for (int skipped = 0; skipped < MAX_WORDS_IN_DIRECTORY_NAME && !names_a_file(path); skipped++) {
        if (!*at || strchr(CLOSERS, *at) || at[1] == '/') {
            break;
        }
        rf_span word = word_at(at + 1);
        size_t slashes = count_slashes(word);

        has_blank |= rf_is_blank(*at);
        at = rf_span_end(word);
        if (slashes > 1 || (slashes == 1 && (!has_blank || names_a_file(word)))) {
            path = rf_span_between(path.start, at);
            has_blank = false;
            skipped = -1;
        }
    }
    return path;
}

static void print_last_part(rf_span path, rf_buffer *out)
{
    static const char *const homes[] = {"home", "homes", "users", NULL};

    while (path.length > 1 && rf_span_ends_with(path, "/")) {
        path.length--;
    }
    rf_span name = after_last(path, "/");

    if (name.length < path.length) {
        const char *cut = rf_span_find(name, ELLIPSIS);

        if (is_among_in_any_case(after_last(rf_span_between(path.start, name.start - 1), "/"),
                                 homes) &&
            !names_a_file(name)) {
            name = rf_span_of("~");
        } else if (cut) {
            name = rf_span_between(cut, rf_span_end(name));
        }
    }
    rf_buffer_append(out, name.start, name.length);
}

void rf_privacy_print_path(const char *path, rf_buffer *out)
{
    print_last_part(after_last(rf_span_of(path), "\\"), out);
}

static bool has_drive(const char *at)
{
    return isalpha((unsigned char)at[0]) && at[1] == ':' && at[2] == '\\';
}

/* A backslash alone proves nothing either, as in PHP's class names. */
static bool starts_windows_path(const char *at)
{
    rf_span word = word_at(at);
    const char *first = memchr(at, '\\', word.length);

    if (has_drive(at)) {
        return memchr(at + 3, '\\', strcspn(at + 3, CLOSERS)) || names_a_file(word_at(at + 2));
    }
    return first && (names_a_file(word) || rf_span_starts_with(word, "..\\") ||
                     (rf_span_starts_with(word, "\\\\") && isalpha((unsigned char)at[2])));
}

/* Takes the next `length` bytes, or the path that starts there if that is 0. Returns the length. */
static size_t print_windows_path(const char *at, size_t length, rf_buffer *out)
{
    size_t drive = has_drive(at) ? 2 : 0;
    char *copy = rf_span_copy((rf_span){at, length > 0 ? length : strnlen(at, PATH_MAX)});

    for (char *slash = copy; (slash = strchr(slash, '\\'));) {
        *slash = '/';
    }
    rf_span path = length > 0 ? rf_span_of(copy + drive) : extend_path(word_at(copy + drive));

    print_last_part(path, out);
    free(copy);
    return drive + path.length;
}

static void print_words(const char *text, bool is_code, rf_buffer *out)
{
    for (const char *at = text; *at;) {
        rf_span word = word_at(at);
        bool is_absolute = *at == '/' && isalpha((unsigned char)at[1]);

        /* TAU puts a source file between braces, whatever its name. */
        if (!is_code && at - text >= 2 && at[-2] == '[' && at[-1] == '{') {
            word.length = strcspn(at, "}");
            if (memchr(at, '\\', word.length)) {
                print_windows_path(at, word.length, out);
            } else {
                print_last_part(word, out);
            }
        } else if (!is_code && starts_windows_path(at)) {
            word.length = print_windows_path(at, 0, out);
        } else if ((!is_code || is_absolute) && starts_path(word)) {
            word = extend_path(word);
            rf_buffer_append_text(out, is_code ? ELLIPSIS "/" : "");
            print_last_part(word, out);
        } else {
            rf_buffer_append(out, word.start, word.length);
        }
        at = rf_span_end(word);
        if (*at) {
            rf_buffer_append(out, at++, 1);
        }
    }
}

void rf_privacy_print_text(const char *text, rf_buffer *out)
{
    print_words(text, false, out);
}

void rf_privacy_print_code(const char *code, rf_buffer *out)
{
    print_words(code, true, out);
}

static bool is_number_or_switch(const char *value)
{
    double number;

    return rf_number_parse_real(rf_span_of(value), &number) ||
           rf_text_is_among(value, (const char *const[]){"on", "off", NULL});
}

static bool is_repair(const char *key)
{
    for (int repair = 0; repair < RF_REPAIR_COUNT; repair++) {
        if (strcmp(key, rf_repair_name((rf_repair)repair)) == 0) {
            return true;
        }
    }
    return false;
}

bool rf_privacy_allows(rf_setting setting)
{
    /* clang-format off */
    static const char *const keys[] = {
        /* The machine. */
        "CPU Cores", "CPU MHz", "CPU Type", "CPU Vendor", "CPUs Allowed", "CPUs Allowed List",
        "Cache Size", "Memories Allowed", "Memories Allowed List", "Memory Size", "Hostname", "host",
        "OS Machine", "OS Name", "OS Release", "arch", "cpudesc", "cputype", "processor", "mhz",
        "max_cpu_rate_mhz",
        /* The run. */
        "Local Time", "UTC Time", "Timestamp", "Starting Timestamp", "Ending Timestamp",
        "captured on", "commit", "ranks", "threads", "repeat", "exit_status", "signal",
        /* The measurement. */
        "tool", "collector", "Metric Name", "sampled event", "not_counted", "counted_on",
        "TAU Version", "TAU Architecture", "TAU_PROFILE_FORMAT", "TAU_TRACE_FORMAT",
        "TAU_EBS_SOURCE", "perf version", "papi_version", NULL};
    /* clang-format on */
    rf_span key = rf_span_of(setting.key);
    bool is_tool_setting = rf_span_starts_with(key, "TAU_") || rf_span_starts_with(key, "tau.") ||
                           rf_span_starts_with(key, "perf.") ||
                           rf_span_ends_with(key, " per sample");

    return is_among_in_any_case(key, keys) || is_repair(setting.key) ||
           (is_tool_setting && is_number_or_switch(setting.value));
}

/* A run that was made in a home directory is named after its user. */
static char *name_without_user(const char *path, const char *recorded_user)
{
    const char *home = getenv("HOME");
    const char *users[] = {recorded_user, getenv("USER"), home ? rf_path_base(home) : NULL, "~"};
    rf_buffer name = {0};

    rf_privacy_print_path(path, &name);
    for (size_t i = 0; i < RF_COUNT_OF(users); i++) {
        if (users[i] && strcmp(rf_buffer_text(&name), users[i]) == 0) {
            name.length = 0;
            rf_buffer_append_text(&name, "run");
        }
    }
    return rf_buffer_take_text(&name);
}

char *rf_privacy_run_title(const rf_profile *profile, rf_picture_style style)
{
    const char *collector = rf_metadata_get(&profile->metadata, "collector");
    rf_span rest = rf_span_of(profile->run_name);

    if (style.title || style.includes_private) {
        return rf_text_copy(style.title ? style.title : profile->run_name);
    }
    /* A profile that was imported from Perun is named by its collector and its command line. */
    if (*collector && rf_span_skip(&rest, collector) && rf_span_skip(&rest, " ")) {
        return rf_text_copy(collector);
    }
    return name_without_user(profile->run_name, rf_metadata_get(&profile->metadata, "username"));
}

void rf_privacy_rename_runs(rf_series *series)
{
    rf_strings names = {0};

    for (size_t i = 0; i < series->run_count; i++) {
        char *name = name_without_user(series->runs[i].name, NULL);

        series->runs[i].name = rf_strings_keep_text(&series->strings, name);
        rf_strings_add(&names, rf_span_of(name));
        free(name);
    }
    for (size_t i = 0; names.count < series->run_count && i < series->run_count; i++) {
        char *name = rf_text_format("%s #%zu", series->runs[i].name, i + 1);

        series->runs[i].name = rf_strings_keep_text(&series->strings, name);
        free(name);
    }
    rf_strings_release(&names);
}
