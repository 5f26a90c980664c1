#include "batch/read_step.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"
#include "io/output.h"
#include "io/path.h"

typedef struct {
    rf_document *document;
    rf_job *job;
    rf_step *step;
    bool is_final;
} reader;

/* The keys that every step has beside its command's options. */
static const char *const common_keys[] = {"input", "output", "stdout", "arguments"};

static bool check_keys(const reader *self, rf_yaml options)
{
    const rf_command *command = self->step->command;
    size_t count = RF_COUNT_OF(common_keys);
    size_t capacity = count;
    const char **keys = rf_duplicate(common_keys, count, sizeof *keys);

    for (const rf_option *const *group = command->option_groups; *group; group++) {
        for (const rf_option *option = *group; option->name; option++) {
            if (strcmp(option->name, "output") != 0) {
                RF_RESERVE(keys, capacity, count + 1);
                keys[count++] = option->name;
            }
        }
    }
    bool ok = rf_yaml_check_keys(self->document, options, command->name, keys, count);

    free(keys);
    return ok;
}

static bool check_placeholders(const reader *self, rf_step_value value)
{
    for (const char *at = strchr(value.text, '{'); at; at = strchr(at + 1, '{')) {
        rf_span rest = rf_span_of(at);
        bool is_path = rf_span_starts_with(rest, RF_PLACE_OF_PATH);

        if (is_path && (value.role == RF_VALUE_OUTPUT_PATH || at != value.text)) {
            return rf_document_fail(self->document, value.line,
                                    "{input} can only start an input; {run} is the run's name");
        }
        if (!is_path && !rf_span_starts_with(rest, RF_PLACE_OF_NAME)) {
            return rf_document_fail(self->document, value.line,
                                    "unknown placeholder in '%s'; there are {run} and {input}",
                                    value.text);
        }
    }
    return true;
}

static bool check_path(const reader *self, rf_step_value value)
{
    if (!check_placeholders(self, value)) {
        return false;
    }
    if (value.role != RF_VALUE_OUTPUT_PATH) {
        return true;
    }
    if (self->is_final && rf_job_has_placeholder(value.text)) {
        return rf_document_fail(self->document, value.line,
                                "a step of 'finally' runs once, so its output cannot hold {run}");
    }
    if (value.text[0] == '/' || rf_span_starts_with(rf_span_of(value.text), "~/") ||
        rf_path_has_part(value.text, "..") || value.text[strspn(value.text, "./")] == '\0') {
        return rf_document_fail(self->document, value.line,
                                "'%s' is not inside the output directory; give a name below it",
                                value.text);
    }
    return true;
}

static bool is_time(rf_span text)
{
    double seconds;

    return rf_number_parse_real(text, &seconds) || rf_units_parse_seconds(text, &seconds);
}

/* Fills in the text and the line of `value`. */
static bool read_text(const reader *self, rf_yaml node, const char *key, rf_step_value *value)
{
    const char *text = rf_yaml_text(self->document, node, key);
    const char *separator = self->step->command->separator;

    if (!text) {
        return false;
    }
    if (!value->key && value->role == RF_VALUE_INPUT_PATH && separator &&
        strcmp(text, separator) == 0) {
        value->role = RF_VALUE_PLAIN;
    }
    value->text = rf_job_keep(self->job, text);
    value->line = rf_yaml_line(node);
    if (value->role == RF_VALUE_TIME_OR_INPUT_PATH) {
        value->role = is_time(rf_span_of(text)) ? RF_VALUE_PLAIN : RF_VALUE_INPUT_PATH;
    }
    return value->role == RF_VALUE_PLAIN || check_path(self, *value);
}

static bool add_one(const reader *self, rf_yaml node, const char *key, rf_step_value value)
{
    if (!read_text(self, node, key, &value)) {
        return false;
    }
    rf_step_add(self->step, value);
    return true;
}

static bool add_each(const reader *self, rf_yaml list, const char *key, rf_step_value value)
{
    if (list && rf_yaml_item_count(list) == 0) {
        return rf_document_fail(self->document, rf_yaml_line(list), "'%s' needs a value", key);
    }
    for (size_t i = 0; i < rf_yaml_item_count(list); i++) {
        if (!add_one(self, rf_yaml_item(self->document, list, i), key, value)) {
            return false;
        }
    }
    return true;
}

static bool add_settings(const reader *self, rf_yaml mapping, const rf_option *option)
{
    if (!rf_yaml_check_mapping(self->document, mapping, option->name)) {
        return false;
    }
    for (size_t i = 0; i < rf_yaml_pair_count(mapping); i++) {
        rf_yaml_pair pair = rf_yaml_pair_at(self->document, mapping, i);
        const char *text = rf_yaml_text(self->document, pair.value, pair.key);

        if (!text) {
            return false;
        }
        text = rf_job_adopt(self->job, rf_text_format("%s=%s", pair.key, text));
        rf_step_add(self->step, (rf_step_value){option->name, text, option->role, pair.line});
    }
    return true;
}

static bool add_option(const reader *self, const rf_option *option, rf_yaml_pair pair)
{
    rf_step_value value = {option->name, NULL, option->role, pair.line};
    bool is_on;

    if (!option->value) {
        if (!rf_yaml_switch(self->document, pair.value, pair.key, &is_on)) {
            return false;
        }
        if (is_on) {
            rf_step_add(self->step, value);
        }
        return true;
    }
    if (!option->may_repeat) {
        return add_one(self, pair.value, pair.key, value);
    }
    if (pair.value->type == YAML_MAPPING_NODE && strchr(option->value, '=')) {
        return add_settings(self, pair.value, option);
    }
    return add_each(self, pair.value, pair.key, value);
}

