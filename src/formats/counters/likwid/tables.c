#include "formats/counters/likwid/tables.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/local_number.h"

#include <math.h>

typedef struct {
    rf_likwid_tables result;

    rf_span *fields; /* of the current line, without empty ones at its end */
    size_t field_count;
    size_t field_capacity;

    rf_likwid_column *columns; /* none outside tables, and in those of statistics */
    size_t column_count;
    size_t column_capacity;
    size_t name_fields; /* 2 in a table of events, whose rows also name a counter */

    rf_span region;
    rf_span group;
    const char *title;
    int32_t rows_due; /* as the title promised; -1 if there is none */
    bool is_region_info;
    int rules_due; /* that the present boxed table still lacks */
} parser;

static void note_damage(parser *self, const char *at, const char *problem)
{
    if (!self->result.damage) {
        self->result.damage = problem;
        self->result.damage_at = at;
    }
}

/* likwid quotes nothing, but a spreadsheet may have saved the file since. */
static bool take_field(rf_span *rest, const char *separator, rf_span *field)
{
    if (rest->start && rf_span_starts_with(*rest, "\"")) {
        rf_span inside = {rest->start + 1, rest->length - 1};
        const char *closing = rf_span_find(inside, "\"");

        if (closing) {
            *rest = rf_span_between(closing, rf_span_end(*rest));
            rf_span_next_field(rest, separator, field);
            *field = rf_span_between(inside.start, closing);
            return true;
        }
    }
    return rf_span_next_field(rest, separator, field);
}

static void split(parser *self, rf_span line, const char *separator)
{
    size_t count = 0;

    self->field_count = 0;
    for (rf_span field; take_field(&line, separator, &field);) {
        RF_RESERVE(self->fields, self->field_capacity, count + 1);
        self->fields[count++] = rf_span_trim(field);
        self->field_count = self->fields[count - 1].length > 0 ? count : self->field_count;
    }
}

static rf_span join(const parser *self, size_t first, size_t end)
{
    return rf_span_between(self->fields[first].start, rf_span_end(self->fields[end - 1]));
}

static bool parse_column(rf_span text, rf_likwid_column *column)
{
    rf_span rank;

    *column = (rf_likwid_column){rf_span_of(""), -1, 0};
    if (rf_span_skip(&text, "HWThread ") || rf_span_skip(&text, "Core ") ||
        rf_span_skip(&text, "core ")) {
        return rf_number_parse_index(text, &column->cpu);
    }
    return rf_span_next_field(&text, ":", &column->host) && rf_span_next_field(&text, ":", &rank) &&
           text.start && rf_number_parse_index(rank, &column->rank) &&
           rf_number_parse_index(text, &column->cpu);
}

static bool take_column_heads(parser *self)
{
    bool has_events =
        rf_span_is(self->fields[0], "Event") && rf_span_is(self->fields[1], "Counter");
    bool is_region_info = rf_span_is(self->fields[0], "Region Info");

    if (!has_events && !is_region_info && !rf_span_is(self->fields[0], "Metric")) {
        return false;
    }
    self->is_region_info = is_region_info;
    self->name_fields = has_events ? 2 : 1;
    self->column_count = 0;
    RF_RESERVE(self->columns, self->column_capacity, self->field_count);
    for (size_t i = self->name_fields;
         i < self->field_count && parse_column(self->fields[i], &self->columns[self->column_count]);
         i++) {
        self->column_count++;
    }
    return true;
}

static void end_table(parser *self)
{
    if (self->rows_due > 0) {
        note_damage(self, self->title, "this table lacks some of its rows");
    }
    self->rows_due = -1;
    self->column_count = 0;
}

/* TABLE,[Region R,]Group G KIND,NAME,ROWS */
static void take_title(parser *self)
{
    size_t count = self->field_count;

    end_table(self);
    self->title = self->fields[0].start;
    if (count < 4 || !rf_number_parse_index(self->fields[count - 1], &self->rows_due)) {
        note_damage(self, self->title, "expected a table's group and number of rows");
        return;
    }
    self->group = self->fields[count - 2];
    if (rf_span_is(self->group, "Custom")) {
        rf_span kind = self->fields[count - 3];
        const char *end = rf_span_find(kind, " Raw");

        self->group = end ? rf_span_between(kind.start, end) : kind;
    }
    /* likwid-mpirun 4.3 names no region above the metrics; they belong to the events before. */
    if (count > 4 && !(rf_span_is(self->fields[1], "Region nil") &&
                       rf_span_find(self->fields[count - 3], " Metric"))) {
        self->region = join(self, 1, count - 3);
        rf_span_skip(&self->region, "Region ");
    }
}

