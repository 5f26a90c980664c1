/* The tools that start the command themselves, or that it links. */
#include "record/tool.h"

#include "base/ranges.h"
#include "io/path.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PERF_REMEDY                                                                         \
    "check --events against 'perf list', and that kernel.perf_event_paranoid is 2 or less " \
    "(sysctl), or ask for CAP_PERFMON"

const char *rf_tool_option(const rf_take *take, const char *name, const char *otherwise)
{
    const char *value = rf_metadata_last(take->options, name);

    return value ? value : otherwise;
}

bool rf_tool_has_content(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_size > 0;
}

static void add_if_given(const rf_take *take, const char *option, const char *flag, rf_words *words)
{
    const char *value = rf_tool_option(take, option, NULL);

    if (value) {
        rf_words_add(words, "%s%s", flag, value);
    }
}

/* `separator` ends the tool's own arguments, and may be NULL. */
static bool run_wrapped(const rf_take *take, const char *separator, rf_child *child,
                        rf_ending *ending, rf_error *error)
{
    for (size_t i = 0; i < take->options->count; i++) {
        if (strcmp(take->options->items[i].key, "tool-argument") == 0) {
            rf_words_add(&child->words, "%s", take->options->items[i].value);
        }
    }
    rf_words_add_all(&child->words, WORDS(separator));
    rf_words_add_all(&child->words, take->command);
    child->is_wrapper = true;
    return rf_child_run(child, ending, error);
}

/* Makes the product from a tool's own files. If that program fails, there is none. */
static bool convert(const rf_take *take, const char *const *words, rf_error *error)
{
    rf_file out = {0};
    rf_child child = {.out = &out};
    rf_ending ending;

    rf_words_add_all(&child.words, words);
    bool ok = rf_file_open_for_writing(&out, take->product, error) &&
              rf_child_run(&child, &ending, error) && rf_file_finish(&out, error);

    if (!ok || ending.exit_status != 0) {
        remove(take->product);
    }
    rf_file_close(&out);
    rf_child_release(&child);
    return ok;
}

static bool run_perf(const rf_take *take, rf_child *child, rf_ending *ending, rf_error *error)
{
    const char *call_graph = rf_tool_option(take, "call-graph", "fp");
    char *data = rf_path_join(take->scratch, "perf.data");

    rf_words_add_all(&child->words, WORDS("perf", "record", "--quiet", "--no-buildid-cache", "-o",
                                          data, "-e", rf_tool_option(take, "events", "cpu-clock"),
                                          "-F", rf_tool_option(take, "frequency", "499")));
    if (strcmp(call_graph, "none") != 0) {
        rf_words_add_all(&child->words, WORDS("--call-graph", call_graph));
    }
    bool ok =
        run_wrapped(take, "--", child, ending, error) &&
        (!rf_tool_has_content(data) || convert(take, WORDS("perf", "script", "-i", data), error));

    free(data);
    return ok;
}

static bool run_perf_stat(const rf_take *take, rf_child *child, rf_ending *ending, rf_error *error)
{
    /* perf writes its first line even if it then counts nothing. */
    enum { LONGEST_DATE_LINE = 64 };
    struct stat status;

    rf_words_add_all(&child->words, WORDS("perf", "stat", "-o", take->product));
    add_if_given(take, "events", "--event=", &child->words);
    bool ok = run_wrapped(take, "--", child, ending, error);

    if (stat(take->product, &status) == 0 && status.st_size <= LONGEST_DATE_LINE) {
        remove(take->product);
    }
    return ok;
}

/* Those that the launcher bound this rank to. */
static void print_own_cpus(rf_buffer *out)
{
    rf_ranges cpus = {0};
    cpu_set_t set;

    CPU_ZERO(&set);
    sched_getaffinity(0, sizeof set, &set);
    for (int32_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET((size_t)cpu, &set)) {
            rf_ranges_add(&cpus, cpu, cpu);
        }
    }
    rf_ranges_print(&cpus, CPU_SETSIZE, out);
    rf_ranges_release(&cpus);
}

