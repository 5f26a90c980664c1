#include "cli/commands.h"

#include "analysis/select/selection.h"
#include "base/memory.h"
#include "cli/series_options.h"
#include "cli/store/actions.h"
#include "io/path.h"
#include "store/config.h"
#include "store/perun_import.h"
#include "store/proposal.h"
#include "store/registry.h"
#include "store/tags.h"
#include "store/upkeep.h"

#include <time.h>

static const rf_option store_options[] = {
    {"commit", "REV", "the commit, instead of HEAD"},
    {"label", "NAME", "add: the label, instead of the run's name; check, log: only this one"},
    {"keep", NULL, "add: leave a pending file where it is"},
    {"force", NULL, "add: accept a result from another commit; log: replace the page", 'f'},
    {"region", "NAME", "log: this region's value across the commits"},
    {"output", "PAGE.html", "log --region: write a page with a chart", 'o', RF_VALUE_OUTPUT_PATH},
    {"metric", "NAME", "check, log: the metric, instead of the first"},
    {"allow-partial", NULL, "check: accept salvaged runs"},
    {"format", "STYLE", "status, log, config get: text, csv, tsv or json"},
    {"user", NULL, "config: the user's settings, not the store's"},
    {"template", "NAME", "init, config reset: default, ci or developer"},
    {"quiet", NULL, "print only what was asked for, warnings and errors", 'q'},
    {NULL},
};

bool rf_store_print(const rf_store_call *self, rf_table *table, rf_error *error)
{
    const char *name = rf_store_option(self, "format");
    rf_style style = RF_STYLE_TEXT;
    bool ok = !name || rf_render_parse_style(name, &style, error);

    if (ok) {
        rf_render(table, style, 0, self->call->out);
    }
    rf_table_release(table);
    return ok;
}

static bool init(rf_store_call *self, rf_error *error)
{
    const char *template_name = rf_store_option(self, "template");
    rf_log *log = self->call->context.log;
    bool was_there;

    if (!rf_store_init(&self->store, &was_there, error)) {
        return false;
    }
    rf_note(log, was_there ? "%s is there already" : "made %s", self->store.folder);
    return (!template_name || rf_config_reset(&self->store, template_name, error)) &&
           rf_proposal_make(log, &self->store, error);
}

/* A word may also be the bare name of a pending file. */
static bool find_file(const rf_store *store, const char *word, rf_checkout *files, rf_error *error)
{
    rf_entries pending = {0};
    rf_tag tag;

    if (rf_tags_parse(word, &tag) || rf_path_exists(word)) {
        return rf_checkout_word(files, word, error);
    }
    bool ok = rf_pending_read(store, &pending, error);
    size_t found = 0;

    while (found < pending.count && strcmp(pending.items[found].name, word) != 0) {
        found++;
    }
    ok = ok && (found < pending.count
                    ? rf_checkout_entry(files, &pending.items[found], error)
                    : rf_tags_fail_unknown_name(word, "file or pending result", &pending, error));
    rf_entries_release(&pending);
    return ok;
}

static bool add(rf_store_call *self, rf_error *error)
{
    char *commit = rf_store_commit(&self->store, rf_store_option(self, "commit"), error);
    rf_checkout files = {0};
    rf_config config = {0};
    bool ok = commit && rf_config_load(&self->store, &config, error);

    /* All words first, as tags shift with each file that is added. */
    for (size_t i = 0; ok && i < self->word_count; i++) {
        ok = find_file(&self->store, self->words[i], &files, error);
    }
    for (size_t i = 0; ok && i < files.paths.count; i++) {
        rf_add_request request = {
            .commit = commit,
            .label = rf_store_option(self, "label"),
            .force = rf_store_option(self, "force") != NULL,
            .keep = rf_store_option(self, "keep") || rf_config_is_on(&config, RF_KEY_KEEP_PENDING),
            .options = &self->call->arguments->options,
        };

        ok = rf_registry_add(&self->call->context, &self->store, files.paths.items[i], request,
                             error);
    }
    rf_config_release(&config);
    rf_checkout_release(&files);
    free(commit);
    return ok;
}

static bool remove_results(rf_store_call *self, rf_error *error)
{
    char *commit = rf_store_commit(&self->store, rf_store_option(self, "commit"), error);
    bool ok = commit && rf_registry_remove(self->call->context.log, &self->store, commit,
                                           self->words, self->word_count, error);

    free(commit);
    return ok;
}

