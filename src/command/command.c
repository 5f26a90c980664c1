#include "command/command.h"

#include "base/memory.h"
#include "base/words.h"
#include "io/output.h"

static const rf_option help_option = {"help", NULL, "show this help", 'h'};

const rf_command *rf_command_find(const rf_command *const *commands, const char *name,
                                  rf_error *error)
{
    const char **names = NULL;
    size_t capacity = 0;
    size_t count = 0;

    for (; commands[count]; count++) {
        if (strcmp(commands[count]->name, name) == 0) {
            free(names);
            return commands[count];
        }
        RF_RESERVE(names, capacity, count + 1);
        names[count] = commands[count]->name;
    }
    const char *nearest = rf_text_nearest(name, names, count);

    if (nearest) {
        rf_error_set(error, RF_WRONG_USAGE, "unknown command '%s'; did you mean '%s'?", name,
                     nearest);
    } else {
        rf_error_set(error, RF_WRONG_USAGE, "unknown command '%s'; 'rankfold --help' lists them",
                     name);
    }
    free(names);
    return NULL;
}

/* By name, or else by letter. */
static const rf_option *look_up(const rf_command *command, const char *name, char letter)
{
    if (name ? strcmp(name, help_option.name) == 0 : letter == help_option.letter) {
        return &help_option;
    }
    for (const rf_option *const *group = command->option_groups; *group; group++) {
        for (const rf_option *option = *group; option->name; option++) {
            if (name ? strcmp(option->name, name) == 0 : option->letter == letter) {
                return option;
            }
        }
    }
    return NULL;
}

const rf_option *rf_command_find_option(const rf_command *command, const char *name,
                                        rf_error *error)
{
    const rf_option *found = look_up(command, name, 0);
    const char **names = NULL;
    size_t capacity = 0;
    size_t count = 0;

    if (found) {
        return found;
    }
    for (const rf_option *const *group = command->option_groups; *group; group++) {
        for (const rf_option *option = *group; option->name; option++) {
            RF_RESERVE(names, capacity, count + 1);
            names[count++] = option->name;
        }
    }
    const char *nearest = rf_text_nearest(name, names, count);

    if (nearest) {
        rf_error_set(error, RF_WRONG_USAGE, "%s has no option --%s; did you mean --%s?",
                     command->name, name, nearest);
    } else {
        rf_error_set(error, RF_WRONG_USAGE, "%s has no option --%s; see 'rankfold %s --help'",
                     command->name, name, command->name);
    }
    free(names);
    return NULL;
}

/* Finds the option of "--NAME", "--NAME=VALUE", "-L" or "-LVALUE". */
static const rf_option *parse_option(const rf_command *command, const char *word,
                                     const char **value, rf_error *error)
{
    if (word[1] != '-') {
        const rf_option *option = look_up(command, NULL, word[1]);

        *value = word[2] ? word + 2 : NULL;
        if (!option) {
            rf_error_set(error, RF_WRONG_USAGE, "%s has no option %s; see 'rankfold %s --help'",
                         command->name, word, command->name);
        }
        return option;
    }
    const char *equals = strchr(word, '=');
    char *name = rf_span_copy(rf_span_between(word + 2, equals ? equals : word + strlen(word)));
    const rf_option *option = rf_command_find_option(command, name, error);

    free(name);
    *value = equals ? equals + 1 : NULL;
    return option;
}

/*
 * Takes the flags of a word such as "-qfo", and returns the option of its last letter. It returns
 * NULL for any other word: a value never joins them, or a mistyped "-force" would name an output.
 */
static const rf_option *take_joined_flags(rf_arguments *arguments, const rf_command *command,
                                          const char *word)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const rf_option *option = look_up(command, NULL, *letter);

        if (!option || (option->value && letter[1])) {
            return NULL;
        }
    }
    for (word++; word[1]; word++) {
        rf_metadata_add(&arguments->options, look_up(command, NULL, *word)->name, "");
    }
    return look_up(command, NULL, *word);
}

static bool parse_words(rf_arguments *arguments, const rf_command *command,
                        const char *const *words, size_t word_count, rf_error *error)
{
    bool options_have_ended = false;

    for (size_t i = 0; i < word_count; i++) {
        const char *value = NULL;

        if (options_have_ended || words[i][0] != '-' || words[i][1] == '\0') {
            arguments->operands[arguments->operand_count++] = words[i];
            continue;
        }
        if (strcmp(words[i], "--") == 0) {
            options_have_ended = true;
            continue;
        }
        const rf_option *option = take_joined_flags(arguments, command, words[i]);

        option = option ? option : parse_option(command, words[i], &value, error);
        if (!option) {
            return false;
        }
        if (!option->value && value) {
            return rf_fail_usage(error, "--%s takes no value", option->name);
        }
        if (option->value && !value) {
            if (++i == word_count) {
                return rf_fail_usage(error, "--%s needs a value: %s", option->name, option->value);
            }
            value = words[i];
        }
        rf_metadata_add(&arguments->options, option->name, value ? value : "");
    }
    return true;
}

static bool check_output_names(const rf_arguments *arguments, const rf_command *command,
                               rf_error *error)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        rf_setting given = arguments->options.items[i];
        const rf_option *option = rf_command_find_option(command, given.key, error);

        if (option && option->role == RF_VALUE_OUTPUT_PATH &&
            !rf_output_check_name(given.value, command->may_write_gzip, error)) {
            return false;
        }
    }
    return true;
}

bool rf_arguments_parse(rf_arguments *arguments, const rf_command *command,
                        const char *const *words, size_t word_count, rf_error *error)
{
    rf_buffer line = {0};

    rf_buffer_print(&line, "rankfold %s", command->name);
    for (size_t i = 0; i < word_count; i++) {
        rf_buffer_append_text(&line, " ");
        rf_words_quote_for_shell(words[i], &line);
    }
    /* The operands end in NULL, as exec() wants them. */
    *arguments = (rf_arguments){.operands = rf_allocate_zeroed(word_count + 1, sizeof(char *)),
                                .line = rf_buffer_take_text(&line)};
    if (!parse_words(arguments, command, words, word_count, error)) {
        return false;
    }
    if (rf_argument(arguments, help_option.name)) {
        return true;
    }
    if (arguments->operand_count < command->min_operands) {
        return rf_fail_usage(error, "usage: rankfold %s %s; see 'rankfold %s --help'",
                             command->name, command->operands, command->name);
    }
    return (!command->check || command->check(arguments, error)) &&
           check_output_names(arguments, command, error);
}

void rf_arguments_release(rf_arguments *arguments)
{
    free(arguments->operands);
    rf_metadata_release(&arguments->options);
    free(arguments->line);
    *arguments = (rf_arguments){0};
}

const char *rf_argument(const rf_arguments *arguments, const char *name)
{
    return rf_metadata_last(&arguments->options, name);
}