static bool take_machine_fact(parser *self)
{
    rf_span *facts[] = {&self->result.cpu_name, &self->result.cpu_type, &self->result.cpu_clock};
    static const char *const keys[] = {"CPU name", "CPU type", "CPU clock"};

    for (size_t i = 0; i < RF_COUNT_OF(keys); i++) {
        if (rf_span_starts_with(self->fields[0], keys[i])) {
            *facts[i] = self->field_count == 2 ? self->fields[1] : join(self, 1, self->field_count);
            return true;
        }
    }
    return false;
}

static bool parse_value(rf_span field, double *value)
{
    static const char *const unknown[] = {"-", "nan", "-nan", "inf", "-inf", "nil"};

    *value = NAN;
    for (size_t i = 0; i < RF_COUNT_OF(unknown); i++) {
        if (rf_span_is(field, unknown[i])) {
            return true;
        }
    }
    return rf_local_number_parse(field, value);
}

static bool are_values(const parser *self, size_t first, size_t end)
{
    double ignored;

    while (first < end && parse_value(self->fields[first], &ignored)) {
        first++;
    }
    return first == end;
}

static void add_cell(parser *self, rf_likwid_cell cell)
{
    RF_RESERVE(self->result.cells, self->result.capacity, self->result.count + 1);
    self->result.cells[self->result.count++] = cell;
}

/*
 * A row is taken apart from its right end, as names may hold commas. Too many numbers mean decimal
 * commas, which can be undone only if every number has one.
 */
static bool take_row(parser *self)
{
    size_t first = self->field_count - RF_MIN(self->field_count, self->column_count);
    size_t step = 1;

    if (first < self->name_fields || !are_values(self, first, self->field_count)) {
        return false;
    }
    if (first > self->name_fields && are_values(self, first - 1, first)) {
        step = 2;
        if (first != self->name_fields + self->column_count) {
            note_damage(self, self->fields[0].start,
                        "decimal commas cannot be told from separators; run likwid with LC_ALL=C");
            return true;
        }
        first = self->name_fields;
    }
    rf_likwid_cell cell = {self->region, self->group, join(self, 0, first + 1 - self->name_fields),
                           self->name_fields == 2 ? self->fields[first - 1] : rf_span_of("")};

    for (size_t i = 0; i < self->column_count; i++, first += step) {
        cell.column = self->columns[i];
        if (parse_value(join(self, first, first + step), &cell.value) && !isnan(cell.value)) {
            add_cell(self, cell);
        }
    }
    return true;
}

static void take_data_line(parser *self)
{
    bool is_past_end = self->rows_due == 0 && !self->is_region_info;

    /* The rows of statistics are only counted. */
    if (!is_past_end && (self->column_count == 0 || take_row(self))) {
        self->rows_due -= self->rows_due > 0 && !self->is_region_info;
    }
}

static void take_line(parser *self, bool follows_struct)
{
    rf_span first = self->fields[0];
    int32_t number;

    /* The program's last output may lack its line end. */
    if (rf_span_ends_with(first, "STRUCT")) {
        end_table(self);
        self->region = rf_span_of("");
    } else if (rf_span_ends_with(first, "TABLE")) {
        take_title(self);
    } else if (follows_struct && self->field_count > 2 && rf_number_parse_index(first, &number)) {
        self->group = self->fields[1];
        self->region = join(self, 2, self->field_count);
    } else if (self->rows_due < 0 && rf_span_is(first, "Region")) {
        self->region = join(self, 1, self->field_count);
    } else if (self->rows_due < 0 && rf_span_is(first, "Group")) {
        self->group = self->fields[1];
    } else if (!take_machine_fact(self) && !take_column_heads(self)) {
        take_data_line(self);
    }
}

