#include "cli/commands.h"

#include "analysis/compare/compare.h"
#include "base/memory.h"
#include "cli/series_options.h"
#include "report/html/series_pages.h"
#include "report/privacy.h"
#include "report/svg/flame.h"
#include "report/text/caveats.h"
#include "report/text/comparison_text.h"
#include "store/tags.h"

#define SEPARATOR "vs"

static const rf_option diff_options[] = {
    {"check", NULL, "exit with status 3 if there is a regression"},
    {"base", "RUN", "a run of the side before; may be repeated, and all operands are then after", 0,
     RF_VALUE_INPUT_PATH, .may_repeat = true},
    {"view", "VIEW", "print only one table: flat (exclusive) or tree (inclusive)"},
    {"icicle", NULL, "in an SVG, put the roots at the top"},
    {NULL},
};

typedef struct {
    rf_series_settings series;
    rf_picture_settings picture;
    const char *view; /* NULL for the screen */
    double threshold;
    double min_share;
    bool is_check;
} settings;

static bool parse(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    *parsed = (settings){
        .view = rf_argument(arguments, "view"),
        .threshold = RF_DEFAULT_THRESHOLD,
        .min_share = RF_DEFAULT_MIN_SHARE,
        .is_check = rf_argument(arguments, "check") != NULL,
    };
    if (parsed->view && strcmp(parsed->view, "flat") != 0 && strcmp(parsed->view, "tree") != 0) {
        return rf_fail_usage(error, "--view cannot be '%s'; choose from flat, tree", parsed->view);
    }
    if (!rf_series_options_parse(arguments, &parsed->series, error) ||
        !rf_series_options_parse_picture(arguments, &parsed->picture, error)) {
        return false;
    }
    parsed->series.request.allow_partial |= !parsed->is_check;
    return rf_series_options_parse_share(arguments, "threshold", &parsed->threshold, error) &&
           rf_series_options_parse_share(arguments, "min-share", &parsed->min_share, error);
}

/* Lists the runs before, then those after, in `paths`. */
static bool split_sides(const rf_arguments *arguments, const char **paths, size_t *count,
                        size_t *before_count, rf_error *error)
{
    size_t separators = 0;

    *count = 0;
    for (size_t i = 0; i < arguments->options.count; i++) {
        if (strcmp(arguments->options.items[i].key, "base") == 0) {
            paths[(*count)++] = arguments->options.items[i].value;
        }
    }
    *before_count = *count;
    for (size_t i = 0; i < arguments->operand_count; i++) {
        if (strcmp(arguments->operands[i], SEPARATOR) == 0) {
            *before_count = *count;
            separators++;
        } else {
            paths[(*count)++] = arguments->operands[i];
        }
    }
    if (*before_count == 0 && separators == 0 && *count == 2) {
        *before_count = 1;
    }
    if (separators > 1 || *before_count == 0 || *before_count == *count) {
        return rf_fail_usage(error, "diff needs two sides: 'diff A B', or 'diff A1 A2 " SEPARATOR
                                    " B1 B2'");
    }
    return true;
}

/* The check comes before tags become files, when a range of two is still one word. */
static bool is_pair_of_tags(const rf_arguments *arguments)
{
    rf_tag tag;

    return arguments->operand_count == 1 && rf_tags_parse(arguments->operands[0], &tag) &&
           tag.last == tag.first + 1;
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    const char **paths =
        rf_allocate(arguments->operand_count + arguments->options.count, sizeof *paths);
    size_t count;
    size_t before_count;
    settings parsed;
    bool ok =
        parse(arguments, &parsed, error) &&
        (is_pair_of_tags(arguments) || split_sides(arguments, paths, &count, &before_count, error));

    free(paths);
    return ok;
}

static bool is_screen(const settings *parsed)
{
    return !parsed->view && parsed->series.style == RF_STYLE_TEXT;
}

