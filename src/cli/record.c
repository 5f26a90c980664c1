#include "cli/commands.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/words.h"
#include "cli/options.h"
#include "io/path.h"
#include "record/record.h"

#include <signal.h>

static const rf_option record_options[] = {
    {"tool", "TOOL", "what to measure with, from those below"},
    {"output", "DIR", "where all ranks leave their files", 'o', RF_VALUE_OUTPUT_PATH},
    {"force", NULL, "replace an earlier recording by this tool", 'f'},
    {"threads", "LIST", "make one run for each OMP_NUM_THREADS, as in 1,2,4"},
    {"repeat", "N", "make each run N times"},
    {"repeat-number", "N", "make only repeat N, for a loop or job array of your own"},
    {"launcher", "WORDS",
     "start each run through this, as in 'srun -n 8': for a series of MPI runs"},
    {RF_SET_OPTION, "KEY=VALUE", "add this to the configuration; may be repeated"},
    {"quiet", NULL, "print only warnings and errors", 'q'},
    {NULL},
};

static const rf_option tool_options[] = {
    {"events", "LIST", "what to sample or count; for likwid, a group"},
    {"frequency", "HZ", "perf: samples a second (499)"},
    {"call-graph", "MODE", "perf: fp (the default), dwarf, lbr or none; oprofile: fp or none"},
    {"cpus", "LIST", "likwid: the CPUs to pin to, instead of the rank's own"},
    {"markers", NULL, "likwid: measure the regions of its marker API"},
    {"trace", NULL, "tau: write traces instead of profiles"},
    {"callpath-depth", "N", "tau: keep call paths of up to N frames"},
    {"sampling", NULL, "tau: take samples as well"},
    {"metrics", "LIST", "tau: what to measure, as in TIME,PAPI_TOT_CYC"},
    {"throttle", "SETTING", "tau: on, off, or CALLS,MICROSECONDS"},
    {"io", NULL, "tau: track I/O"},
    {"memory", NULL, "tau: track allocations"},
    {"comm-matrix", NULL, "tau: record who sends to whom"},
    {"select-file", "FILE", "tau: the regions to include or exclude", 0, RF_VALUE_INPUT_PATH},
    {"binding", "LIST", "tau: its configuration, as in mpi,papi (mpi under a launcher, or serial)"},
    {"tool-argument", "WORD", "pass one more argument to the tool; may be repeated"},
    {NULL},
};

/* The request, with what it points to. */
typedef struct {
    rf_record_request request;
    int32_t *threads;
    rf_words launch;
    rf_metadata configuration;
    rf_strings strings;
} settings;

static void release(settings *parsed)
{
    free(parsed->threads);
    rf_words_release(&parsed->launch);
    rf_metadata_release(&parsed->configuration);
    rf_strings_release(&parsed->strings);
}

static const rf_tool *find_tool(const char *name, rf_error *error)
{
    rf_buffer names = {0};

    for (const rf_tool *const *tool = rf_tools; *tool; tool++) {
        if (name && strcmp((*tool)->name, name) == 0) {
            rf_buffer_release(&names);
            return *tool;
        }
        rf_buffer_print(&names, "%s%s", names.length > 0 ? ", " : "", (*tool)->name);
    }
    if (name) {
        rf_error_set(error, RF_WRONG_USAGE, "--tool cannot be '%s'; give one of %s", name,
                     rf_buffer_text(&names));
    } else {
        rf_error_set(error, RF_WRONG_USAGE, "no tool was given; name one of %s with --tool",
                     rf_buffer_text(&names));
    }
    rf_buffer_release(&names);
    return NULL;
}

static bool is_count(rf_span text, int32_t *count)
{
    return rf_number_parse_index(text, count) && *count > 0;
}

static bool parse_count(const rf_arguments *arguments, const char *name, int32_t *count,
                        rf_error *error)
{
    const char *text = rf_argument(arguments, name);

    return !text || is_count(rf_span_of(text), count) ||
           rf_fail_usage(error, "--%s cannot be '%s'; give a number from 1", name, text);
}

