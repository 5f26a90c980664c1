/* Operators wait on a stack until their operands are complete, so that nothing recurses. */
#include "model/formula_parse.h"

#include "base/number.h"
#include "model/derived.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#define CALLS_NAME "calls"

typedef enum { END, NUMBER, NAME, SIGN, OPEN_QUOTE } token_kind;

typedef struct {
    token_kind kind;
    const char *start;
    double number;
} token;

typedef struct {
    rf_formula_scope scope;
    const char *at;
    rf_buffer name; /* of the last token, without quotes */
} scanner;

static bool starts_name(char byte)
{
    return isalpha((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static const char *skip_word(const char *at)
{
    while (starts_name(*at) || rf_is_digit(*at) || *at == '.' || *at == ':') {
        at++;
    }
    return at;
}

static uint32_t find_metric(const rf_metrics *metrics, rf_span name)
{
    uint32_t found = RF_NONE;

    for (uint32_t id = 0; metrics && id < metrics->count; id++) {
        const char *own = metrics->items[id].name;

        if (rf_span_is(name, own)) {
            return id;
        }
        if (found == RF_NONE && strlen(own) == name.length &&
            strncasecmp(own, name.start, name.length) == 0) {
            found = id;
        }
    }
    return found;
}

/* A hyphen is a part of the name if the run has such a metric, as with perf's cache-misses. */
static void scan_bare_name(scanner *self)
{
    const char *start = self->at;

    self->at = skip_word(start);
    for (const char *end = self->at; *end == '-';) {
        end = skip_word(end + 1);
        if (find_metric(self->scope.metrics, rf_span_between(start, end)) != RF_NONE) {
            self->at = end;
        }
    }
    rf_buffer_append(&self->name, start, (size_t)(self->at - start));
}

/* Returns false if the closing quote is missing. Two quotes in a row stand for one. */
static bool scan_quoted_name(scanner *self)
{
    char quote = *self->at++;

    for (; *self->at; self->at++) {
        if (*self->at == quote && *++self->at != quote) {
            return true;
        }
        rf_buffer_append(&self->name, self->at, 1);
    }
    return false;
}

static token scan(scanner *self)
{
    while (rf_is_blank(*self->at)) {
        self->at++;
    }
    token found = {END, self->at};
    const char *end = rf_is_digit(*self->at) || *self->at == '.'
                          ? rf_number_scan_real(self->at, &found.number)
                          : NULL;

    self->name.length = 0;
    if (end) {
        found.kind = NUMBER;
        self->at = end;
    } else if (*self->at == '"' || *self->at == '\'') {
        found.kind = scan_quoted_name(self) ? NAME : OPEN_QUOTE;
    } else if (starts_name(*self->at)) {
        found.kind = NAME;
        scan_bare_name(self);
    } else if (*self->at) {
        found.kind = SIGN;
        self->at++;
    }
    return found;
}

typedef struct {
    scanner scanner;
    rf_formula *formula;
    rf_buffer waiting; /* operators and opening brackets, a byte each */
    bool wants_value;
    bool is_too_long;
} parser;

enum { BRACKET = RF_FORMULA_NEGATE + 1 };

static void emit(parser *self, rf_formula_step step)
{
    self->is_too_long |= self->formula->step_count == RF_FORMULA_MAX_STEPS;
    if (!self->is_too_long) {
        self->formula->steps[self->formula->step_count++] = step;
    }
}

static void emit_operand(parser *self, uint32_t operand)
{
    rf_formula *formula = self->formula;
    uint32_t position = 0;

    while (position < formula->operand_count && formula->operands[position] != operand) {
        position++;
    }
    self->is_too_long |= position == RF_FORMULA_MAX_OPERANDS;
    if (!self->is_too_long && position == formula->operand_count) {
        formula->operands[formula->operand_count++] = operand;
    }
    emit(self, (rf_formula_step){RF_FORMULA_OPERAND, position});
}

static bool fail_unknown(const rf_metrics *metrics, const char *name, rf_error *error)
{
    rf_buffer names = {0};

    for (size_t i = 0; i < metrics->count; i++) {
        rf_buffer_print(&names, "%s, ", metrics->items[i].name);
    }
    rf_error_set(error, RF_WRONG_USAGE,
                 "the run has no metric '%s'; put an odd name in double quotes, and choose from "
                 "%s" CALLS_NAME,
                 name, rf_buffer_text(&names));
    rf_buffer_release(&names);
    return false;
}

static bool take_name(parser *self, rf_error *error)
{
    rf_formula_scope scope = self->scanner.scope;
    const char *name = rf_buffer_text(&self->scanner.name);
    uint32_t id = find_metric(scope.metrics, rf_span_of(name));

    if (!scope.metrics || (id == RF_NONE && strcasecmp(name, CALLS_NAME) == 0)) {
        emit_operand(self, RF_FORMULA_CALLS);
        return true;
    }
    if (id == RF_NONE) {
        return fail_unknown(scope.metrics, name, error);
    }
    const rf_metric *metric = &scope.metrics->items[id];

    if (!rf_metric_is_sum(metric) || rf_derived_expression(scope.metadata, metric->name)) {
        return rf_fail_usage(error, "'%s' is no sum to compute from; use the counts behind it",
                             metric->name);
    }
    emit_operand(self, id);
    return true;
}

static int precedence(int operation)
{
    static const int of_operation[] = {
        [BRACKET] = 0,           [RF_FORMULA_ADD] = 1,      [RF_FORMULA_SUBTRACT] = 1,
        [RF_FORMULA_DIVIDE] = 2, [RF_FORMULA_MULTIPLY] = 2, [RF_FORMULA_NEGATE] = 3,
    };

    return of_operation[operation];
}

static void push(parser *self, int operation)
{
    rf_buffer_append(&self->waiting, &(char){(char)operation}, 1);
}

/* Emits the waiting operators that bind at least as tightly as `next`, back to the last bracket. */
static void flush(parser *self, rf_formula_operation next)
{
    rf_buffer *waiting = &self->waiting;

    while (waiting->length > 0 &&
           precedence(waiting->data[waiting->length - 1]) >= precedence((int)next)) {
        emit(self, (rf_formula_step){(rf_formula_operation)waiting->data[--waiting->length]});
    }
}

static bool take_value(parser *self, token next, rf_error *error)
{
    self->wants_value = next.kind == SIGN;
    if (next.kind == NAME) {
        return take_name(self, error);
    }
    if (next.kind == NUMBER && isfinite(next.number)) {
        emit(self, (rf_formula_step){RF_FORMULA_NUMBER, 0, next.number});
    } else if (*next.start == '(' || *next.start == '-') {
        push(self, *next.start == '(' ? BRACKET : RF_FORMULA_NEGATE);
    } else if (next.kind == END) {
        return rf_fail_usage(error, "a metric or a number is missing at the end");
    } else if (*next.start != '+') {
        return rf_fail_usage(error, "a metric or a number should stand at '%s'", next.start);
    }
    return true;
}

static bool take_operator(parser *self, token next, rf_error *error)
{
    static const char signs[] = "+-*/"; /* in the order of their operations */
    const char *sign = next.kind == SIGN ? strchr(signs, *next.start) : NULL;

    if (sign) {
        rf_formula_operation operation = RF_FORMULA_ADD + (unsigned)(sign - signs);

        flush(self, operation);
        push(self, (int)operation);
        self->wants_value = true;
        return true;
    }
    flush(self, RF_FORMULA_ADD);
    if (next.kind == END) {
        return self->waiting.length == 0 || rf_fail_usage(error, "a ')' is missing");
    }
    if (*next.start != ')') {
        return rf_fail_usage(
            error, "one of + - * / should stand at '%s'; put an odd name in double quotes",
            next.start);
    }
    return self->waiting.length-- > 0 || rf_fail_usage(error, "a '(' is missing");
}

bool rf_formula_parse(const char *text, rf_formula_scope scope, rf_formula *formula,
                      rf_error *error)
{
    parser self = {.scanner = {scope, text}, .formula = formula, .wants_value = true};
    bool ok = true;

    formula->step_count = formula->operand_count = 0;
    for (token next = {SIGN}; ok && next.kind != END;) {
        next = scan(&self.scanner);
        if (next.kind == OPEN_QUOTE) {
            ok = rf_fail_usage(error, "the closing quote of %s is missing", next.start);
        } else {
            ok = self.wants_value ? take_value(&self, next, error)
                                  : take_operator(&self, next, error);
        }
    }
    rf_buffer_release(&self.scanner.name);
    rf_buffer_release(&self.waiting);
    if (ok && self.is_too_long) {
        return rf_fail_usage(error, "it may have at most %d metrics, and %d terms and signs",
                             RF_FORMULA_MAX_OPERANDS, RF_FORMULA_MAX_STEPS);
    }
    return ok && (formula->operand_count > 0 || rf_fail_usage(error, "it names no metric"));
}

static void print_name(const char *name, rf_buffer *out)
{
    if (starts_name(*name) && !*skip_word(name)) {
        rf_buffer_append_text(out, name);
        return;
    }
    rf_buffer_append_text(out, "\"");
    for (; *name; name++) {
        rf_buffer_print(out, "%c%s", *name, *name == '"' ? "\"" : "");
    }
    rf_buffer_append_text(out, "\"");
}

static void expand_name(scanner *self, rf_buffer *out)
{
    const char *name = rf_buffer_text(&self->name);
    uint32_t id = find_metric(self->scope.metrics, rf_span_of(name));

    name = id != RF_NONE ? self->scope.metrics->items[id].name : name;
    const char *expression = rf_derived_expression(self->scope.metadata, name);

    if (expression) {
        rf_buffer_print(out, "(%s)", expression);
    } else {
        print_name(name, out);
    }
}

void rf_formula_parse_expand(const char *text, rf_formula_scope scope, rf_buffer *out)
{
    scanner self = {scope, text};
    bool is_joined = true; /* to the next token, without a blank */
    bool is_after_value = false;

    for (token next = scan(&self); next.kind != END; next = scan(&self)) {
        rf_buffer_append_text(out, is_joined || *next.start == ')' ? "" : " ");
        if (next.kind == NAME) {
            expand_name(&self, out);
        } else {
            rf_buffer_append(out, next.start, (size_t)(self.at - next.start));
        }
        is_joined = next.kind == SIGN && *next.start != ')' && !is_after_value;
        is_after_value = next.kind != SIGN || *next.start == ')';
    }
    rf_buffer_release(&self.name);
}
