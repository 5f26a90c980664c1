#include "cli/tagged.h"

#include "base/memory.h"
#include "output/protect.h"
#include "store/tags.h"

static bool may_be_tag(const char *word)
{
    return rf_is_digit(word[0]) && strchr(word, '@');
}

static bool is_input(const rf_command *command, rf_setting option)
{
    rf_error unused;
    const rf_option *known = rf_command_find_option(command, option.key, &unused);

    return known &&
           (known->role == RF_VALUE_INPUT_PATH || known->role == RF_VALUE_TIME_OR_INPUT_PATH);
}

/* Goes by the words alone, so that all processes come to the same answer. */
static bool may_have_tags(const rf_command *command, const rf_arguments *arguments)
{
    bool found = false;

    for (size_t i = 0; i < arguments->operand_count; i++) {
        found |= may_be_tag(arguments->operands[i]);
    }
    for (size_t i = 0; i < arguments->options.count; i++) {
        found |= may_be_tag(arguments->options.items[i].value) &&
                 is_input(command, arguments->options.items[i]);
    }
    return found && !command->takes_operands_literally;
}

bool rf_tagged_fail_removal(const char *word, rf_error *error)
{
    return rf_fail_usage(
        error, "%s: --remove-inputs takes nothing from the store; use 'rankfold store rm'", word);
}

/* Packs the option's name, or "" for an operand, before each path that the word stands for. */
static bool expand(rf_checkout *files, const char *option, const char *word, rf_buffer *packed,
                   rf_error *error)
{
    size_t first = files->paths.count;
    bool ok = rf_checkout_word(files, word, error);

    for (size_t i = first; i < files->paths.count; i++) {
        rf_pack_text(packed, option);
        rf_pack_text(packed, files->paths.items[i]);
    }
    return ok;
}

static bool expand_all(const rf_command *command, const rf_arguments *arguments, rf_checkout *files,
                       rf_buffer *packed, rf_error *error)
{
    bool removes_inputs = rf_argument(arguments, "remove-inputs") != NULL;
    bool ok = true;

    for (size_t i = 0; ok && i < arguments->operand_count; i++) {
        const char *word = arguments->operands[i];
        rf_tag tag;

        ok = removes_inputs && rf_tags_parse(word, &tag) ? rf_tagged_fail_removal(word, error)
                                                         : expand(files, "", word, packed, error);
    }
    for (size_t i = 0; ok && i < arguments->options.count; i++) {
        rf_setting option = arguments->options.items[i];

        if (is_input(command, option)) {
            ok = expand(files, option.key, option.value, packed, error);
        } else {
            rf_pack_text(packed, option.key);
            rf_pack_text(packed, option.value);
        }
    }
    return ok;
}

static bool run_expanded(const rf_command *command, const rf_call *call, rf_span packed,
                         rf_error *error)
{
    rf_arguments arguments = {.operands = rf_allocate_zeroed(packed.length / 2 + 1, sizeof(char *)),
                              .line = rf_text_copy(call->arguments->line)};
    rf_call expanded = *call;

    while (packed.length > 0) {
        const char *option = rf_unpack_text(&packed);
        const char *value = rf_unpack_text(&packed);

        if (*option) {
            rf_metadata_add(&arguments.options, option, value);
        } else {
            arguments.operands[arguments.operand_count++] = value;
        }
    }
    expanded.arguments = &arguments;
    bool ok = rf_protect_options_and_run(command, &expanded, error);

    rf_arguments_release(&arguments);
    return ok;
}

bool rf_tagged_run(const rf_command *command, const rf_call *call, rf_error *error)
{
    const rf_comm *comm = call->context.comm;
    rf_checkout files = {0};
    rf_buffer packed = {0};

    if (!may_have_tags(command, call->arguments)) {
        return rf_protect_options_and_run(command, call, error);
    }
    bool ok = rf_comm_agree(comm,
                            !rf_comm_is_root(comm) ||
                                expand_all(command, call->arguments, &files, &packed, error),
                            error);

    if (ok) {
        rf_comm_broadcast_buffer(comm, 0, &packed);
        ok = run_expanded(command, call, rf_buffer_span(&packed), error);
    }
    rf_buffer_release(&packed);
    rf_checkout_release(&files);
    return ok;
}