static bool parse_threads(const char *text, settings *parsed, rf_error *error)
{
    rf_span rest = rf_span_of(text);
    size_t count = 0;

    parsed->threads = rf_allocate(rest.length + 1, sizeof *parsed->threads);
    for (rf_span field; rf_span_next_field(&rest, ",", &field); count++) {
        bool ok = is_count(field, &parsed->threads[count]);

        for (size_t i = 0; ok && i < count; i++) {
            ok = parsed->threads[i] != parsed->threads[count];
        }
        if (!ok) {
            return rf_fail_usage(
                error, "--threads cannot be '%s'; give different numbers, as in 1,2,4", text);
        }
    }
    parsed->request.threads = parsed->threads;
    parsed->request.thread_count = count;
    return true;
}

static bool check_throttle(const char *text, rf_error *error)
{
    rf_span rest = rf_span_of(text ? text : "on");
    rf_span calls;
    int32_t number;

    return rf_span_is(rest, "on") || rf_span_is(rest, "off") ||
           (rf_span_next_field(&rest, ",", &calls) && rest.start && is_count(calls, &number) &&
            is_count(rest, &number)) ||
           rf_fail_usage(error, "--throttle cannot be '%s'; give on, off or CALLS,MICROSECONDS",
                         text);
}

static void configure(settings *parsed, rf_span key, rf_span value)
{
    rf_metadata_add(&parsed->configuration, rf_strings_keep(&parsed->strings, key),
                    rf_strings_keep(&parsed->strings, value));
}

static bool configure_tool(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const rf_tool *tool = parsed->request.tool;

    for (const rf_option *option = tool_options; option->name; option++) {
        rf_buffer values = {0};

        if (!rf_argument(arguments, option->name)) {
            continue;
        }
        if (!rf_text_is_among(option->name, tool->options)) {
            return rf_fail_usage(error, "--%s is no option for --tool %s", option->name,
                                 tool->name);
        }
        for (size_t i = 0; i < arguments->options.count; i++) {
            if (strcmp(arguments->options.items[i].key, option->name) == 0) {
                rf_buffer_print(&values, " %s",
                                option->value ? arguments->options.items[i].value : "on");
            }
        }
        char *key = rf_text_format("%s.%s", tool->name, option->name);

        configure(parsed, rf_span_of(key), rf_buffer_span(&values));
        rf_buffer_release(&values);
        free(key);
    }
    return true;
}

static void configure_run(const rf_arguments *arguments, settings *parsed)
{
    rf_buffer command = {0};

    for (size_t i = 0; i < arguments->operand_count; i++) {
        rf_buffer_append_text(&command, " ");
        rf_words_quote_for_shell(arguments->operands[i], &command);
    }
    configure(parsed, rf_span_of("command"), rf_buffer_span(&command));
    rf_buffer_release(&command);
    for (size_t i = 0; i < arguments->options.count; i++) {
        rf_span value = rf_span_of(arguments->options.items[i].value);
        rf_span key;

        if (strcmp(arguments->options.items[i].key, RF_SET_OPTION) == 0 &&
            rf_span_next_field(&value, "=", &key)) {
            configure(parsed, key, value);
        }
    }
}

/* The launcher starts this same program, with all options but those of the series. */
static bool parse_launcher(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    static const char *const series[] = {"launcher", "threads", "repeat", "repeat-number", NULL};
    rf_span rest = rf_span_of(rf_argument(arguments, "launcher"));

    for (rf_span word; rf_span_next_word(&rest, &word);) {
        rf_words_add(&parsed->launch, "%.*s", (int)word.length, word.start);
    }
    if (parsed->launch.count == 0) {
        return rf_fail_usage(error, "--launcher is empty; give one such as 'mpirun -n 4'");
    }
    char *program = rf_path_own_program();

    rf_words_add_all(&parsed->launch, (const char *const[]){program, "record", NULL});
    free(program);
    for (size_t i = 0; i < arguments->options.count; i++) {
        rf_setting given = arguments->options.items[i];

        if (!rf_text_is_among(given.key, series)) {
            bool has_value = rf_command_find_option(&rf_command_record, given.key, error)->value;

            rf_words_add(&parsed->launch, "--%s%s%s", given.key, has_value ? "=" : "", given.value);
        }
    }
    parsed->request.launch = &parsed->launch;
    return true;
}