static bool run_likwid(const rf_take *take, rf_child *child, rf_ending *ending, rf_error *error)
{
    rf_buffer cpus = {0};

    for (const char *const *word = take->command; *word; word++) {
        if (!**word || strpbrk(*word, " \t\n")) {
            return rf_fail(error,
                           "likwid-perfctr would split the argument '%s' at its blanks; put the "
                           "command in a script",
                           *word);
        }
    }
    print_own_cpus(&cpus);
    rf_words_add_all(&child->words,
                     WORDS("likwid-perfctr", "-C",
                           rf_tool_option(take, "cpus", rf_buffer_text(&cpus)), "-g",
                           rf_tool_option(take, "events", "CLOCK"), "-O", "-o", take->product));
    add_if_given(take, "markers", "-m", &child->words);
    rf_buffer_release(&cpus);
    return run_wrapped(take, NULL, child, ending, error);
}

/* PAPI renames an output folder that exists, and guesses ranks, so each rank gets its own. */
static bool run_papi(const rf_take *take, rf_child *child, rf_ending *ending, rf_error *error)
{
    char *folder = rf_path_join(take->scratch, "papi_hl_output");
    rf_listing files = {0};
    rf_error ignored;

    rf_words_add(&child->environment, "PAPI_OUTPUT_DIRECTORY=%s", take->scratch);
    add_if_given(take, "events", "PAPI_EVENTS=", &child->environment);
    rf_words_add_all(&child->words, take->command);
    bool ok = rf_child_run(child, ending, error);

    if (ok && rf_listing_read(&files, folder, &ignored) && files.count > 0) {
        char *from = rf_path_join(folder, files.names[0]);

        ok = files.count == 1
                 ? rename(from, take->product) == 0 || rf_fail_system(error, from, "rename")
                 : rf_fail(error,
                           "PAPI measured %zu processes under one record; put the launcher before "
                           "rankfold",
                           files.count);
        free(from);
    }
    rf_listing_release(&files);
    free(folder);
    return ok;
}

static bool run_oprofile(const rf_take *take, rf_child *child, rf_ending *ending, rf_error *error)
{
    bool has_call_graph = strcmp(rf_tool_option(take, "call-graph", "none"), "none") != 0;
    char *session = rf_text_format("--session-dir=%s", take->scratch);

    rf_words_add_all(&child->words, WORDS("operf", session, has_call_graph ? "--callgraph" : NULL));
    add_if_given(take, "events", "--events=", &child->words);
    bool ok = run_wrapped(take, NULL, child, ending, error) &&
              convert(take,
                      WORDS("opreport", session, "--xml", "--symbols", "--debug-info",
                            has_call_graph ? "--callgraph" : "--details"),
                      error);

    free(session);
    return ok;
}

static void set_tau_throttling(const char *setting, rf_words *environment)
{
    const char *comma = strchr(setting, ',');

    rf_words_add(environment, "TAU_THROTTLE=%d", strcmp(setting, "off") != 0);
    if (comma) {
        rf_words_add(environment, "TAU_THROTTLE_NUMCALLS=%.*s", (int)(comma - setting), setting);
        rf_words_add(environment, "TAU_THROTTLE_PERCALL=%s", comma + 1);
    }
}

static void set_tau_environment(const rf_take *take, rf_words *environment)
{
    const char *throttle = rf_tool_option(take, "throttle", NULL);
    bool traces = rf_tool_option(take, "trace", NULL) != NULL;

    rf_words_add(environment, "PROFILEDIR=%s", take->directory);
    rf_words_add(environment, "TRACEDIR=%s", take->directory);
    rf_words_add(environment, "TAU_PROFILE=%d", !traces);
    rf_words_add(environment, "TAU_TRACE=%d", traces);
    if (rf_tool_option(take, "callpath-depth", NULL)) {
        rf_words_add(environment, "TAU_CALLPATH=1");
    }
    add_if_given(take, "callpath-depth", "TAU_CALLPATH_DEPTH=", environment);
    add_if_given(take, "comm-matrix", "TAU_COMM_MATRIX=1", environment);
    add_if_given(take, "select-file", "TAU_SELECT_FILE=", environment);
    add_if_given(take, "metrics", "TAU_METRICS=", environment);
    if (throttle) {
        set_tau_throttling(throttle, environment);
    }
}