/* "Group 1: NAME", "Group 1:", or "Group: 1". A set of events has no name, or "Custom". */
static void take_boxed_group(parser *self, rf_span text)
{
    rf_span number;

    if (rf_span_skip(&text, "Group: ")) {
        self->group = text;
    } else if (rf_span_next_field(&text, ":", &number) && text.start) {
        text = rf_span_trim(text);
        /* likwid 4.0 has the region in the place of the name. */
        bool has_region = rf_span_skip(&text, "Region ");

        self->region = has_region ? text : self->region;
        self->group = has_region || text.length == 0 || rf_span_is(text, "Custom") ? number : text;
    }
}

/* The lines between boxed tables, among which may be the program's own. */
static void take_boxed_title(parser *self, rf_span line)
{
    const char *group = rf_span_find_last(line, ", Group ");

    if (rf_span_skip(&line, "Region: ")) {
        self->region = rf_span_trim(line);
    } else if (group && group > line.start + strlen("Region") && rf_span_skip(&line, "Region ")) {
        self->region = rf_span_between(line.start, group);
        take_boxed_group(self, rf_span_between(group + strlen(", "), rf_span_end(line)));
    } else if (rf_span_starts_with(line, "Group")) {
        take_boxed_group(self, line);
    } else if (rf_span_starts_with(line, "CPU ")) {
        split(self, line, ":");
        if (self->field_count > 1) {
            take_machine_fact(self);
        }
    }
}

static void end_boxed_table(parser *self)
{
    if (self->rules_due > 0) {
        note_damage(self, self->title, "this table lacks its last rows");
    }
    self->rules_due = 0;
}

/* likwid's default form has a rule above a table's heads, one below them, and one at its end. */
static void take_boxed_line(parser *self, rf_span line)
{
    if (rf_span_starts_with(line, "+-")) {
        self->rules_due -= self->rules_due > 0;
        return;
    }
    if (!rf_span_skip(&line, "|")) {
        take_boxed_title(self, line);
        return;
    }
    bool is_whole = rf_span_ends_with(line, "|");
    const char *start = line.start;

    split(self, line, "|");
    if (is_whole && self->field_count > 1 && take_column_heads(self)) {
        end_boxed_table(self);
        self->title = start;
        self->rules_due = 2;
    } else if (self->rules_due > 0 && self->column_count > 0 && !(is_whole && take_row(self))) {
        note_damage(self, start, "a row is cut, or not as likwid writes it");
    }
}

static bool has_boxed_events(rf_span text)
{
    for (rf_span line, first, second; rf_span_next_line(&text, &line);) {
        line = rf_span_trim(line);
        if (rf_span_skip(&line, "|") && rf_span_next_field(&line, "|", &first) &&
            rf_span_is(rf_span_trim(first), "Event") && rf_span_next_field(&line, "|", &second) &&
            rf_span_is(rf_span_trim(second), "Counter")) {
            return true;
        }
    }
    return false;
}

/* NULL if there is no table of events in CSV. */
static const char *find_separator(rf_span text)
{
    static const char *const heads[][2] = {{"Event,Counter,", ","},
                                           {"Event;Counter;", ";"},
                                           {"Event\tCounter\t", "\t"},
                                           {"\"Event\",\"Counter\",", ","}};

    for (size_t i = 0; i < RF_COUNT_OF(heads); i++) {
        if (rf_span_find(text, heads[i][0])) {
            return heads[i][1];
        }
    }
    return NULL;
}

bool rf_likwid_tables_are_in(rf_span text)
{
    return find_separator(text) || rf_span_find(text, "STRUCT,Info,") || has_boxed_events(text);
}

rf_likwid_tables rf_likwid_tables_parse(rf_span text)
{
    parser self = {.region = rf_span_of(""), .group = rf_span_of(""), .rows_due = -1};
    const char *separator = find_separator(text);
    bool follows_struct = false;

    for (rf_span line; rf_span_next_line(&text, &line);) {
        if (!separator) {
            take_boxed_line(&self, rf_span_trim(line));
            continue;
        }
        split(&self, line, separator);
        if (self.field_count > 1) {
            take_line(&self, follows_struct);
            follows_struct = rf_span_ends_with(self.fields[0], "STRUCT");
        }
    }
    end_table(&self);
    end_boxed_table(&self);
    free(self.fields);
    free(self.columns);
    return self.result;
}