static bool parse(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const char *threads = rf_argument(arguments, "threads");
    rf_output_request output;
    int32_t number;

    *parsed = (settings){{
        .tool = find_tool(rf_argument(arguments, "tool"), error),
        .command = arguments->operands,
        .options = &arguments->options,
        .settings = &parsed->configuration,
    }};
    if (!parsed->request.tool || !rf_options_parse_output(arguments, &output, error) ||
        !rf_options_check_settings(&arguments->options, error) ||
        !configure_tool(arguments, parsed, error)) {
        return false;
    }
    parsed->request.directory = output.path;
    parsed->request.force = output.force;
    configure_run(arguments, parsed);
    return (!threads || parse_threads(threads, parsed, error)) &&
           parse_count(arguments, "repeat", &parsed->request.repeats, error) &&
           parse_count(arguments, "repeat-number", &parsed->request.repeat_number, error) &&
           (!rf_argument(arguments, "launcher") || parse_launcher(arguments, parsed, error)) &&
           parse_count(arguments, "frequency", &number, error) &&
           parse_count(arguments, "callpath-depth", &number, error) &&
           check_throttle(rf_argument(arguments, "throttle"), error);
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    settings parsed;
    bool ok = parse(arguments, &parsed, error);

    release(&parsed);
    return ok;
}

/* So that the launcher sees what it would have seen without rankfold. */
static void die_likewise(int number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    raise(number);
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_ending ending = {0};
    settings parsed;
    bool ok = parse(call->arguments, &parsed, error) &&
              rf_record(&parsed.request, call->context.log, &ending, error);

    release(&parsed);
    /* As a task of a job file, whose output is captured, it must leave the runner alive. */
    if (ending.signal && call->out == stdout) {
        die_likewise(ending.signal);
    }
    if (ending.exit_status == 0) {
        return ok;
    }
    if (ok) {
        *error = (rf_error){0};
    }
    error->status = (rf_status)ending.exit_status;
    return false;
}

static void print_tools(FILE *out)
{
    fputs("\nTools:\n", out);
    for (const rf_tool *const *tool = rf_tools; *tool; tool++) {
        fprintf(out, "  %-14s %s\n", (*tool)->name, (*tool)->description);
    }
}

const rf_command rf_command_record = {
    .name = "record",
    .operands = "--tool TOOL -o DIR -- COMMAND...",
    .summary = "run a command under a measuring tool, leaving files to summarize",
    .details =
        "Start it once for each rank. It starts no MPI and no shell, and passes on arguments,\n"
        "standard input, signals and the exit status.\n",
    .examples = "srun rankfold record --tool perf -o run -- ./app input.dat\n"
                "rankfold record --tool time --threads 1,2,4 --repeat 3 -o runs -- ./app\n"
                "rankfold record --tool perf --repeat 3 --launcher 'srun -n 8' -o runs -- ./app\n"
                "mpirun -n 8 rankfold record --tool tau --callpath-depth 100 -o run -- ./app\n"
                "make CC=\"rankfold record --tool llvm-stats -o $PWD/stats -- clang\"\n",
    .print_more_help = print_tools,
    .option_groups = (const rf_option *const[]){record_options, tool_options, NULL},
    .min_operands = 1,
    .takes_operands_literally = true,
    .never_starts_mpi = true,
    .is_no_step = true,
    .check = check,
    .run = run,
};