static bool print_result(const rf_comparison *comparison, const settings *parsed, FILE *out,
                         rf_error *error)
{
    bool of_paths = parsed->view && strcmp(parsed->view, "tree") == 0;
    bool is_text = parsed->series.style == RF_STYLE_TEXT;

    if (of_paths && !comparison->nodes) {
        return rf_fail(
            error,
            "a run is a flat profile, so there are no call paths to compare; use --view flat");
    }
    if (is_screen(parsed)) {
        rf_comparison_text_print(comparison, parsed->series.top, out);
        return true;
    }
    if (of_paths && !is_text &&
        !rf_comparison_text_check_paths(comparison, parsed->series.top, error)) {
        return false;
    }
    rf_table table = rf_comparison_text_table(comparison, of_paths, parsed->series.top, is_text);

    if (is_text && of_paths && comparison->series.has_estimated_run) {
        fputs(RF_CAVEAT_ESTIMATED "\n", out);
    }
    rf_render(&table, parsed->series.style, 0, out);
    rf_table_release(&table);
    return true;
}

static bool check_no_regression(const rf_comparison *comparison, rf_error *error)
{
    rf_buffer worst = {0};

    if (comparison->regression_count == 0) {
        return true;
    }
    rf_comparison_text_print_worst_regression(comparison, &worst);
    rf_error_set(error, RF_REGRESSION, "regression: %s", rf_buffer_text(&worst));
    rf_buffer_release(&worst);
    return false;
}

static bool draw(const rf_picture_settings *picture, rf_comparison *comparison, const char *path,
                 rf_error *error)
{
    if (!picture->style.includes_private) {
        rf_privacy_rename_runs(&comparison->series);
    }
    return picture->kind == RF_PICTURE_SVG
               ? rf_flame_write_comparison(comparison, picture->style, path, error)
               : rf_series_pages_write_comparison(comparison, picture->style, path, error);
}

static bool conclude(const rf_call *call, const settings *parsed, rf_comparison *comparison,
                     const rf_target *target, rf_error *error)
{
    comparison->threshold = parsed->threshold;
    rf_compare(comparison, parsed->min_share);
    if (!is_screen(parsed) && rf_comparison_is_poorly_matched(comparison)) {
        rf_warn(call->context.log, RF_COMPARISON_UNMATCHED, 100 * comparison->vanished_share,
                100 * comparison->new_share);
    }
    return print_result(comparison, parsed, call->out, error) &&
           (!target->temporary || draw(&parsed->picture, comparison, target->temporary, error));
}

static bool run(const rf_call *call, rf_error *error)
{
    const rf_arguments *arguments = call->arguments;
    const rf_comm *comm = call->context.comm;
    const char **paths =
        rf_allocate(arguments->operand_count + arguments->options.count, sizeof *paths);
    rf_comparison comparison = {0};
    rf_target target = {0};
    settings parsed;
    bool ok = parse(arguments, &parsed, error) &&
              split_sides(arguments, paths, &parsed.series.request.input.path_count,
                          &comparison.before_count, error);

    parsed.series.request.input.paths = paths;
    ok = ok &&
         rf_series_options_picture_begin(comm, &parsed.picture, parsed.series.request.input,
                                         &target, error) &&
         rf_series_options_load(&call->context, &parsed.series, &comparison.series, error) &&
         (!rf_comm_is_root(comm) || conclude(call, &parsed, &comparison, &target, error));

    /* The picture is wanted most when the check fails. */
    ok = rf_series_options_picture_finish(comm, &target, ok, error) &&
         rf_comm_agree(comm, !parsed.is_check || check_no_regression(&comparison, error), error);
    rf_comparison_release(&comparison);
    free(paths);
    return ok;
}

const rf_command rf_command_diff = {
    .name = "diff",
    .operands = "BEFORE AFTER | BEFORE... vs AFTER...",
    .summary = "compare two runs, or two sets of repeated runs",
    .details = "Each operand is a run of its own, in any format. Values are means over the ranks.\n"
               "With several runs on a side, a change must also stand out from their noise.\n",
    .examples = "rankfold diff old.h5 new.h5\n"
                "rankfold diff old/run-* vs new/run-* --check --threshold 5%\n"
                "rankfold diff old.h5 new.h5 --view tree --format csv\n"
                "rankfold diff old.h5 new.h5 -o change.html      # or change.svg\n",
    .option_groups =
        (const rf_option *const[]){diff_options, rf_regression_options, rf_series_options,
                                   rf_picture_options, rf_privacy_options, rf_selection_options,
                                   rf_input_options, rf_analysis_options, NULL},
    .min_operands = 1,
    .separator = SEPARATOR,
    .check = check,
    .run = run,
};