static void put_entries(const rf_entries *entries, bool are_pending, rf_table *table)
{
    for (size_t i = 0; i < entries->count; i++) {
        const rf_entry *entry = &entries->items[i];
        time_t seconds = entry->time / 1000000000;
        struct tm date = {0};
        char text[64];

        snprintf(text, sizeof text, "%zu@%c", i, are_pending ? 'p' : 'i');
        rf_table_put_text(table, text);
        rf_table_put_text(table, are_pending ? "pending" : "registered");
        localtime_r(&seconds, &date);
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &date);
        rf_table_put_text(table, text);
        snprintf(text, sizeof text, "%.12s", entry->object);
        rf_table_put_text(table, text);
        rf_table_put_text(table, entry->label);
        rf_table_put_text(table, entry->name);
    }
}

static bool status(rf_store_call *self, rf_error *error)
{
    static const rf_column columns[] = {
        {"tag", RF_COLUMN_TEXT},    {"state", RF_COLUMN_TEXT}, {"time", RF_COLUMN_TEXT},
        {"object", RF_COLUMN_TEXT}, {"label", RF_COLUMN_TEXT}, {"name", RF_COLUMN_TEXT},
    };
    const char *revision = rf_store_option(self, "commit");
    char *commit = rf_store_commit(&self->store, revision, error);
    rf_entries registered = {0};
    rf_entries pending = {0};

    /* Before the first commit, results can already be pending. */
    bool ok = (commit ? rf_index_read(&self->store, commit, &registered, error) : !revision) &&
              rf_pending_read(&self->store, &pending, error);

    if (ok) {
        rf_table table = rf_table_create("status", columns, RF_COUNT_OF(columns));

        rf_note(self->call->context.log, "commit %.12s: %zu registered, %zu pending",
                commit ? commit : "(none)", registered.count, pending.count);
        put_entries(&registered, false, &table);
        put_entries(&pending, true, &table);
        ok = rf_store_print(self, &table, error);
    }
    rf_entries_release(&registered);
    rf_entries_release(&pending);
    free(commit);
    return ok;
}

static bool verify(rf_store_call *self, rf_error *error)
{
    rf_store_size size;

    if (!rf_upkeep_verify(self->call->context.log, &self->store, &size, error)) {
        return false;
    }
    fprintf(self->call->out, "Whole: %zu object%s for %zu commit%s.\n", size.objects,
            rf_plural(size.objects), size.commits, rf_plural(size.commits));
    return true;
}

static bool collect_garbage(rf_store_call *self, rf_error *error)
{
    size_t removed;

    if (!rf_upkeep_collect_garbage(&self->store, &removed, error)) {
        return false;
    }
    fprintf(self->call->out, "Removed %zu unused file%s.\n", removed, rf_plural(removed));
    return true;
}

static bool import(rf_store_call *self, rf_error *error)
{
    const char *given = self->word_count > 0 ? self->words[0] : self->store.work_tree;
    char *inside = rf_path_join(given, ".perun");
    const char *perun = self->word_count == 0 || rf_path_is_directory(inside) ? inside : given;
    rf_import_counts counts = {0};
    bool ok = rf_perun_import(&self->call->context, &self->store, perun, &counts, error);

    if (ok || counts.registered + counts.pending > 0) {
        fprintf(self->call->out, "Imported %zu registered and %zu pending profiles.\n",
                counts.registered, counts.pending);
    }
    free(inside);
    return ok;
}

static const struct action {
    const char *name;
    const char *operands;
    const char *options; /* beside --quiet, between blanks; SELECTION stands for all of those */
    const char *help;
    size_t min_words;
    size_t max_words;
    bool opens_store_itself;
    bool (*run)(rf_store_call *self, rf_error *error);
} actions[] = {
    {"init", "", "template", "make .rankfold in this git work tree, and propose a job file", 0, 0,
     true, init},
    {"add", "FILE...", "commit label keep force SELECTION",
     "register summaries, runs or pending results for a commit", 1, SIZE_MAX, false, add},
    {"rm", "TAG|NAME...", "commit", "unregister results", 1, SIZE_MAX, false, remove_results},
    {"status", "", "commit format", "list the registered and the pending results, with their tags",
     0, 0, false, status},
    {"log", "", "commit label region output force metric format SELECTION",
     "list the commits that have results, or one region across them", 0, 0, false,
     rf_store_action_log},
    {"check", "", "commit label metric allow-partial threshold min-share SELECTION",
     "compare each label with its nearest ancestor; exit 3 on a regression", 0, 0, false,
     rf_store_action_check},
    {"config", "get|set|reset [KEY [VALUE]]", "user template format", "show or change settings", 1,
     3, true, rf_store_action_config},
    {"verify", "", "", "check every object and index", 0, 0, false, verify},
    {"gc", "", "", "free the objects that no commit has", 0, 0, false, collect_garbage},
    {"import", "[DIRECTORY]", "", "bring in a Perun store", 0, 1, false, import},
};

