#include "cli/commands.h"

#include "base/number.h"
#include "base/units.h"
#include "cli/options.h"
#include "input/load.h"
#include "report/render.h"
#include "report/text/prediction_text.h"

/* Far beyond any real change, and small enough for the new times to fit their ticks. */
#define MAX_FACTOR 1000.0

static const rf_option predict_options[] = {
    {"balance", "REGION", "even out each visit to this region; may be repeated",
     .may_repeat = true},
    {"scale", "REGION:FACTOR", "multiply this region's time, as in solve:0.5; may be repeated",
     .may_repeat = true},
    {"ideal-network", NULL, "let MPI calls take no time but for waiting"},
    {"overhead", "FULL[,INSIDE]", "take out this cost of measuring a call, as in 2.9us,2.2us"},
    {"rename", "REGEX=NAME", "first merge the regions that fit, as in 'step_[0-9]+=step'",
     .may_repeat = true},
    {"clocks", "MODE", "auto (shift ranks that have no common clock; the default), keep or repair"},
    {"format", "STYLE", "text, csv, tsv or json"},
    {NULL},
};

typedef struct {
    rf_input_request input;
    rf_analysis_request analysis;
    rf_style style;
    rf_what_if what_if;
} settings;

static bool add_change(rf_what_if *what_if, rf_program_change change, rf_span name, rf_error *error)
{
    rf_scenario *scenario = &what_if->scenario;

    if (scenario->count == RF_MAX_SCENARIO_CHANGES) {
        return rf_fail_usage(error, "a prediction takes at most %d changes; give fewer",
                             RF_MAX_SCENARIO_CHANGES);
    }
    what_if->names[scenario->count] = name;
    scenario->changes[scenario->count++] = change;
    return true;
}

/* A name may hold colons itself. */
static bool parse_scale(const char *text, rf_what_if *what_if, rf_error *error)
{
    const char *colon = strrchr(text, ':');
    rf_program_change change = {RF_CHANGE_SCALE};

    if (!colon || colon == text || !rf_number_parse_real(rf_span_of(colon + 1), &change.factor) ||
        !(change.factor >= 0 && change.factor <= MAX_FACTOR)) {
        return rf_fail_usage(error,
                             "--scale cannot be '%s'; give a region and a factor from 0 to %.0f, "
                             "as in solve:0.5 for twice as fast",
                             text, MAX_FACTOR);
    }
    return add_change(what_if, change, rf_span_between(text, colon), error);
}

static bool parse_changes(const rf_arguments *arguments, rf_what_if *what_if, rf_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < arguments->options.count; i++) {
        const char *key = arguments->options.items[i].key;
        const char *value = arguments->options.items[i].value;

        if (strcmp(key, "balance") == 0) {
            /* Time in two balanced regions would otherwise be evened out twice. */
            rf_program_change change = {RF_CHANGE_BALANCE, .yields = true};

            ok = rf_span_trim(rf_span_of(value)).length > 0
                     ? add_change(what_if, change, rf_span_of(value), error)
                     : rf_fail_usage(error, "--balance needs the name of a region");
        } else if (strcmp(key, "scale") == 0) {
            ok = parse_scale(value, what_if, error);
        }
    }
    return ok &&
           (!rf_argument(arguments, "ideal-network") ||
            add_change(what_if, (rf_program_change){RF_CHANGE_IDEAL_NETWORK}, (rf_span){0}, error));
}

static bool parse(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const char *style = rf_argument(arguments, "format");

    *parsed = (settings){0};
    return rf_options_parse_input(arguments, &parsed->input, error) &&
           rf_options_parse_analysis(arguments, &parsed->analysis, error) &&
           (!style || rf_render_parse_style(style, &parsed->style, error)) &&
           parse_changes(arguments, &parsed->what_if, error);
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    settings parsed;

    return parse(arguments, &parsed, error);
}

static void describe_changes(const settings *parsed, rf_buffer *out)
{
    const rf_what_if *what_if = &parsed->what_if;

    for (size_t i = 0; i < what_if->scenario.count; i++) {
        const rf_program_change *change = &what_if->scenario.changes[i];
        rf_span name = what_if->names[i];

        rf_buffer_append_text(out, i > 0 ? ", " : "");
        if (change->kind == RF_CHANGE_BALANCE) {
            rf_buffer_print(out, "%.*s balanced", (int)name.length, name.start);
        } else if (change->kind == RF_CHANGE_SCALE) {
            rf_buffer_print(out, "%.*s taking %g times as long", (int)name.length, name.start,
                            change->factor);
        } else {
            rf_buffer_append_text(out, "an ideal network");
        }
    }
    if (parsed->analysis.correction.mode == RF_CORRECT_BY_COST) {
        rf_buffer_print(out, "%s%s less for each measured call", out->length > 0 ? ", " : "",
                        rf_units_label_seconds(parsed->analysis.correction.cost.full).text);
    }
}

static void print(const settings *parsed, const rf_summary *summary, FILE *out)
{
    rf_prediction prediction = parsed->what_if.result;
    rf_buffer changes = {0};

    describe_changes(parsed, &changes);
    if (parsed->style == RF_STYLE_TEXT) {
        rf_prediction_text_print(summary, prediction, rf_buffer_text(&changes), out);
    } else {
        rf_table table = rf_prediction_text_table(summary, prediction, rf_buffer_text(&changes));

        rf_render(&table, parsed->style, 0, out);
        rf_table_release(&table);
    }
    rf_buffer_release(&changes);
}

static bool check_is_trace(const rf_discovery *discovery, rf_error *error)
{
    return rf_discovery_is_trace(discovery) ||
           rf_fail(error,
                   "%s: a prediction needs the events of one trace, and a profile or a summary has "
                   "none; give the run's trace",
                   discovery->request.paths[0]);
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_discovery discovery = {0};
    rf_summary summary = {0};
    settings parsed;
    bool ok = parse(call->arguments, &parsed, error);

    parsed.analysis.what_if = &parsed.what_if;
    ok = ok && rf_discover(&call->context, parsed.input, &discovery, error) &&
         check_is_trace(&discovery, error) &&
         rf_analyze(&call->context, &discovery, parsed.analysis, &summary, error);
    if (ok && call->out) {
        print(&parsed, &summary, call->out);
    }
    rf_summary_release(&summary);
    rf_discovery_release(&discovery);
    return ok;
}

const rf_command rf_command_predict = {
    .name = "predict",
    .operands = "TRACE...",
    .summary = "predict a traced run's time after a change",
    .details =
        "Replays who waited for whom with all the changes together, and prints the measured\n"
        "and the predicted time, and what would limit the run next.\n",
    .examples = "rankfold predict trace/ --balance solve\n"
                "rankfold predict trace/ --scale assemble:0.5 --ideal-network --format csv\n",
    .option_groups = (const rf_option *const[]){predict_options, rf_input_options, NULL},
    .min_operands = 1,
    .check = check,
    .run = run,
};