static bool set_printed(const reader *self, rf_yaml_pair pair)
{
    rf_step_value value = {.role = RF_VALUE_OUTPUT_PATH};

    if (self->step->printed) {
        return rf_document_fail(self->document, pair.line,
                                "%s only prints, so give either 'output' or 'stdout'",
                                self->step->command->name);
    }
    bool ok = read_text(self, pair.value, pair.key, &value);

    self->step->printed = value.text;
    return ok && (rf_output_check_name(value.text, false, self->document->error) ||
                  rf_document_place_error(self->document, pair.line));
}

static bool read_options(const reader *self, rf_yaml options)
{
    for (size_t i = 0; i < rf_yaml_pair_count(options); i++) {
        rf_yaml_pair pair = rf_yaml_pair_at(self->document, options, i);
        rf_error ignored;
        const rf_option *option = rf_command_find_option(self->step->command, pair.key, &ignored);
        bool is_printed = strcmp(pair.key, "stdout") == 0 || strcmp(pair.key, "output") == 0;

        if (option ? !add_option(self, option, pair) : is_printed && !set_printed(self, pair)) {
            return false;
        }
    }
    return true;
}

static bool read_operands(const reader *self, rf_yaml options)
{
    rf_yaml arguments = rf_yaml_get(self->document, options, "arguments");
    rf_yaml inputs = rf_yaml_get(self->document, options, "input");
    rf_step_value input = {NULL, RF_PLACE_OF_PATH, RF_VALUE_INPUT_PATH, self->step->line};

    if (!inputs && !arguments) {
        rf_step_add(self->step, input);
    }
    return add_each(self, arguments, "arguments", (rf_step_value){0}) &&
           add_each(self, inputs, "input", input);
}

/* The command's own parser judges the values, as if there were that many runs. */
static bool try_values(const reader *self, size_t run_count)
{
    const rf_step *step = self->step;
    rf_step trial = {0};

    for (size_t i = 0; i < step->value_count; i++) {
        size_t copies = rf_job_has_placeholder(step->values[i].text) ? run_count : 1;

        for (; copies > 0; copies--) {
            rf_step_add(&trial, step->values[i]);
        }
    }
    rf_words words = rf_step_words(trial.values, trial.value_count);
    bool ok = rf_job_check_words(step->command, &words, self->document->error);

    rf_words_release(&words);
    free(trial.values);
    return ok;
}

/* The runs may not exist yet, so a final step passes if some likely number of them would do. */
static bool check_values(const reader *self)
{
    return self->is_final ? try_values(self, 8) || try_values(self, 2) : try_values(self, 1);
}

/* The line of an option that the error names, or else that of the step. */
static size_t line_at_fault(const reader *self)
{
    for (size_t i = 0; i < self->step->value_count; i++) {
        const rf_step_value *value = &self->step->values[i];
        char *option = rf_text_format("--%s", value->key ? value->key : "");
        bool is_named = value->key && strstr(self->document->error->message, option);

        free(option);
        if (is_named) {
            return value->line;
        }
    }
    return self->step->line;
}

/* A step that writes nothing else keeps what it prints, as in {run}.show.csv. */
static void name_printed(const reader *self)
{
    const rf_step_value *style = rf_step_find(self->step, "format");
    const rf_step *earlier = self->job->steps + (self->is_final ? self->job->run_step_count : 0);
    rf_buffer name = {0};
    size_t number = 1;

    for (; earlier < self->step; earlier++) {
        number += earlier->command == self->step->command;
    }
    rf_buffer_print(&name, "%s.%s", self->is_final ? self->job->name : RF_PLACE_OF_NAME,
                    self->step->command->name);
    if (number > 1) {
        rf_buffer_print(&name, "-%zu", number);
    }
    rf_buffer_print(&name, ".%s", style && strcmp(style->text, "text") != 0 ? style->text : "txt");
    self->step->printed = rf_job_keep(self->job, rf_buffer_text(&name));
    rf_buffer_release(&name);
}

/* An entry is `command`, or `command: options`. */
static bool split_entry(rf_document *document, rf_yaml node, rf_yaml_pair *entry)
{
    if (node->type == YAML_SCALAR_NODE) {
        *entry = (rf_yaml_pair){rf_yaml_text(document, node, "steps"), NULL, rf_yaml_line(node)};
        return entry->key != NULL;
    }
    if (rf_yaml_pair_count(node) != 1) {
        rf_document_fail(document, rf_yaml_line(node),
                         "a step is '- COMMAND:' with its options indented further below it, "
                         "or in { } after it");
        return false;
    }
    *entry = rf_yaml_pair_at(document, node, 0);
    return true;
}

bool rf_read_step(rf_document *document, rf_yaml node, const rf_command *const *commands,
                  bool is_final, rf_job *job)
{
    rf_yaml_pair entry;

    if (!split_entry(document, node, &entry)) {
        return false;
    }
    const rf_command *command = rf_command_find(commands, entry.key, document->error);

    if (!command) {
        return rf_document_place_error(document, entry.line);
    }
    if (command->is_no_step) {
        return rf_document_fail(document, entry.line, "'%s' cannot be a step; run it by itself",
                                command->name);
    }
    reader self = {document, job, rf_job_add_step(job, command, entry.line), is_final};

    if (!check_keys(&self, entry.value) || !read_operands(&self, entry.value) ||
        !read_options(&self, entry.value)) {
        return false;
    }
    if (!check_values(&self)) {
        return rf_document_place_error(document, line_at_fault(&self));
    }
    if (!self.step->printed && !rf_step_has(self.step, RF_VALUE_OUTPUT_PATH)) {
        name_printed(&self);
    }
    return true;
}
