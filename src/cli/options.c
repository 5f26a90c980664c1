#include "cli/options.h"

#include "analysis/gpu/gpu_log.h"
#include "analysis/select/selection.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"

const rf_option rf_input_options[] = {
    {"from", "FORMAT", "read only this format, where a directory holds several"},
    {"strict", NULL, "fail on a cut, empty or missing file, instead of salvaging the rest"},
    {"component", "PATTERNS", "of LLVM statistics, keep only these components, as in gvn,loop-*",
     .is_rare = true},
    {"statistic", "PATTERNS", "of LLVM statistics, keep only those with these names",
     .is_rare = true},
    {"quiet", NULL, "print only what was asked for, warnings and errors", 'q'},
    {NULL},
};

const rf_option rf_analysis_options[] = {
    {"overhead", "COST", "auto (what the input records), none, or FULL[,INSIDE] as in 2.9us,2.2us"},
    {"calibration", "INPUT", "take the cost of a call from a profile made with TAU_COMPENSATE=1", 0,
     RF_VALUE_INPUT_PATH, .is_rare = true},
    {"baseline-time", "TIME|RUN",
     "fit the cost of a call to the time without measurement, or to a run of that", 0,
     RF_VALUE_TIME_OR_INPUT_PATH, .is_rare = true},
    {"clusters", "K", "make K clusters, instead of finding their number"},
    {RF_SET_OPTION, "KEY=VALUE",
     "put this in the run's metadata, replacing the key; may be repeated", .may_repeat = true,
     .is_rare = true},
    {NULL},
};

const rf_option rf_selection_options[] = {
    {"under", "REGION", "keep only what runs in this region, which becomes the root",
     .may_repeat = true},
    {"fold", "PATTERNS", "count all below these regions, as in 'MPI_*', as their own",
     .may_repeat = true},
    {"include", "PATTERNS", "keep only these regions; the others count to their callers",
     .may_repeat = true},
    {"exclude", "PATTERNS", "count these regions to their callers", .may_repeat = true},
    {"rename", "REGEX=NAME", "merge the regions that fit, as in 'step_[0-9]+=step'",
     .may_repeat = true},
    {"threads", "THREADS", "keep only these: main, cpu, gpu, or numbers as in 0-3"},
    {"time", "START:END", "of a trace, keep only this window, as in 0.5s:1s or 2s:"},
    {"derive", "NAME=EXPRESSION", "add a metric, as in 'ipc=instructions/cycles'",
     .may_repeat = true},
    {NULL},
};

const rf_option rf_wait_options[] = {
    {"no-waits", NULL, "skip a trace's wait states, critical path and timeline"},
    {"clocks", "MODE", "auto (shift ranks that have no common clock; the default), keep or repair",
     .is_rare = true},
    {RF_STEP_OPTION, "REGION", "take each call of this region in a trace as one step"},
    {RF_COLLECTIVE_OPTION, "PATTERN", "count these GPU kernels as communication; may be repeated",
     .may_repeat = true, .is_rare = true},
    {NULL},
};

const rf_option rf_clock_options[] = {
    {"clocks", "MODE", "keep (the default), auto (shift ranks that have no common clock) or repair",
     .is_rare = true},
    {NULL},
};

const rf_option rf_output_options[] = {
    {"output", "PATH", "where to write", 'o', RF_VALUE_OUTPUT_PATH},
    {"force", NULL, "replace the output if it exists", 'f'},
    {NULL},
};

const rf_option rf_privacy_options[] = {
    {"include-private", NULL, "keep command lines, directories and user names in the page",
     .is_rare = true},
    {NULL},
};

const rf_option rf_removal_options[] = {
    {"remove-inputs", NULL, "delete the input files once the output is synced and read back whole"},
    {NULL},
};

bool rf_options_parse_input(const rf_arguments *arguments, rf_input_request *request,
                            rf_error *error)
{
    *request = (rf_input_request){
        .paths = arguments->operands,
        .path_count = arguments->operand_count,
        .from = rf_argument(arguments, "from"),
        .strict = rf_argument(arguments, "strict") != NULL,
        .options = &arguments->options,
    };
    return !request->from || rf_format_find(request->from, rf_format_can_read, "--from", error);
}

/* Run times are usually known in seconds, so here the unit may be left out. */
static bool parse_baseline(const char *text, rf_analysis_request *request, rf_error *error)
{
    rf_correction_request *correction = &request->correction;

    correction->mode = RF_CORRECT_TO_BASELINE;
    if (!rf_number_parse_real(rf_span_of(text), &correction->baseline) &&
        !rf_units_parse_seconds(rf_span_of(text), &correction->baseline)) {
        request->baseline_run = text;
        return true;
    }
    return correction->baseline > 0 ||
           rf_fail_usage(error, "--baseline-time cannot be '%s'; give a time such as 12.5s", text);
}

