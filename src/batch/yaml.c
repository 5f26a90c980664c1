#include "batch/yaml.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <strings.h>

#define NO_BREAK_SPACE "\u00A0"

bool rf_document_fail(const rf_document *document, size_t line, const char *format, ...)
{
    rf_buffer message = {0};
    va_list arguments;

    va_start(arguments, format);
    rf_buffer_vprint(&message, format, arguments);
    va_end(arguments);
    rf_error_set(document->error, RF_WRONG_USAGE, "%s: line %zu: %s", document->path, line,
                 rf_buffer_text(&message));
    rf_buffer_release(&message);
    return false;
}

bool rf_document_place_error(const rf_document *document, size_t line)
{
    return rf_document_fail(document, line, "%s", document->error->message);
}

static const char *remedy_for(rf_span line)
{
    if (rf_span_find(line, "\t")) {
        return "indent with spaces, not tabs";
    }
    if (rf_span_starts_with(line, "```")) {
        return "remove the lines of backticks";
    }
    if (rf_span_find(line, "{run}") || rf_span_find(line, "{input}") || rf_span_find(line, "*")) {
        return "put values that hold { or * in quotes, as in \"{run}.h5\"";
    }
    return "check the indentation, quotes and brackets up to here";
}

static bool fail_syntax(const rf_document *document, const yaml_parser_t *parser, rf_span text)
{
    /* A bad character has an offset and no line. */
    bool has_line = parser->error != YAML_READER_ERROR;
    const char *place = text.start + parser->problem_offset;
    rf_span line = rf_span_of("");
    size_t number = 0;

    while ((has_line ? number <= parser->problem_mark.line : text.start <= place) &&
           rf_span_next_line(&text, &line)) {
        number++;
    }
    return rf_document_fail(document, number, "not valid YAML: %s; %s",
                            parser->problem ? parser->problem : "no memory",
                            has_line ? remedy_for(line) : "a job file is plain text");
}

/* It comes with text that is pasted from a web page, and looks just like a space. */
static bool check_spaces(const rf_document *document, rf_span text)
{
    size_t number = 1;

    for (rf_span line; rf_span_next_line(&text, &line); number++) {
        if (rf_span_find(line, ":" NO_BREAK_SPACE) || rf_span_find(line, "-" NO_BREAK_SPACE) ||
            rf_span_starts_with(rf_span_trim(line), NO_BREAK_SPACE)) {
            return rf_document_fail(document, number, "has a no-break space; type a plain one");
        }
    }
    return true;
}

static bool check_nothing_follows(const rf_document *document, yaml_parser_t *parser, rf_span text)
{
    yaml_document_t next;

    if (!yaml_parser_load(parser, &next)) {
        return fail_syntax(document, parser, text);
    }
    rf_yaml root = yaml_document_get_root_node(&next);
    bool ok = !root || rf_yaml_is_null(root) ||
              rf_document_fail(document, next.start_mark.line + 1,
                               "a second document starts here; give each job its own file");

    yaml_document_delete(&next);
    return ok;
}

rf_yaml rf_document_parse(rf_document *document, const char *path, rf_span text, rf_error *error)
{
    yaml_parser_t parser;

    *document = (rf_document){.path = path, .error = error};
    if (!check_spaces(document, text)) {
        return NULL;
    }
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.start, text.length);
    bool ok = yaml_parser_load(&parser, &document->yaml)
                  ? check_nothing_follows(document, &parser, text)
                  : fail_syntax(document, &parser, text);
    rf_yaml root = ok ? yaml_document_get_root_node(&document->yaml) : NULL;

    if (ok && !root) {
        rf_error_set(error, RF_WRONG_USAGE, "%s: is empty; 'rankfold run --help' shows a job file",
                     path);
    }
    yaml_parser_delete(&parser);
    return root;
}

void rf_document_release(rf_document *document)
{
    yaml_document_delete(&document->yaml);
}

size_t rf_yaml_line(rf_yaml node)
{
    return node->start_mark.line + 1;
}

static const char *scalar_text(rf_yaml node)
{
    return (const char *)node->data.scalar.value;
}

static bool is_one_of(const char *text, const char *first, const char *second, const char *third)
{
    return strcasecmp(text, first) == 0 || strcasecmp(text, second) == 0 ||
           strcasecmp(text, third) == 0;
}

bool rf_yaml_is_null(rf_yaml node)
{
    return !node ||
           (node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
            is_one_of(scalar_text(node), "", "~", "null"));
}