static bool run_tau(const rf_take *take, rf_child *child, rf_ending *ending, rf_error *error)
{
    const char *binding = rf_tool_option(take, "binding", take->is_launched ? "mpi" : "serial");

    set_tau_environment(take, &child->environment);
    if (strcasestr(binding, "serial")) {
        rf_words_add(&child->environment, "TAU_SET_NODE=%d", take->rank);
    }
    rf_words_add_all(&child->words, WORDS("tau_exec", "-T", binding));
    add_if_given(take, "sampling", "-ebs", &child->words);
    add_if_given(take, "io", "-io", &child->words);
    add_if_given(take, "memory", "-memory", &child->words);
    return run_wrapped(take, NULL, child, ending, error);
}

#define TAU_MERGED_FILES "tauprofile.xml,tauprofile.xml.gz,traces.otf2,traces.def,traces"

static char *tau_files(int32_t rank)
{
    return rf_text_format(
        "{{,MULTI__*/}profile.%d.*,snapshot.%d.*,tautrace.%d.*.trc,events.%d.edf%s}", rank, rank,
        rank, rank, rank == 0 ? "," TAU_MERGED_FILES : "");
}

/* Rank 0's files may not be visible on this node yet, and tau.conf can choose the format too. */
static bool is_tau_merged(const rf_take *take)
{
    bool traces = rf_tool_option(take, "trace", NULL) != NULL;
    const char *format = getenv(traces ? "TAU_TRACE_FORMAT" : "TAU_PROFILE_FORMAT");
    char *merged = rf_path_join(take->directory, traces ? "traces" : "tauprofile.xml");
    bool is_merged =
        (format && strcasecmp(format, traces ? "otf2" : "merged") == 0) || rf_path_exists(merged);

    free(merged);
    return is_merged;
}

static const rf_tool perf = {
    .name = "perf",
    .description = "sampled call stacks, with perf record",
    .program = "perf",
    .package = "linux-perf (Debian) or perf (RHEL, SUSE)",
    .output_format = "txt",
    .options = WORDS("events", "frequency", "call-graph", "tool-argument"),
    .remedy = PERF_REMEDY,
    .run = run_perf,
    .takes_samples = true,
};

static const rf_tool perf_stat = {
    .name = "perf-stat",
    .description = "counts for the whole program, with perf stat",
    .program = "perf",
    .package = "linux-perf (Debian) or perf (RHEL, SUSE)",
    .output_format = "txt",
    .options = WORDS("events", "tool-argument"),
    .remedy = PERF_REMEDY,
    .run = run_perf_stat,
};

static const rf_tool likwid = {
    .name = "likwid",
    .description = "a group of hardware counters, with likwid-perfctr",
    .program = "likwid-perfctr",
    .package = "likwid",
    .output_format = "csv",
    .options = WORDS("events", "cpus", "markers", "tool-argument"),
    .remedy = "check --events against 'likwid-perfctr -a'; likwid needs its access daemon or "
              "perf_event rights, and each rank CPUs of its own",
    .run = run_likwid,
};

static const rf_tool papi = {
    .name = "papi",
    .description = "the regions that a program marks with PAPI's high-level API",
    .output_format = "json",
    .options = WORDS("events"),
    .remedy = "the program must call PAPI_hl_region_begin(); check --events against "
              "papi_avail and papi_native_avail, and that kernel.perf_event_paranoid is 2 or less",
    .run = run_papi,
};

static const rf_tool oprofile = {
    .name = "oprofile",
    .description = "samples by symbol and line, with operf and opreport",
    .program = "operf",
    .package = "oprofile",
    .output_format = "xml",
    .options = WORDS("events", "call-graph", "tool-argument"),
    .remedy = "check --events against ophelp, and that kernel.perf_event_paranoid is 2 or less",
    .run = run_oprofile,
    .takes_samples = true,
};

static const rf_tool tau = {
    .name = "tau",
    .description = "TAU profiles or traces, with tau_exec",
    .program = "tau_exec",
    .package = "TAU",
    .options = WORDS("trace", "callpath-depth", "sampling", "metrics", "throttle", "io", "memory",
                     "comm-matrix", "select-file", "binding", "tool-argument"),
    .remedy = "the program must be linked dynamically and end normally, and TAU must be "
              "configured for --binding",
    .run = run_tau,
    .own_files = tau_files,
    .is_merged_on_rank_0 = is_tau_merged,
};

const rf_tool *const rf_tools[] = {
    &rf_tool_time, &perf, &perf_stat, &likwid, &papi, &oprofile, &tau, &rf_tool_llvm_stats, NULL,
};