bool rf_options_check_settings(const rf_metadata *options, rf_error *error)
{
    for (size_t i = 0; i < options->count; i++) {
        const char *text = options->items[i].value;
        const char *equals = strchr(text, '=');

        if (strcmp(options->items[i].key, RF_SET_OPTION) == 0 &&
            (!equals || rf_span_trim(rf_span_between(text, equals)).length == 0)) {
            return rf_fail_usage(error, "--set cannot be '%s'; give KEY=VALUE", text);
        }
    }
    return true;
}

bool rf_options_check_selection(const rf_metadata *options, rf_error *error)
{
    rf_selection selection;
    bool ok = rf_selection_parse(options, &selection, error);

    rf_selection_release(&selection);
    return ok;
}

static bool parse_correction(const rf_arguments *arguments, rf_analysis_request *request,
                             rf_error *error)
{
    const char *overhead = rf_argument(arguments, "overhead");
    const char *baseline = rf_argument(arguments, "baseline-time");

    request->calibration = rf_argument(arguments, "calibration");
    if (overhead && !rf_overhead_parse(overhead, &request->correction, error)) {
        return false;
    }
    if ((request->correction.mode != RF_CORRECT_AUTO) + (baseline != NULL) +
            (request->calibration != NULL) >
        1) {
        return rf_fail_usage(error,
                             "give only one of --overhead, --calibration and --baseline-time");
    }
    if (request->calibration) {
        request->correction.mode = RF_CORRECT_BY_CALIBRATION;
    }
    return !baseline || parse_baseline(baseline, request, error);
}

bool rf_options_parse_clocks(const rf_arguments *arguments, rf_clock_mode preset,
                             rf_clock_mode *mode, rf_error *error)
{
    static const char *const names[] = {
        [RF_CLOCKS_AUTO] = "auto",
        [RF_CLOCKS_KEEP] = "keep",
        [RF_CLOCKS_REPAIR] = "repair",
    };
    const char *text = rf_argument(arguments, "clocks");

    *mode = preset;
    for (size_t i = 0; text && i < RF_COUNT_OF(names); i++) {
        if (strcmp(text, names[i]) == 0) {
            *mode = (rf_clock_mode)i;
            return true;
        }
    }
    return !text ||
           rf_fail_usage(error, "--clocks cannot be '%s'; choose from auto, keep, repair", text);
}

bool rf_options_parse_analysis(const rf_arguments *arguments, rf_analysis_request *request,
                               rf_error *error)
{
    const char *clusters = rf_argument(arguments, "clusters");
    int32_t count = 0;

    *request = (rf_analysis_request){0};
    if (clusters && strcmp(clusters, "auto") != 0 &&
        (!rf_number_parse_index(rf_span_of(clusters), &count) || count == 0)) {
        return rf_fail_usage(error, "--clusters cannot be '%s'; give a number from 1, or auto",
                             clusters);
    }
    request->cluster_count = (size_t)count;
    request->options = &arguments->options;
    request->waits.skips_waits = rf_argument(arguments, "no-waits") != NULL;
    request->waits.options = &arguments->options;
    if (request->waits.skips_waits && rf_gpu_log_has_options(request->options)) {
        return rf_fail_usage(error, "--no-waits also skips steps and GPUs; leave it out");
    }
    return rf_options_parse_clocks(arguments, RF_CLOCKS_AUTO, &request->waits.clocks, error) &&
           rf_options_check_settings(request->options, error) &&
           rf_options_check_selection(request->options, error) &&
           parse_correction(arguments, request, error);
}

rf_picture_style rf_options_parse_picture_style(const rf_arguments *arguments)
{
    return (rf_picture_style){
        .title = rf_argument(arguments, "title"),
        .is_icicle = rf_argument(arguments, "icicle") != NULL,
        .includes_private = rf_argument(arguments, "include-private") != NULL,
    };
}

bool rf_options_parse_output(const rf_arguments *arguments, rf_output_request *request,
                             rf_error *error)
{
    *request = (rf_output_request){rf_argument(arguments, "output"),
                                   rf_argument(arguments, "force") != NULL};
    return request->path || rf_fail_usage(error, "no output was given; name it with -o");
}

bool rf_options_parse_summarize(const rf_arguments *arguments, rf_summarize_request *request,
                                rf_error *error)
{
    *request = (rf_summarize_request){.command = arguments->line};
    return rf_options_parse_input(arguments, &request->input, error) &&
           rf_options_parse_analysis(arguments, &request->analysis, error) &&
           rf_options_parse_output(arguments, &request->output, error);
}

bool rf_options_parse_ranks(const rf_arguments *arguments, rf_ranges *ranks, rf_error *error)
{
    const char *text = rf_argument(arguments, "ranks");

    *ranks = (rf_ranges){0};
    return !text || rf_ranges_parse(ranks, text, error);
}

bool rf_options_check_input(const rf_arguments *arguments, rf_error *error)
{
    rf_input_request request;

    return rf_options_parse_input(arguments, &request, error);
}