size_t rf_yaml_item_count(rf_yaml node)
{
    if (rf_yaml_is_null(node)) {
        return 0;
    }
    if (node->type != YAML_SEQUENCE_NODE) {
        return 1;
    }
    return (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
}

rf_yaml rf_yaml_item(rf_document *document, rf_yaml node, size_t position)
{
    if (node->type != YAML_SEQUENCE_NODE) {
        return node;
    }
    return yaml_document_get_node(&document->yaml, node->data.sequence.items.start[position]);
}

size_t rf_yaml_pair_count(rf_yaml node)
{
    if (!node || node->type != YAML_MAPPING_NODE) {
        return 0;
    }
    return (size_t)(node->data.mapping.pairs.top - node->data.mapping.pairs.start);
}

rf_yaml_pair rf_yaml_pair_at(rf_document *document, rf_yaml node, size_t position)
{
    yaml_node_pair_t pair = node->data.mapping.pairs.start[position];
    rf_yaml key = yaml_document_get_node(&document->yaml, pair.key);

    return (rf_yaml_pair){key->type == YAML_SCALAR_NODE ? scalar_text(key) : "",
                          yaml_document_get_node(&document->yaml, pair.value), rf_yaml_line(key)};
}

rf_yaml rf_yaml_get(rf_document *document, rf_yaml node, const char *key)
{
    for (size_t i = 0; i < rf_yaml_pair_count(node); i++) {
        rf_yaml_pair pair = rf_yaml_pair_at(document, node, i);

        if (strcmp(pair.key, key) == 0) {
            return pair.value;
        }
    }
    return NULL;
}

bool rf_yaml_check_mapping(rf_document *document, rf_yaml node, const char *owner)
{
    if (!rf_yaml_is_null(node) && node->type != YAML_MAPPING_NODE) {
        return rf_document_fail(document, rf_yaml_line(node),
                                "%s must be made of 'key: value' pairs", owner);
    }
    for (size_t i = 0; i < rf_yaml_pair_count(node); i++) {
        rf_yaml_pair pair = rf_yaml_pair_at(document, node, i);

        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(rf_yaml_pair_at(document, node, earlier).key, pair.key) == 0) {
                return rf_document_fail(document, pair.line, "%s has '%s' twice; keep one", owner,
                                        pair.key);
            }
        }
    }
    return true;
}

static bool fail_unknown_key(const rf_document *document, rf_yaml_pair pair, const char *owner,
                             const char *const *valid, size_t valid_count)
{
    const char *nearest = rf_text_nearest(pair.key + strspn(pair.key, "-"), valid, valid_count);
    rf_buffer remedy = {0};

    if (nearest) {
        rf_buffer_print(&remedy, "did you mean '%s'?", nearest);
    } else if (rf_yaml_is_null(pair.value) && rf_is_digit(pair.key[0])) {
        rf_buffer_append_text(&remedy, "put a value that holds a comma in quotes");
    } else {
        for (size_t i = 0; i < valid_count; i++) {
            rf_buffer_print(&remedy, "%s%s", i > 0 ? ", " : "it takes ", valid[i]);
        }
    }
    rf_document_fail(document, pair.line, "unknown key '%s' in %s; %s", pair.key, owner,
                     rf_buffer_text(&remedy));
    rf_buffer_release(&remedy);
    return false;
}

bool rf_yaml_check_keys(rf_document *document, rf_yaml node, const char *owner,
                        const char *const *valid, size_t valid_count)
{
    for (size_t i = 0; i < rf_yaml_pair_count(node); i++) {
        rf_yaml_pair pair = rf_yaml_pair_at(document, node, i);
        size_t found = 0;

        while (found < valid_count && strcmp(valid[found], pair.key) != 0) {
            found++;
        }
        if (found == valid_count) {
            return fail_unknown_key(document, pair, owner, valid, valid_count);
        }
    }
    return rf_yaml_check_mapping(document, node, owner);
}

const char *rf_yaml_text(const rf_document *document, rf_yaml node, const char *owner)
{
    const char *problem = NULL;

    if (node->type == YAML_MAPPING_NODE) {
        problem = "must be text; put a value that starts with { in quotes";
    } else if (node->type != YAML_SCALAR_NODE) {
        problem = "takes one value, not a list";
    } else if (rf_yaml_is_null(node) || node->data.scalar.length == 0) {
        problem = "needs a value";
    } else if (strlen(scalar_text(node)) != node->data.scalar.length) {
        problem = "cannot hold a NUL";
    } else if (rf_span_starts_with(rf_span_of(scalar_text(node)), "\u201C") &&
               node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
        problem = "starts with a typographic quote; use a plain one";
    }
    if (problem) {
        rf_document_fail(document, rf_yaml_line(node), "'%s' %s", owner, problem);
    }
    return problem ? NULL : scalar_text(node);
}

bool rf_yaml_switch(const rf_document *document, rf_yaml node, const char *owner, bool *is_on)
{
    const char *text = node->type == YAML_SCALAR_NODE ? scalar_text(node) : "?";

    /* As in `{strict}`, a key alone turns its switch on. */
    *is_on = !*text || is_one_of(text, "true", "yes", "on");
    return *is_on || is_one_of(text, "false", "no", "off") ||
           rf_document_fail(document, rf_yaml_line(node), "'%s' must be true or false", owner);
}