static const struct action *find_action(const rf_arguments *arguments, rf_error *error)
{
    const char *names[RF_COUNT_OF(actions)];
    size_t word_count = arguments->operand_count - 1;

    for (size_t i = 0; i < RF_COUNT_OF(actions); i++) {
        const struct action *action = &actions[i];

        names[i] = action->name;
        if (strcmp(action->name, arguments->operands[0]) != 0) {
            continue;
        }
        if (word_count >= action->min_words && word_count <= action->max_words) {
            return action;
        }
        rf_error_set(error, RF_WRONG_USAGE, "usage: rankfold store %s %s", action->name,
                     action->operands);
        return NULL;
    }
    const char *nearest = rf_text_nearest(arguments->operands[0], names, RF_COUNT_OF(names));

    rf_error_set(error, RF_WRONG_USAGE, "store has no action '%s'; did you mean '%s'?",
                 arguments->operands[0], nearest ? nearest : "--help");
    return NULL;
}

static bool takes_option(const struct action *action, const char *name)
{
    for (rf_span rest = rf_span_of(action->options), option;
         rf_span_next_field(&rest, " ", &option);) {
        if (rf_span_is(option, rf_selection_has_option(name) ? "SELECTION" : name)) {
            return true;
        }
    }
    return strcmp(name, "quiet") == 0;
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    const struct action *action = find_action(arguments, error);
    const char *label = rf_argument(arguments, "label");
    const char *style_name = rf_argument(arguments, "format");
    rf_style style;
    double share;

    if (!action) {
        return false;
    }
    for (size_t i = 0; i < arguments->options.count; i++) {
        const char *name = arguments->options.items[i].key;

        if (!takes_option(action, name)) {
            return rf_fail_usage(error, "--%s is no option for 'store %s'", name, action->name);
        }
    }
    if (label && !*label) {
        return rf_fail_usage(error, "--label cannot be empty");
    }
    return rf_options_check_selection(&arguments->options, error) &&
           (!style_name || rf_render_parse_style(style_name, &style, error)) &&
           rf_series_options_parse_share(arguments, "threshold", &share, error) &&
           rf_series_options_parse_share(arguments, "min-share", &share, error);
}

static bool run_alone(const rf_call *call, rf_error *error)
{
    const struct action *action = find_action(call->arguments, error);
    rf_comm *comm = rf_comm_create_single();
    rf_call alone = {{comm, call->context.log}, call->arguments, call->out, call->commands};
    rf_store_call self = {
        &alone, {0}, call->arguments->operands + 1, call->arguments->operand_count - 1};
    bool ok = action && (action->opens_store_itself || rf_store_open(&self.store, error)) &&
              action->run(&self, error);

    rf_store_close(&self.store);
    rf_comm_destroy(comm);
    return ok;
}

static bool run(const rf_call *call, rf_error *error)
{
    return rf_comm_agree(call->context.comm, !call->out || run_alone(call, error), error);
}

static void print_actions(FILE *out)
{
    fputs("\nActions:\n", out);
    for (size_t i = 0; i < RF_COUNT_OF(actions); i++) {
        fprintf(out, "  %-7s %-28s %s\n", actions[i].name, actions[i].operands, actions[i].help);
    }
}

const rf_command rf_command_store = {
    .name = "store",
    .operands = "ACTION [WORD]...",
    .summary = "keep a history of summaries by git commit",
    .details = "Any command takes a tag for an INPUT: 0@i is HEAD's newest result, 0@p the newest "
               "pending one,\n"
               "0@i-3@i a range, and 0@i:REV that of another commit.\n",
    .examples = "rankfold store init\n"
                "rankfold summarize run/ --pending && rankfold store add 0@p --label nightly\n"
                "rankfold store check --threshold 5%\n"
                "rankfold store log --region solve -o solve.html\n"
                "rankfold diff 0@i:HEAD~1 0@i\n",
    .print_more_help = print_actions,
    .option_groups = (const rf_option *const[]){store_options, rf_regression_options,
                                                rf_selection_options, NULL},
    .min_operands = 1,
    .takes_operands_literally = true,
    .check = check,
    .run = run,
};
