#include "formats/samples/common/fields.h"

#include "base/number.h"

enum { MAX_ADDRESS_DIGITS = 16, MAX_COUNT_DIGITS = 15 };

bool rf_fields_parse_address(rf_span text, uint64_t *address)
{
    *address = 0;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.start[i];

        if (!rf_is_digit(byte) && (byte < 'a' || byte > 'f')) {
            return false;
        }
        *address = *address << 4 | (uint64_t)(rf_is_digit(byte) ? byte - '0' : byte - 'a' + 10);
    }
    return text.length > 0 && text.length <= MAX_ADDRESS_DIGITS;
}

bool rf_fields_parse_sample_count(rf_span text, int64_t *count)
{
    return text.length > 0 && text.length <= MAX_COUNT_DIGITS && rf_is_digit(text.start[0]) &&
           rf_number_parse_integer(text, count);
}

bool rf_fields_parse_source_place(rf_span text, rf_span *file, int64_t *line)
{
    const char *remark = rf_fields_find_opening(text);
    int32_t number;

    text = rf_span_trim(remark ? rf_span_between(text.start, remark) : text);
    const char *colon = rf_span_find_last(text, ":");

    if (!colon || colon == text.start || rf_is_blank(colon[-1]) ||
        !rf_number_parse_index(rf_span_between(colon + 1, rf_span_end(text)), &number)) {
        return false;
    }
    *file = rf_span_between(text.start, colon);
    while (rf_span_skip(file, "./")) {
    }
    file->length = rf_span_is(*file, "??") ? 0 : file->length;
    *line = number > 0 ? number : -1;
    return true;
}

bool rf_fields_parse_instruction(rf_span text, uint64_t *address, rf_span *instruction)
{
    rf_span word;

    if (!rf_span_next_word(&text, &word) || !rf_span_ends_with(word, ":")) {
        return false;
    }
    *instruction = rf_span_trim(text);
    return instruction->length > 0 &&
           rf_fields_parse_address((rf_span){word.start, word.length - 1}, address);
}

const char *rf_fields_find_opening(rf_span text)
{
    size_t depth = 0;

    if (!rf_span_ends_with(text, ")")) {
        return NULL;
    }
    for (size_t i = text.length; i-- > 0;) {
        depth += text.start[i] == ')';
        if (text.start[i] == '(' && --depth == 0) {
            return text.start + i;
        }
    }
    return NULL;
}

static rf_span without_return_type(rf_span name)
{
    const char *operator_name = rf_span_find(name, "operator");
    const char *end = operator_name ? operator_name : rf_span_end(name);
    const char *start = name.start;
    int64_t depth = 0;

    for (const char *at = name.start; at < end; at++) {
        depth += *at == '<' || *at == '(' || *at == '{';
        depth -= *at == '>' || *at == ')' || *at == '}';
        if (*at == ' ' && depth == 0) {
            start = at + 1;
        }
    }
    return rf_span_between(start, rf_span_end(name));
}

rf_span rf_fields_bare_symbol(rf_span name)
{
    const char *closing = rf_span_find_last(name, ")");

    /* Parentheses before a scope, as in "(anonymous namespace)::f", hold no arguments. */
    if (!closing || (closing + 1 < rf_span_end(name) && closing[1] != ' ')) {
        return name;
    }
    const char *opening = rf_fields_find_opening(rf_span_between(name.start, closing + 1));

    if (!opening || opening == name.start) {
        return name;
    }
    rf_span bare = rf_span_between(name.start, opening);

    return rf_span_ends_with(bare, "::operator") ? name : without_return_type(bare);
}

rf_span rf_fields_nameless_symbol(rf_span module, rf_buffer *name)
{
    const char *slash = rf_span_find_last(module, "/");
    rf_span file = slash ? rf_span_between(slash + 1, rf_span_end(module)) : module;

    file = file.length > 0 ? file : rf_span_of("unknown");
    name->length = 0;
    rf_buffer_append_text(name, "[");
    rf_buffer_append(name, file.start, file.length);
    rf_buffer_append_text(name, "]");
    return rf_buffer_span(name);
}
