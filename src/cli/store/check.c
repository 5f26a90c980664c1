#include "cli/store/actions.h"

#include "analysis/select/selection.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "report/render.h"
#include "store/config.h"
#include "store/history.h"
#include "store/tags.h"

enum { MAX_OPTION_WORDS = 12 };

typedef struct {
    rf_store_call *call;
    rf_config config;
    rf_history history;
    uint32_t *by_distance;
    rf_entries results; /* of the commit to check */
    size_t regressions;
} checker;

static bool check_out_label(const rf_entries *entries, const char *label, rf_checkout *files,
                            rf_error *error)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (strcmp(entries->items[i].label, label) == 0 &&
            !rf_checkout_entry(files, &entries->items[i], error)) {
            return false;
        }
    }
    return true;
}

/* Leaves `ancestor` NULL if none has the label. */
static bool check_out_ancestor(const checker *self, const char *label, rf_checkout *files,
                               const char **ancestor, rf_error *error)
{
    bool ok = true;

    *ancestor = NULL;
    for (size_t i = 1; ok && !*ancestor && i < self->history.count; i++) {
        const char *commit = self->history.commits[self->by_distance[i]].id;
        rf_entries entries = {0};

        ok = rf_index_read(&self->call->store, commit, &entries, error) &&
             check_out_label(&entries, label, files, error);
        *ancestor = files->paths.count > 0 ? commit : NULL;
        rf_entries_release(&entries);
    }
    return ok;
}

/* An option overrides the setting of the same name. */
static const char *setting(const checker *self, rf_config_key key)
{
    const char *given = rf_store_option(self->call, rf_config_key_name(key));

    return given ? given : self->config.values[key];
}

static size_t add_options(const checker *self, const char **words)
{
    size_t count = 0;

    words[count++] = "--check";
    words[count++] = "--threshold";
    words[count++] = setting(self, RF_KEY_THRESHOLD);
    words[count++] = "--min-share";
    words[count++] = setting(self, RF_KEY_MIN_SHARE);
    if (*setting(self, RF_KEY_METRIC)) {
        words[count++] = "--metric";
        words[count++] = setting(self, RF_KEY_METRIC);
    }
    if (strcmp(setting(self, RF_KEY_ALLOW_PARTIAL), "false") != 0) {
        words[count++] = "--allow-partial";
    }
    return count;
}

static void pass_on_selection(const rf_metadata *given, rf_metadata *options)
{
    for (size_t i = 0; i < given->count; i++) {
        if (rf_selection_has_option(given->items[i].key)) {
            rf_metadata_add(options, given->items[i].key, given->items[i].value);
        }
    }
}

static bool run_diff(const checker *self, const rf_checkout *files, size_t before_count,
                     rf_error *error)
{
    const char **words = rf_allocate(MAX_OPTION_WORDS + 2 * files->paths.count, sizeof *words);
    size_t count = add_options(self, words);
    rf_call call = *self->call->call;
    rf_arguments arguments;

    for (size_t i = 0; i < files->paths.count; i++) {
        if (i < before_count) {
            words[count++] = "--base";
        }
        words[count++] = files->paths.items[i];
    }
    call.arguments = &arguments;
    bool ok = rf_arguments_parse(&arguments, &rf_command_diff, words, count, error);

    pass_on_selection(&self->call->call->arguments->options, &arguments.options);
    ok = ok && rf_command_diff.run(&call, error);

    rf_arguments_release(&arguments);
    free(words);
    return ok;
}

static bool check_label(checker *self, const char *label, rf_error *error)
{
    FILE *out = self->call->call->out;
    rf_checkout files = {0};
    rf_buffer name = {0};
    const char *ancestor;
    bool ok = check_out_ancestor(self, label, &files, &ancestor, error);
    size_t before_count = files.paths.count;

    rf_render_name(label, 0, &name);
    if (ok && !ancestor) {
        fprintf(out, "== %s: no ancestor has this label\n\n", rf_buffer_text(&name));
    } else if (ok) {
        fprintf(out, "== %s: against %.12s\n", rf_buffer_text(&name), ancestor);
        ok = check_out_label(&self->results, label, &files, error) &&
             run_diff(self, &files, before_count, error);
        fputs("\n", out);
    }
    if (!ok && error->status == RF_REGRESSION) {
        rf_warn(self->call->call->context.log, "%s: %s", label, error->message);
        self->regressions++;
        ok = true;
    }
    rf_buffer_release(&name);
    rf_checkout_release(&files);
    return ok;
}

static bool check_labels(checker *self, const char *commit, rf_error *error)
{
    const char *only = rf_store_option(self->call, "label");
    rf_strings labels = {0};
    bool ok = true;

    for (size_t i = 0; i < self->results.count; i++) {
        if (!only || strcmp(only, self->results.items[i].label) == 0) {
            rf_strings_add(&labels, rf_span_of(self->results.items[i].label));
        }
    }
    if (labels.count == 0) {
        ok = only ? rf_tags_fail_unknown_name(only, "label", &self->results, error)
                  : rf_fail(
                        error,
                        "commit %.12s has no results to check; add some with 'rankfold store add'",
                        commit);
    }
    for (size_t i = 0; ok && i < labels.count; i++) {
        ok = check_label(self, labels.items[i].start, error);
    }
    if (ok && self->regressions > 0) {
        rf_error_set(error, RF_REGRESSION, "regression in %zu of %zu label%s", self->regressions,
                     labels.count, rf_plural(labels.count));
        ok = false;
    }
    rf_strings_release(&labels);
    return ok;
}

bool rf_store_action_check(rf_store_call *self, rf_error *error)
{
    char *commit = rf_store_commit(&self->store, rf_store_option(self, "commit"), error);
    checker state = {.call = self};
    bool ok = commit && rf_config_load(&self->store, &state.config, error) &&
              rf_index_read(&self->store, commit, &state.results, error) &&
              rf_history_read(&self->store, commit, &state.history, error);

    if (ok) {
        state.by_distance = rf_history_by_distance(&state.history);
        ok = check_labels(&state, commit, error);
    }
    free(state.by_distance);
    rf_history_release(&state.history);
    rf_entries_release(&state.results);
    rf_config_release(&state.config);
    free(commit);
    return ok;
}
